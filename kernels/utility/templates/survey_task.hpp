// The cell task that marks where the restless cells of each tile lie.
#pragma once

#include "kernels/common/templates/view.hpp"

namespace halocell::kernel {

/// An item is a tile's part of a row. Its x always counts cells.
struct SurveyTask {
  static constexpr int kMaxCalm = 8;

  View cells;
  /// The same cells some generations on. Those that differ are restless, unless there are calm values.
  View later;
  Cuboid box;
  /// For each tile, in reading order: a bit for each 32nd of its width that has a restless cell, and above those a bit
  /// for each 32nd of its height.
  u64* marks;
  /// Tiles count from this x, and from the box's top and front. A tile is whole runs, and its width and height are
  /// powers of two from 32 on.
  i64 left;
  int width_shift;
  int height_shift;
  i64 depth;
  /// Of the first whole word, or of so many first planes of bits.
  u32 calm[kMaxCalm];
  int calm_count;
  int calm_planes;

  HALOCELL_INLINE i64 slices() const { return box.back - box.front; }
  HALOCELL_INLINE i64 rows() const { return box.bottom - box.top; }
  HALOCELL_INLINE i64 columns() const { return ((box.right - 1 - left) >> width_shift) + 1; }
  HALOCELL_INLINE i64 tile_rows() const { return ((rows() - 1) >> height_shift) + 1; }
  HALOCELL_INLINE i64 tile_slices() const { return (slices() - 1) / depth + 1; }

  HALOCELL_INLINE u64* marks_of(i64 slice, i64 row) const {
    return marks + (slice / depth * tile_rows() + (row >> height_shift)) * columns();
  }
  HALOCELL_INLINE u64 row_mark(i64 row) const { return u64{1} << (32 + (row >> (height_shift - 5) & 31)); }

  /// The low half of an item's mark, from the views of its slice.
  HALOCELL_INLINE u32 restless_in(const View& now, const View& then, i64 row, i64 column) const {
    const i64 first = greatest(left + (column << width_shift), box.left);
    const i64 end = least(left + ((column + 1) << width_shift), box.right);
    return now.whole_words ? restless_cells(now, then, box.top + row, first, end)
                           : restless_runs(now, then, box.top + row, first, end);
  }

  HALOCELL_INLINE void operator()(i64 slice, i64 row, i64 column) const {
    const u32 found = restless_in(cells.slice(box.front + slice), later.slice(box.front + slice), row, column);
    if (found == 0) return;
#ifdef __CUDACC_RTC__
    atomicOr(marks_of(slice, row) + column, found | row_mark(row));
#else
    marks_of(slice, row)[column] |= found | row_mark(row);
#endif
  }

 private:
  HALOCELL_INLINE int bit_at(i64 x) const { return static_cast<int>((x - left) >> (width_shift - 5) & 31); }

  HALOCELL_INLINE u32 restless_cells(const View& now, const View& then, i64 y, i64 first, i64 end) const {
    u32 found = 0;
    for (int plane = 0; plane < now.planes && calm_count == 0; ++plane) {
      for (i64 x = first; x < end; ++x)
        found |= (now.cell(plane, y, x) != then.cell(plane, y, x) ? 1U : 0) << bit_at(x);
    }
    for (i64 x = first; x < end && calm_count > 0; ++x) {
      const u32 value = now.cell(0, y, x);
      bool is_calm = false;
      for (int i = 0; i < calm_count; ++i) is_calm |= value == calm[i];
      found |= (is_calm ? 0 : 1U) << bit_at(x);
    }
    return found;
  }

  HALOCELL_INLINE u32 restless_runs(const View& now, const View& then, i64 y, i64 first, i64 end) const {
    u32 found = 0;
    const i64 end_word = now.run_at(end - 1) + (1 << now.shift);
    for (i64 word = now.run_at(first); word < end_word; ++word) {
      u32 restless = calm_count > 0 ? ~0U : 0;
      for (int plane = 0; plane < now.planes && calm_count == 0; ++plane)
        restless |= *now.address(plane, y, word) ^ *then.address(plane, y, word);
      for (int i = 0; i < calm_count; ++i) {
        u32 differs = 0;
        for (int plane = 0; plane < calm_planes; ++plane)
          differs |= *now.address(plane, y, word) ^ (0U - (calm[i] >> plane & 1));
        restless &= differs;
      }
      if (restless != 0) restless &= now.bits_within(box, word);
      if (restless == 0) continue;
      // In a wider tile, it stands for all of its run.
      const i64 x = 32 * (word >> now.shift << now.shift);
      const u32 all = ~0U << bit_at(x) & ~0U >> (31 - bit_at(x + (32 << now.shift) - 1));
      found |= width_shift == 5 + now.shift ? restless : all;
    }
    return found;
  }
};

}  // namespace halocell::kernel
