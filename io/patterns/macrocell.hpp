// Golly's macrocell files: a quadtree, a node on each line, with leaves of 8x8 bits or of 2x2 states.
#pragma once

#include "io/pattern.hpp"

namespace halocell::io {

/// The root's cells then lie within kFarthest.
inline constexpr int kHighestMacrocellLevel = 60;

/// In Golly's coordinates, which have the first cell of its south-east quarter at (0, 1).
constexpr Box macrocell_root(int level) {
  const Index side = Index{1} << level;
  return Box::rectangle(-side / 2, 1 - side / 2, side, side);
}

/// Keeps the tree in memory, and expands only the cells that are asked for.
std::unique_ptr<Pattern> open_macrocell(const std::filesystem::path& path);

/// Writes the cells within `window` as Golly shows them, with all that a run needs to go on from them. Not for three
/// dimensions.
void write_macrocell(const std::filesystem::path& path, const Problem& problem, Index generation, const Box& window,
                     const TileSource& source);

}  // namespace halocell::io
