// For each cell, the mean of a quantity over all replicas. Devices sum their own, and only the sums reach a host.
#pragma once

#include "engine/analysis/sampler.hpp"

namespace halocell::engine {

/// For a modest box of the first replica, in reading order. A mean is NaN where any value is not finite. Each value
/// counts to 2^-48 of its cell's largest, or finer.
std::vector<double> replica_means(Sampler& sampler, Quantity quantity, const Box& box);

}  // namespace halocell::engine
