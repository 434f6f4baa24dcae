// Chooses the cuts with which the busiest device has least to do. A pure function.
#pragma once

#include "simulation/balance/work_map.hpp"

namespace halocell::simulation {

struct CutLimits {
  /// Cuts lie at its multiples, which must be multiples of the partition's own.
  Point grain{1, 1, 1};
  /// Of a block.
  Point thinnest{1, 1, 1};
  /// That each device has room for. Empty for no limit.
  std::vector<double> most_cells = {};
};

/// For the map's split. A device takes its `slowness` times its work. Cuts go right through the grid, so with a split
/// of several axes each is cut in turn, as well as the others' cuts allow. An axis on which the limits cannot be met
/// keeps its cuts.
Cuts choose_cuts(const Problem& problem, const WorkMap& map, std::span<const double> slowness, const CutLimits& limits);

/// With those that are even spelled out.
Cuts all_cuts(const Partition& partition);

}  // namespace halocell::simulation
