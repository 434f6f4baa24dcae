// The cell task that marks the tiles that have a restless cell.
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
  /// A byte for each tile, in reading order. A tile is whole runs.
  unsigned char* marks;
  Triple origin;
  Triple tile;
  Triple tiles;
  /// Of the first whole word, or of so many first planes of bits.
  u32 calm[kMaxCalm];
  int calm_count;
  int calm_planes;

  HALOCELL_INLINE i64 slices() const { return box.back - box.front; }
  HALOCELL_INLINE i64 rows() const { return box.bottom - box.top; }
  HALOCELL_INLINE i64 first_column() const { return (box.left - origin.x) / tile.x; }
  HALOCELL_INLINE i64 columns() const { return (box.right - 1 - origin.x) / tile.x - first_column() + 1; }

  HALOCELL_INLINE void operator()(i64 slice, i64 row, i64 column) const { stretch(slice, row, column, column + 1); }

  HALOCELL_INLINE void stretch(i64 slice, i64 row, i64 first, i64 end) const {
    const i64 z = box.front + slice;
    const i64 y = box.top + row;
    const i64 skipped = first_column();
    unsigned char* row_marks = marks + ((z - origin.z) / tile.z * tiles.y + (y - origin.y) / tile.y) * tiles.x;
    const View now = cells.slice(z);
    const View then = later.slice(z);
    for (i64 column = skipped + first; column < skipped + end; ++column) {
      if (is_marked(row_marks + column)) continue;
      const i64 left = greatest(origin.x + column * tile.x, box.left);
      const i64 right = least(origin.x + (column + 1) * tile.x, box.right);
      if (now.whole_words ? has_restless_cell(now, then, y, left, right) : has_restless_bit(now, then, y, left, right))
        mark(row_marks + column);
    }
  }

 private:
#ifdef __CUDACC_RTC__
  static HALOCELL_INLINE bool is_marked(const unsigned char* at) { return *at != 0; }
  static HALOCELL_INLINE void mark(unsigned char* at) { *at = 1; }
#else
  static HALOCELL_INLINE bool is_marked(const unsigned char* at) { return __atomic_load_n(at, __ATOMIC_RELAXED) != 0; }
  // NOLINTNEXTLINE(readability-non-const-parameter)
  static HALOCELL_INLINE void mark(unsigned char* at) { __atomic_store_n(at, 1, __ATOMIC_RELAXED); }
#endif

  HALOCELL_INLINE bool has_restless_cell(const View& now, const View& then, i64 y, i64 left, i64 right) const {
    u32 restless = 0;
    for (int plane = 0; plane < now.planes && calm_count == 0; ++plane) {
      for (i64 x = left; x < right; ++x) restless |= now.cell(plane, y, x) ^ then.cell(plane, y, x);
    }
    for (i64 x = left; x < right && calm_count > 0; ++x) {
      const u32 value = now.cell(0, y, x);
      bool is_calm = false;
      for (int i = 0; i < calm_count; ++i) is_calm |= value == calm[i];
      restless |= is_calm ? 0 : 1;
    }
    return restless != 0;
  }

  HALOCELL_INLINE bool has_restless_bit(const View& now, const View& then, i64 y, i64 left, i64 right) const {
    const i64 end = now.run_at(right - 1) + (1 << now.shift);
    for (i64 word = now.run_at(left); word < end; ++word) {
      u32 restless = calm_count > 0 ? ~0U : 0;
      for (int plane = 0; plane < now.planes && calm_count == 0; ++plane)
        restless |= *now.address(plane, y, word) ^ *then.address(plane, y, word);
      for (int i = 0; i < calm_count; ++i) {
        u32 differs = 0;
        for (int plane = 0; plane < calm_planes; ++plane)
          differs |= *now.address(plane, y, word) ^ (0U - (calm[i] >> plane & 1));
        restless &= differs;
      }
      if (restless != 0 && (restless & now.bits_within(box, word)) != 0) return true;
    }
    return false;
  }
};

}  // namespace halocell::kernel
