// A picture in memory, and the little drawing that is done on it.
#pragma once

#include <cstdint>
#include <vector>

#include "base/box.hpp"
#include "compiler/ir/rule.hpp"

namespace halocell::io {

struct Picture {
  Index width = 0;
  Index height = 0;
  bool coloured = false;
  /// Row by row: a grey for each pixel, or its red, green and blue.
  std::vector<std::uint8_t> bytes;

  static Picture filled(Index width, Index height, const Colour& colour);

  Index pixels() const { return width * height; }
  /// By its place in reading order.
  Colour at(Index pixel) const {
    const std::uint8_t* first = &bytes[coloured ? 3 * pixel : pixel];
    return coloured ? Colour{first[0], first[1], first[2]} : Colour{*first, *first, *first};
  }

  /// These three are for a coloured picture.
  void set(Index pixel, const Colour& colour) { std::ranges::copy(colour, &bytes[3 * pixel]); }
  void fill(const Box& rectangle, const Colour& colour);
  /// The other must fit.
  void paste(const Picture& other, Index left, Index top);

  /// Each pixel becomes a square of this side.
  Picture enlarged(Index side) const;
};

}  // namespace halocell::io
