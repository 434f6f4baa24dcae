// Golly's extended run-length encoding.
#pragma once

#include "io/pattern.hpp"

namespace halocell {

std::unique_ptr<Pattern> open_rle(const std::filesystem::path& path);

/// Writes the live cells within `window`, with the rule, the grid, their position and the generation.
void write_rle(const std::filesystem::path& path, const Problem& problem, Index generation, const Box& window,
               const TileSource& source);

/// Starts the comment that gives a grid which Golly's suffixes cannot: the size, then the boundaries.
inline constexpr std::string_view kGridComment = "#C halocell-grid ";

}  // namespace halocell
