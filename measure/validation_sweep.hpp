// The runs that `validate` makes for itself.
#pragma once

#include "simulation/run.hpp"

namespace halocell::measure {

struct SweepRequest {
  std::size_t count = 40;
  std::uint64_t seed = 1;
  /// Empty for a few well-known ones.
  std::vector<RulePointer> rules;
};

/// Collective. Runs jobs that no calibration does, on this process's devices and on ever more of the ranks.
/// The first rank gets the records. Throws InputError on other hardware than the profile's.
std::vector<Record> run_sweep(const model::Machine& machine, const SweepRequest& request, const comm::World& world,
                              Reporter& reporter);

}  // namespace halocell::measure
