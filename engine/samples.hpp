// Scaling down by taking the first cell of each pixel's square, for numbers whose mean says nothing.
#pragma once

#include "plan/density.hpp"
#include "plan/tile.hpp"

namespace halocell::engine {

/// A pixel whose first cell lies in this tile of states gets that cell's state as its count.
void add_samples(const Tile& tile, DensityMap& map);

ValueMap sampled_states(const DensityMap& map);

}  // namespace halocell::engine
