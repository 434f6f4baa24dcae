// A patch of cells as kernels see it, and the conversions between interleaved words and plain ones.
#pragma once

#include "kernels/common/templates/portable.hpp"
#include "kernels/common/templates/widths.hpp"

namespace halocell::kernel {

/// Keeps every (1 << shift)th bit, packed at the bottom. The shift is at most 2.
HALOCELL_INLINE u32 squeeze(u32 bits, int shift) {
  if (shift == 0) return bits;
  if (shift == 1) {
    bits &= 0x55555555;
    bits = (bits | bits >> 1) & 0x33333333;
    bits = (bits | bits >> 2) & 0x0F0F0F0F;
    bits = (bits | bits >> 4) & 0x00FF00FF;
    return (bits | bits >> 8) & 0x0000FFFF;
  }
  bits &= 0x11111111;
  bits = (bits | bits >> 3) & 0x03030303;
  bits = (bits | bits >> 6) & 0x000F000F;
  return (bits | bits >> 12) & 0x000000FF;
}

/// Moves each of the bottom 32 >> shift bits from place b to place b << shift.
HALOCELL_INLINE u32 spread(u32 bits, int shift) {
  if (shift == 0) return bits;
  if (shift == 1) {
    bits &= 0x0000FFFF;
    bits = (bits | bits << 8) & 0x00FF00FF;
    bits = (bits | bits << 4) & 0x0F0F0F0F;
    bits = (bits | bits << 2) & 0x33333333;
    return (bits | bits << 1) & 0x55555555;
  }
  bits &= 0x000000FF;
  bits = (bits | bits << 12) & 0x000F000F;
  bits = (bits | bits << 6) & 0x03030303;
  return (bits | bits << 3) & 0x11111111;
}

/// A rectangle in each of the slices with front <= z < back.
struct Cuboid : Rectangle {
  i64 front, back;
};

/// Words are numbered along a row from x = 0 of the grid, so a word's number is the same in every patch.
/// Whatever takes a y concerns the first slice; slice() gives the others.
struct View {
  u32* words;
  i64 first_word;
  i64 first_row;
  i64 first_slice;
  i64 row_words;
  i64 slice_words;
  i64 plane_words;
  int planes;
  /// A run is 1 << shift words.
  int shift;
  /// A cell is a whole word of each plane. Tasks then count x in bits, so that they copy and sum it as they do 32
  /// cells.
  bool whole_words = false;
  /// If any of those words is narrow, a word's place counts in cells, and the first is this many after `words`.
  Widths widths = {};
  i64 skipped_cells = 0;

  /// The same cells, with `z` as the first slice.
  HALOCELL_INLINE View slice(i64 z) const {
    View view = *this;
    view.words += widths.any() ? 0 : (z - first_slice) * slice_words;
    view.skipped_cells += (z - first_slice) * slice_words;
    view.first_slice = z;
    return view;
  }

  /// The first word of the run that holds x.
  HALOCELL_INLINE i64 run_at(i64 x) const { return x >> (5 + shift) << shift; }
  HALOCELL_INLINE i64 words_covering(const Rectangle& box) const {
    return run_at(box.right - 1) + (1 << shift) - run_at(box.left);
  }
  /// The x of a word's bit 0.
  HALOCELL_INLINE i64 first_cell(i64 word) const {
    return (word >> shift << (5 + shift)) + (word & ((1 << shift) - 1));
  }
  HALOCELL_INLINE u32 bits_within(const Rectangle& box, i64 word) const {
    return bits_between(box.left, box.right, first_cell(word), shift);
  }

  HALOCELL_INLINE u32* address(int plane, i64 y, i64 word) const {
    return words + (plane * plane_words + (y - first_row) * row_words + (word - first_word));
  }

  /// These two take a cell's word, however narrow it is kept.
  HALOCELL_INLINE u32 cell(int plane, i64 y, i64 x) const {
    return widths.any() ? widths.load(words, plane, plane_words, cell_index(y, x)) : *address(plane, y, x);
  }
  HALOCELL_INLINE void set_cell(int plane, i64 y, i64 x, u32 value) const {
    widths.any() ? widths.store(words, plane, plane_words, cell_index(y, x), value)
                 : void(*address(plane, y, x) = value);
  }
  HALOCELL_INLINE i64 cell_index(i64 y, i64 x) const {
    return skipped_cells + (y - first_row) * row_words + (x - first_word);
  }

  /// 0 beyond the ends of the row.
  HALOCELL_INLINE u32 load(int plane, i64 y, i64 word) const {
    return word >= first_word && word < first_word + row_words ? *address(plane, y, word) : 0;
  }

  /// On a GPU, other threads may be storing the word's other bits.
  HALOCELL_INLINE void store(int plane, i64 y, i64 word, u32 value, u32 mask) const {
    if (mask == 0) return;
    u32* at = address(plane, y, word);
    if (mask == ~0U) {
      *at = value;
      return;
    }
#ifdef __CUDACC_RTC__
    atomicAnd(at, value | ~mask);
    atomicOr(at, value & mask);
#else
    *at = (*at & ~mask) | (value & mask);
#endif
  }

  /// The cells x, x + (1 << shift), x + (2 << shift) and so on, for any x.
  HALOCELL_INLINE u32 strided_word(int plane, i64 y, i64 x) const {
    const i64 word = run_at(x) + (x & ((1 << shift) - 1));
    const int bit = static_cast<int>(x >> shift & 31);
    const u32 low = load(plane, y, word);
    return bit == 0 ? low : low >> bit | load(plane, y, word + (1 << shift)) << (32 - bit);
  }

  /// The 32 cells from x = 32 * index on.
  HALOCELL_INLINE u32 plain_word(int plane, i64 y, i64 index) const {
    const i64 run = index >> shift << shift;
    const int bit = static_cast<int>(index - run) * (32 >> shift);
    u32 plain = 0;
    for (int i = 0; i < 1 << shift; ++i) plain |= spread(load(plane, y, run + i) >> bit, shift) << i;
    return plain;
  }

  /// What this view stores as `word`, given `plain(index)`: the 32 cells from x = 32 * index on.
  template <class PlainWords>
  HALOCELL_INLINE u32 interleaved_word(i64 word, const PlainWords& plain) const {
    const i64 run = word >> shift << shift;
    u32 bits = 0;
    for (int i = 0; i < 1 << shift; ++i) bits |= squeeze(plain(run + i) >> (word - run), shift) << (i * (32 >> shift));
    return bits;
  }
};

}  // namespace halocell::kernel
