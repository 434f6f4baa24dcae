// The steps, counted from a run's start, at which it is measured. Step 0 is one of them.
#pragma once

#include "plan/box.hpp"

namespace halocell {

inline constexpr Index kMaxPerDecade = 1000;
/// Later than any run ends.
inline constexpr Index kNeverStep = Index{1} << 62;

struct Schedule {
  Index every = 1;
  /// Unless this is 0, the steps are instead 10^(k / per_decade), rounded, for k from 0 on.
  Index per_decade = 0;

  /// The first that is later than `step`.
  Index after(Index step) const;
  bool has(Index step) const { return step == 0 || after(step - 1) == step; }
  /// The mean distance between those in a run of `steps`.
  Index spacing(Index steps) const;
};

}  // namespace halocell
