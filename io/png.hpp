// A picture of the grid.
#pragma once

#include <filesystem>

#include "plan/density.hpp"

namespace halocell {

/// Grey, from black for no live cell to white for all.
void write_png(const std::filesystem::path& path, const DensityMap& map);

}  // namespace halocell
