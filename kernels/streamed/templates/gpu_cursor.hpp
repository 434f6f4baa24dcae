// A GPU thread's place in a streamed sweep, through which a rule's program reads and writes. Offsets count x in
// words. `Form` has the program's constants. It streams along z in three dimensions, and otherwise along y.
#pragma once

#include "kernels/streamed/templates/stream_sweep.hpp"

namespace halocell::kernel {

template <class FormType>
struct Cursor {
  using Form = FormType;
  using Word = u32;
  static constexpr bool kAlongZ = Form::kDimensions == 3;

  const StreamGrid& grid;
  const StreamSweep& sweep;
  u64 generation;
  /// In words from the sweep's corner.
  i64 origin;
  /// The first cell, on the grid, and the same cell round the torus.
  Triple cell;
  Triple home;
  /// The words and rows from here to the end of the sweep's box, as far as that matters.
  int words_left;
  int rows_left;
  int steps_to_first_result = 0;
  /// Of a stacked replica, from the sweep's corner. Its cells count z from there.
  i64 first_slice;

  /// The place counts from the sweep's corner, or along z from `first`.
  HALOCELL_INLINE Cursor(const StreamGrid& on, const StreamSweep& within, u64 now, i64 word, i64 layer, i64 step,
                         i64 first)
      : grid(on), sweep(within), generation(now), first_slice(first) {
    const i64 row = kAlongZ ? layer : step;
    const i64 slice = kAlongZ ? step : layer;
    origin = (first + slice) * sweep.slice_words + row * sweep.row_words + word;
    cell = {32 * (sweep.corner.x + word), sweep.corner.y + row, (Form::kStacking ? 0 : sweep.corner.z) + slice};
    home = cell;
    if constexpr (Form::kRandom)
      home = {wrapped(cell.x, grid.size.x), wrapped(cell.y, grid.size.y), wrapped(cell.z, grid.size.z)};
    words_left = static_cast<int>(least(sweep.extent.x - word, 1024));
    rows_left = static_cast<int>(least(sweep.extent.y - row, Form::kRows));
  }

  HALOCELL_INLINE i64 replica() const {
    return Form::kStacking ? (sweep.corner.z + first_slice) / grid.size.z : kAlongZ ? 0 : cell.z;
  }

  HALOCELL_INLINE void move_on() {
    origin += kAlongZ ? sweep.slice_words : sweep.row_words;
    ++(kAlongZ ? cell.z : cell.y);
    i64& step = kAlongZ ? home.z : home.y;
    if (++step == (kAlongZ ? grid.size.z : grid.size.y)) step = 0;
  }

  HALOCELL_INLINE i64 offset(int plane, int dx, int dy, int dz) const {
    const i64 slices = slices_to<Form::kStacking>(cell.z, dz, grid.size.z, first_slice + 1);
    return origin + (plane * sweep.plane_words + slices * sweep.slice_words + dy * sweep.row_words) + dx;
  }
  HALOCELL_INLINE Triple position(int dx, int dy, int dz) const { return {cell.x + 32 * dx, cell.y + dy, cell.z + dz}; }

  HALOCELL_INLINE Word load(int plane, int dx, int dy, int dz) const {
    if ((kAlongZ ? dz : dy) - steps_to_first_result < -Form::kReach) return Word{};
    return __ldg(sweep.from + offset(plane, dx, dy, dz));
  }

  HALOCELL_INLINE Word inside(int dx, int dy, int dz) const {
    Word mask = ~Word{};
    if constexpr (Form::kDeadEdges) {
      const Triple at = position(dx, dy, dz);
      const Triple& low = grid.live_low;
      const Triple& high = grid.live_high;
      for (int i = 0; i < kLanes<Word>; ++i) lane(mask, i) = bits_between(low.x, high.x, at.x + 32 * i, 0);
      if (at.y < low.y || at.y >= high.y || (kAlongZ && (at.z < low.z || at.z >= high.z))) mask = Word{};
    }
    return mask;
  }

  HALOCELL_INLINE Word odd(int dx, int dy, int dz) const {
    const Triple at = position(dx, dy, dz);
    return Word{} | 0xAAAAAAAA >> ((at.y + (kAlongZ ? at.z : 0)) & 1);
  }

  /// Takes a step's results by row, word and plane, and leaves out those that lie past the sweep's box.
  HALOCELL_INLINE void store(const Word* results) const {
    HALOCELL_UNROLL
    for (int dy = 0; dy < Form::kRows; ++dy) {
      HALOCELL_UNROLL
      for (int dx = 0; dx < Form::kWords; ++dx) {
        const int room = words_left - dx;
        if ((dx > 0 && room <= 0) || (dy > 0 && dy >= rows_left)) continue;
        const Word mask = inside(dx, dy, 0);
        HALOCELL_UNROLL
        for (int plane = 0; plane < Form::kPlanes; ++plane) {
          Word cells = results[(dy * Form::kWords + dx) * Form::kPlanes + plane] & mask;
          u32* to = sweep.to + offset(plane, dx, dy, 0);
          *to = cells;
          if constexpr (Form::kWrapsRows) {
            if (dx == 0 && cell.x == 0) to[sweep.extent.x] = cells;
            if (room <= 1) to[room - 1 - sweep.extent.x] = cells;
          }
        }
      }
    }
  }
};

}  // namespace halocell::kernel
