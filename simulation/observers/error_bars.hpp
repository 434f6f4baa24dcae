// Means with standard errors that hold, or else with the reason why there is none. docs/measurements.md has the method.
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

/// One chain of samples, or several independent ones.
using Chains = std::span<const RunningMeans* const>;

/// Each observable's powers and then its responses. They are the chains' first series. None before a sample.
std::vector<MeanEstimate> estimates_of(Chains chains, const std::vector<Observable>& observables,
                                       const Sampling& sampling);

struct SeriesUse {
  std::size_t series = 0;
  /// Otherwise it does not matter how seldom the series changes its sign.
  bool has_odd_powers = true;
};

/// Given the moments of each series that it uses, in their order.
using OfMeans = std::function<double(std::span<const Moments>)>;

/// It has an error only if each of those series could have one. There must be a sample.
MeanEstimate estimate_of_means(const std::string& name, Chains chains, std::span<const SeriesUse> uses,
                               const OfMeans& function, const Sampling& sampling);

double mean_of_series(Chains chains, std::size_t series);

}  // namespace halocell::simulation
