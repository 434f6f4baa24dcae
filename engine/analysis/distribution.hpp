// How a quantity's values are spread: their extremes, and their counts in bins. There is a result for each group.
#pragma once

#include "engine/analysis/sampler.hpp"

namespace halocell::engine {

/// The first three are of the finite values. Without any, both ends are 0.
struct Extremes {
  double low = 0;
  double high = 0;
  /// And under 2^52 in size.
  bool are_whole = true;
  bool are_finite = true;
};

std::vector<Extremes> extremes(Sampler& sampler, Quantity quantity, const std::vector<ReplicaGroup>& groups);

/// Each group has two or more rising edges. Its counts are of the values below the first, in each bin, above the last,
/// and that are NaN. A bin has its lower edge, and the last its upper one too.
std::vector<std::vector<std::uint64_t>> count_in_bins(Sampler& sampler, Quantity quantity,
                                                      const std::vector<ReplicaGroup>& groups,
                                                      const std::vector<std::vector<double>>& edges);

}  // namespace halocell::engine
