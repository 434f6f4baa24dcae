// Reading a grid that is spread over ranks as tiles: on one rank, or as sums over all.
#pragma once

#include "comm/world.hpp"
#include "engine/engine.hpp"
#include "plan/density.hpp"
#include "plan/record.hpp"
#include "plan/tile.hpp"

namespace halocell::engine {

/// Collective. Runs `reader` on the first rank, while the others answer its requests. If `reader` throws
/// an InputError, every rank throws it.
void read_on_root(Engine& engine, const std::function<void(const TileSource&)>& reader);

/// `box` is a part of the tile.
Totals totals_of(const Tile& tile, const Box& box);
/// Of two sets of cells that do not overlap.
Totals combined(const Totals& a, const Totals& b);
/// Collective. Each becomes its sum over the ranks.
void sum_over_ranks(std::span<Totals> all_totals, const comm::World& world);

/// The tile lies within the map's window.
void add_density(const Tile& tile, DensityMap& map);

}  // namespace halocell::engine
