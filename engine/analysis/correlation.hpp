// The correlation function along an axis, at any distance. A block's pairs reach into other blocks, which send it
// their values a piece at a time.
#pragma once

#include "engine/analysis/distribution.hpp"

namespace halocell::engine {

inline constexpr Index kMaxDistance = Index{1} << 15;

/// Of the pairs of cells at one distance: all round a torus, and else those that lie within the grid.
struct Correlation {
  Index pairs = 0;
  Index equal_pairs = 0;
  /// The mean of (a - m)(b - m), where m is the mean of all cells. Values count to 2^-30 of their range. It is NaN if
  /// any is not finite.
  double covariance = 0;
};

/// For each group, one for each distance from 0 to `farthest`, which is less than the side. `ranges` are the groups'.
std::vector<std::vector<Correlation>> correlations(Sampler& sampler, Quantity quantity,
                                                   const std::vector<ReplicaGroup>& groups,
                                                   const std::vector<Extremes>& ranges, int axis, Index farthest);

}  // namespace halocell::engine
