// Lets the first rank read any part of the grid, a tile at a time, so that no rank ever holds the whole.
#pragma once

#include "engine/engine.hpp"

namespace halocell::engine {

/// Collective. Runs `reader` on the first rank, while the others answer its requests. If `reader` throws
/// an InputError, every rank throws it.
void read_on_root(Engine& engine, const std::function<void(const TileSource&)>& reader);

}  // namespace halocell::engine
