// The sums that a device makes of its cells, made on the host of tiles.
#pragma once

#include "comm/world.hpp"
#include "plan/density.hpp"
#include "plan/record.hpp"
#include "plan/tile.hpp"

namespace halocell {

/// `box` is a part of the tile.
Tally tally_of(const Tile& tile, const Box& box);
/// Of two sets of cells that do not overlap.
Tally operator+(const Tally& a, const Tally& b);
/// Collective. Each becomes its sum over the ranks.
void sum_over_ranks(std::span<Tally> tallies, const World& world);

/// The tile lies within the map's window.
void add_density(const Tile& tile, DensityMap& map);

}  // namespace halocell
