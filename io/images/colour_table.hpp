// At most 256 colours that stand for all those of a film.
#pragma once

#include "io/images/film.hpp"

namespace halocell::io {

/// Exact if the film has no more. Otherwise the group of colours that is widest in red, green or blue is halved until
/// there are 256, and each group is shown in its commonest. So a thin front keeps its colour, and a plain its exact
/// one.
class ColourTable {
 public:
  static constexpr int kSize = 256;

  explicit ColourTable(const Film& film);

  const std::vector<Colour>& colours() const { return colours_; }
  /// For a colour of the film.
  std::uint8_t index_of(const Colour& colour) const { return static_cast<std::uint8_t>(slots_[slot_of(colour)]); }

 private:
  static int slot_of(const Colour& colour) { return colour[0] << 16 | colour[1] << 8 | colour[2]; }

  std::vector<Colour> colours_;
  /// For every colour there is: first the count of its pixels, and then its index.
  std::vector<std::uint32_t> slots_;
};

}  // namespace halocell::io
