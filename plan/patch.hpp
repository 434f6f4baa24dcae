// How a box of cells lies in memory: planes of slices of rows of 32-bit words.
#pragma once

#include <bit>

#include "base/box.hpp"

namespace halocell {

using Word = std::uint32_t;
inline constexpr int kWordBits = 32;
inline constexpr Index kWordBytes = sizeof(Word);

/// A row is a sequence of runs, anchored at x = 0 of the whole grid. A run is `interleave` words, and its
/// cell i is bit i / interleave of word i % interleave, so a sideways neighbour is mostly just the next word.
struct CellFormat {
  int planes = 1;
  /// 1, 2 or 4. With 1, a row is plain bits.
  int interleave = 1;
  /// Instead, a cell has a whole word in each plane, and a run is the 8 words of a GPU's smallest transfer.
  bool whole_words = false;
  /// A bit for each of those planes in which a device keeps only a byte, or half a word. A run is then 32 cells.
  std::uint64_t byte_planes = 0;
  std::uint64_t half_planes = 0;

  static constexpr CellFormat of_words(int planes) { return {planes, 1, true}; }

  constexpr Index word_cells() const { return whole_words ? 1 : kWordBits; }
  constexpr bool is_narrow() const { return (byte_planes | half_planes) != 0; }
  constexpr Index run_cells() const { return whole_words && !is_narrow() ? 8 : Index{kWordBits} * interleave; }
  constexpr Index cell_bits() const {
    return planes * (kWordBits / word_cells()) - Index{24} * std::popcount(byte_planes) -
           Index{16} * std::popcount(half_planes);
  }
  /// As a host keeps the same cells.
  constexpr CellFormat plain() const { return {planes, 1, whole_words}; }
};

/// A box, widened to whole runs.
class Patch {
 public:
  constexpr Patch() = default;
  constexpr Patch(const Box& cells, const CellFormat& format) : box_(cells), format_(format) {
    box_.low[kX] = round_down(cells.low[kX], format.run_cells());
    box_.high[kX] = round_up(cells.high[kX], format.run_cells());
  }

  constexpr const Box& box() const { return box_; }
  constexpr const CellFormat& format() const { return format_; }
  constexpr Index row_words() const { return box_.extent(kX) / format_.word_cells(); }
  constexpr Index slice_words() const { return row_words() * box_.extent(kY); }
  constexpr Index plane_words() const { return box_.cells() / format_.word_cells(); }
  constexpr Index words() const {
    return format_.is_narrow() ? box_.cells() / kWordBits * format_.cell_bits() : plane_words() * format_.planes;
  }
  constexpr Index bytes() const { return words() * kWordBytes; }

 private:
  Box box_;
  CellFormat format_;
};

}  // namespace halocell
