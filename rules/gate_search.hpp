// Finds few three-input gates that compute a partly specified function of up to six variables.
#pragma once

#include <cstdint>
#include <optional>

#include "rules/circuit.hpp"

namespace halocell {

inline constexpr int kMostSearchVariables = 6;

/// Bit i of each set is the case in which variable v has the value of bit v of i.
/// A case in neither set cannot occur, and may give anything.
struct PartialFunction {
  int variables = 0;
  std::uint64_t ones = 0;
  std::uint64_t zeros = 0;
};

/// A chain of at most `gates` gates, each reading the one before and two variables. Each candidate tried
/// takes one from `budget`, and the search gives up at zero: a count, so that all machines find the same.
std::optional<Circuit> find_chain(const PartialFunction& function, int gates, std::int64_t& budget);

/// A circuit for any function, by Shannon expansion: at most 7 gates for five variables.
Circuit expand(const PartialFunction& function);

}  // namespace halocell
