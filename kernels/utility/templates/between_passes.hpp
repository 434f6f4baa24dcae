// The cell tasks that run between passes: they fill the cells beyond walls, and change scheduled parameters.
#pragma once

#include "kernels/common/templates/view.hpp"

namespace halocell::kernel {

/// Fills a box of ghost cells. An item is a word of each plane.
struct WallTask {
  View cells;
  Cuboid box;
  /// The grid's size along each axis on which the box mirrors it, and 0 along the others.
  Triple mirrors;
  /// With no such axis: a bit for each plane, or the first two whole words.
  u64 value;
  /// Beyond a seam the cells come from this view instead. Along each axis they lie at x * per_x + y * per_y + offset.
  View seam = {};
  Triple per_x = {};
  Triple per_y = {};
  Triple offset = {};

  HALOCELL_INLINE i64 slices() const { return box.back - box.front; }
  HALOCELL_INLINE i64 rows() const { return box.bottom - box.top; }
  HALOCELL_INLINE i64 columns() const { return cells.whole_words ? box.right - box.left : cells.words_covering(box); }

  HALOCELL_INLINE void operator()(i64 slice, i64 row, i64 column) const {
    const View to = cells.slice(box.front + slice);
    const bool is_seam = seam.words != nullptr;
    const View from = (is_seam ? seam : cells).slice(mirrored(box.front + slice, mirrors.z));
    const i64 y = box.top + row;
    const bool is_fixed = !is_seam && mirrors.x == 0 && mirrors.y == 0 && mirrors.z == 0;
    if (cells.whole_words) {
      const i64 x = box.left + column;
      const Triple at = source_of(x, y);
      for (int plane = 0; plane < cells.planes; ++plane) {
        const u32 fixed = plane < 2 ? static_cast<u32>(value >> 32 * plane) : 0;
        to.set_cell(plane, y, x, is_fixed ? fixed : from.cell(plane, at.y, at.x));
      }
      return;
    }
    const i64 word = cells.run_at(box.left) + column;
    const u32 mask = cells.bits_within(box, word);
    for (int plane = 0; plane < cells.planes && mask != 0; ++plane) {
      const u32 bits = is_fixed                     ? 0U - static_cast<u32>(value >> plane & 1)
                       : mirrors.x == 0 && !is_seam ? *from.address(plane, mirrored(y, mirrors.y), word)
                                                    : gathered(from, plane, y, word, mask);
      to.store(plane, y, word, bits, mask);
    }
  }

 private:
  HALOCELL_INLINE Triple source_of(i64 x, i64 y) const {
    if (seam.words == nullptr) return {mirrored(x, mirrors.x), mirrored(y, mirrors.y), 0};
    return {x * per_x.x + y * per_y.x + offset.x, x * per_x.y + y * per_y.y + offset.y, 0};
  }

  HALOCELL_INLINE u32 gathered(const View& from, int plane, i64 y, i64 word, u32 mask) const {
    u32 bits = 0;
    for (; mask != 0; mask &= mask - 1) {
      const int bit = count_ones(~mask & (mask - 1));
      const Triple at = source_of(cells.first_cell(word) + (bit << cells.shift), y);
      const u32 source = *from.address(plane, at.y, cells.run_at(at.x) + (at.x & ((1 << cells.shift) - 1)));
      bits |= (source >> (at.x >> cells.shift & 31) & 1) << bit;
    }
    return bits;
  }
};

/// Copies a generation's row of a ring into the table that a kernel reads. An item is a word.
struct ScheduleTask {
  const u32* ring;
  i64 ring_rows;
  i64 row_words;
  const u64* generation;
  u32* table;

  HALOCELL_INLINE i64 slices() const { return 1; }
  HALOCELL_INLINE i64 rows() const { return 1; }
  HALOCELL_INLINE i64 columns() const { return row_words; }

  HALOCELL_INLINE void operator()(i64 /*slice*/, i64 /*row*/, i64 word) const {
    table[word] = ring[static_cast<i64>(*generation % ring_rows) * row_words + word];
  }
};

}  // namespace halocell::kernel
