// Means with standard errors that hold, or else with the reason why there is none. docs/physics.md has the method.
#pragma once

#include <span>

#include "simulation/observers/running_means.hpp"

namespace halocell::simulation {

struct Sampling {
  /// Steps before the first sample, and between two.
  Index burn_in = 0;
  Index every = 1;
  /// Of one grid.
  Index cells = 1;
};

/// Each observable's powers and then its responses, over one chain or several independent ones. None before a sample.
std::vector<MeanEstimate> estimates_of(std::span<const RunningMeans* const> chains,
                                       const std::vector<Observable>& observables, const Sampling& sampling);

}  // namespace halocell::simulation
