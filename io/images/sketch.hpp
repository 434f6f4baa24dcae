// What a picture takes from the cells. Values get their colours later, once the range of a whole film is known.
#pragma once

#include <cstdint>
#include <vector>

#include "base/box.hpp"

namespace halocell::io {

/// Each array goes row by row, and may be empty.
struct Sketch {
  Index width = 0;
  Index height = 0;
  /// Beside colours, they only tell where the background shows.
  std::vector<double> values = {};
  /// As in a Picture.
  std::vector<std::uint8_t> colours = {};
  /// It shows where the value is 0.
  std::vector<double> background = {};

  /// All the arrays, one after another.
  std::vector<std::uint8_t> bytes() const;
  /// Makes a taller one from the bytes() of sketches like this one.
  Sketch stacked(const std::vector<std::vector<std::uint8_t>>& parts) const;
};

}  // namespace halocell::io
