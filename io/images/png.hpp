// A picture of the grid.
#pragma once

#include <cstdint>
#include <filesystem>
#include <vector>

#include "base/box.hpp"

namespace halocell::io {

struct Picture {
  Index width = 0;
  Index height = 0;
  bool coloured = false;
  /// Row by row: a grey for each pixel, or its red, green and blue.
  std::vector<std::uint8_t> bytes;
};

void write_png(const std::filesystem::path& path, const Picture& picture);

}  // namespace halocell::io
