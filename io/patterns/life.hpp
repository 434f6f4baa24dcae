// Life 1.05, which draws blocks of cells at given places, and Life 1.06, which lists the coordinates of live cells.
#pragma once

#include "io/pattern.hpp"

namespace halocell::io {

/// Either version, whichever the first line names. The file's coordinates are Golly's.
std::unique_ptr<Pattern> open_life(const std::filesystem::path& path);

}  // namespace halocell::io
