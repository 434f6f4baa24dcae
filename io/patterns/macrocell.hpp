// Golly's macrocell files: a quadtree, a node on each line, with leaves of 8x8 bits or of 2x2 states.
#pragma once

#include "io/pattern.hpp"

namespace halocell::io {

/// Keeps the tree in memory, and expands only the cells that are asked for.
std::unique_ptr<Pattern> open_macrocell(const std::filesystem::path& path);

}  // namespace halocell::io
