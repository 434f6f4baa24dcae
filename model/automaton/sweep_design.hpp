// Spreads jobs over sizes, rules and layouts: one set to fit the model to, and others to test it on.
#pragma once

#include <cstdint>
#include <vector>

#include "model/scaling.hpp"

namespace halocell::model {

struct SweepDesign {
  std::size_t count = 0;
  std::uint64_t seed = 0;
  std::vector<RulePointer> rules;
  /// Taken in turn.
  std::vector<Allocation> allocations;
  Index shortest_side = 0;
  Index longest_side = 0;
  /// As users choose, often powers of two and mostly the best split; or odd heights and any split.
  bool usual = false;
};

struct SweepJob {
  Allocation allocation;
  /// Its layout is settled, and its steps are not.
  Job job;
};

/// The same on every platform. Sizes are spread evenly in their logarithm, within a quarter of the memory.
std::vector<SweepJob> design_sweep(const Machine& machine, const SweepDesign& design);

/// Whole rounds that take about this long.
Index steps_lasting(const Machine& machine, Job job, double seconds);

}  // namespace halocell::model
