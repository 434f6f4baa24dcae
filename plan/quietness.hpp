// How a problem's cells can be known to stay as they are.
#pragma once

#include "plan/problem.hpp"

namespace halocell {

/// A cell is restless by the first of these that the rule has, and always if it has neither. One with no restless cell
/// within reach of n generations is the same after them.
struct Quietness {
  static constexpr std::size_t kMaxCalmValues = 8;

  /// The rule draws nothing, and is the same after this many generations. For a lag that is a multiple, a cell is
  /// restless if it will differ after the lag, and n must be a multiple of that.
  std::optional<int> period;
  /// Or a cell is restless unless its state, or its first field, has one of these.
  std::vector<std::uint32_t> calm_values;
};

Quietness quietness_of(const Problem& problem);

}  // namespace halocell
