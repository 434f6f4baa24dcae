// The sizes of clusters across blocks and ranks. Each rank labels its own blocks on the host, a piece at a time, and
// passes on only their faces.
#pragma once

#include "engine/analysis/labelling.hpp"
#include "engine/analysis/sampler.hpp"

namespace halocell::engine {

/// One for each group. `threads` are this rank's.
std::vector<ClusterSizes> cluster_sizes(Sampler& sampler, Quantity quantity, const std::vector<ReplicaGroup>& groups,
                                        const Connectivity& connectivity, int threads);

}  // namespace halocell::engine
