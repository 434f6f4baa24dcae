// Turns blocks into bands of whole rows, dealt evenly to the ranks. A band is one stretch of a file and shares no
// byte with another, wherever the blocks' sides fall.
#pragma once

#include "engine/engine.hpp"

namespace halocell::simulation {

/// Collective. Each cell of the grid reaches `sink` on one rank. It must not throw, as other ranks may be waiting.
/// Blocks that lie side by side take their bands in turn, so a rank holds about two bands for each of its blocks.
void redistribute_bands(engine::Engine& engine, const TileSink& sink);

/// Those that this rank is dealt.
std::vector<Box> own_bands(const engine::Engine& engine);
/// Collective. Fills an empty tile for each of them.
void copy_own_bands(engine::Engine& engine, std::span<Tile> tiles);

}  // namespace halocell::simulation
