// A GPU thread's place in a streamed sweep, through which a rule's program reads and writes. Offsets count x in
// words. `Form` has the program's constants. It streams along z in three dimensions, and otherwise along y.
#pragma once

#include "kernels/streamed/templates/stream_sweep.hpp"

namespace halocell::kernel {

/// A warp's lanes then hand each other the words beside their own, and the outer two are not stored.
constexpr bool kSharesLanes = kKeptLanes < 32;

template <class FormType>
struct Cursor {
  using Form = FormType;
  using Word = u32;
  static constexpr bool kAlongZ = Form::kDimensions == 3;

  const StreamGrid& grid;
  const StreamSweep& sweep;
  u64 generation;
  /// The first word, in both buffers.
  const u32* from;
  u32* to;
  i64 row_bytes = bytes_of(sweep.row_words);
  i64 slice_bytes = bytes_of(sweep.slice_words);
  i64 plane_bytes = bytes_of(sweep.plane_words);
  /// The first cell, on the grid, and the same cell round the torus.
  Triple cell;
  Triple home;
  /// The first word, round a row of whole ones.
  u32 home_word = 0;
  /// The words and rows from here to the end of the sweep's box, as far as that matters.
  int words_left;
  int rows_left;
  int steps_to_first_result = 0;
  bool is_last_step = false;
  /// Of a stacked replica, from the sweep's corner. Its cells count z from there.
  i64 first_slice;

  /// The place counts from the sweep's corner, or along z from `first`.
  HALOCELL_INLINE Cursor(const StreamGrid& on, const StreamSweep& within, u64 now, i64 word, i64 layer, i64 step,
                         i64 first)
      : grid(on), sweep(within), generation(now), first_slice(first) {
    const i64 row = kAlongZ ? layer : step;
    const i64 slice = kAlongZ ? step : layer;
    const i64 origin = (first + slice) * sweep.slice_words + row * sweep.row_words + word;
    from = sweep.from + origin;
    to = sweep.to + origin;
    cell = {32 * (sweep.corner.x + word), sweep.corner.y + row, (Form::kStacking ? 0 : sweep.corner.z) + slice};
    home = cell;
    if constexpr (Form::kRandom) {
      home = {wrapped(cell.x, grid.size.x), wrapped(cell.y, grid.size.y), wrapped(cell.z, grid.size.z)};
      home_word = static_cast<u32>(wrapped(cell.x >> 5, (grid.size.x + 31) >> 5));
    }
    words_left = static_cast<int>(least(sweep.extent.x - word, 1024));
    rows_left = static_cast<int>(least(sweep.extent.y - row, Form::kRows));
  }

  HALOCELL_INLINE i64 replica() const {
    return Form::kStacking ? (sweep.corner.z + first_slice) / grid.size.z : kAlongZ ? 0 : cell.z;
  }

  HALOCELL_INLINE void move_on() {
    from = bytes_on(from, kAlongZ ? slice_bytes : row_bytes);
    to = bytes_on(to, kAlongZ ? slice_bytes : row_bytes);
    ++(kAlongZ ? cell.z : cell.y);
    i64& step = kAlongZ ? home.z : home.y;
    if (++step == (kAlongZ ? grid.size.z : grid.size.y)) step = 0;
  }

  template <class Cell>
  HALOCELL_INLINE Cell* address(Cell* first, int plane, int dx, int dy, int dz) const {
    const i64 slices = slices_to<Form::kStacking>(cell.z, dz, grid.size.z, first_slice + 1);
    return bytes_on(first, plane * plane_bytes + slices * slice_bytes + dy * row_bytes) + dx;
  }
  HALOCELL_INLINE Triple position(int dx, int dy, int dz) const { return {cell.x + 32 * dx, cell.y + dy, cell.z + dz}; }

  HALOCELL_INLINE Word load(int plane, int dx, int dy, int dz) const {
    if ((kAlongZ ? dz : dy) - steps_to_first_result < -Form::kReach) return Word{};
    if (kSharesLanes && dz > Form::kReach && is_last_step) return Word{};
    return __ldg(address(from, plane, dx, dy, dz));
  }

  /// The word of the lane so much further along the row.
  template <int Words>
  HALOCELL_INLINE Word rotated(Word word) const {
    return Words < 0 ? __shfl_up_sync(~0U, word, -Words) : __shfl_down_sync(~0U, word, Words);
  }

  /// Asks for the slice that comes into reach so many steps from now. Neighbouring lanes ask for different rows.
  HALOCELL_INLINE void ask_ahead(int steps) const {
    HALOCELL_UNROLL
    for (int plane = 0; plane < Form::kPlanes; ++plane)
      prefetch(bytes_on(
          from, plane * plane_bytes + (Form::kReach + steps) * slice_bytes + threadIdx.x % Form::kRows * row_bytes));
  }

  HALOCELL_INLINE Word inside(int dx, int dy, int dz) const {
    Word mask = ~Word{};
    if constexpr (Form::kDeadEdges) {
      const Triple at = position(dx, dy, dz);
      const Triple& low = grid.live_low;
      const Triple& high = grid.live_high;
      mask = bits_between(low.x, high.x, at.x, 0);
      // Rows that stay the same are looked up in one word.
      const int first = ((dy + 8) & -32) - 8;
      const bool is_row_inside = kAlongZ ? (bits_between(low.y, high.y, cell.y + first, 0) >> (dy - first) & 1) != 0
                                         : at.y >= low.y && at.y < high.y;
      if (kAlongZ && (at.z < low.z || at.z >= high.z)) mask = 0;
      if (!is_row_inside) mask = 0;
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
        if ((dx > 0 && room <= 0) || ((dy > 0 || kSharesLanes) && dy >= rows_left)) continue;
        const Word mask = inside(dx, dy, 0);
        HALOCELL_UNROLL
        for (int plane = 0; plane < Form::kPlanes; ++plane) {
          Word cells = results[(dy * Form::kWords + dx) * Form::kPlanes + plane] & mask;
          u32* own = address(to, plane, dx, dy, 0);
          *own = cells;
          if constexpr (Form::kWrapsRows) {
            if (dx == 0 && cell.x == 0) own[sweep.extent.x] = cells;
            if (room <= 1) own[room - 1 - sweep.extent.x] = cells;
          }
        }
      }
    }
  }
};

}  // namespace halocell::kernel
