// The sums that a device makes of its cells, made on the host of cells that come from a file.
#pragma once

#include "comm/world.hpp"
#include "plan/density.hpp"
#include "plan/record.hpp"
#include "plan/tile.hpp"

namespace halocell {

class TileTally {
 public:
  void add(const Tile& tile);
  /// Collective. Of the tiles of all ranks.
  Tally total(const World& world) const;

 private:
  Tally sum_;
};

/// The tile lies within the map's window.
void add_density(const Tile& tile, DensityMap& map);

}  // namespace halocell
