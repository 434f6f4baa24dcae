// The pieces that a task's box is cut into, and the ways to visit and store their cells.
#pragma once

#include "kernels/fields/templates/field_watch.hpp"

namespace halocell::kernel {

constexpr int phase_radius(int phase) {
#define HALOCELL_PHASE(name, index, radius) \
  if (phase == (index)) return radius;
  HALOCELL_PHASES
#undef HALOCELL_PHASE
  return 0;
}

/// What all the cells of a piece have in common. It holds copies, which no store to a cell can change.
struct Setting {
  FieldGrid grid;
  FieldBox box;
  i64 replica;
  ParameterValues parameters;
  u64 key;
  u64 generation;

  HALOCELL_INLINE Setting(const FieldGrid& on, const FieldBox& within, i64 slice)
      : grid(on),
        box(within),
        replica(kHasReplicas ? (within.corner.z + slice) / (kStacking ? on.size.z : 1) : 0),
        parameters(parameters_from(on.parameters + replica * kParameters)),
        key(on.keys[replica]),
        generation(within.generation != nullptr ? *within.generation : 0) {
    thread_fault_slot = on.slot;
  }

  HALOCELL_INLINE i64 first_slice() const { return kStacking ? replica * grid.size.z : 0; }
  HALOCELL_INLINE Place place(const Triple& cell) const { return {cell, generation, grid.slot, first_slice()}; }
  HALOCELL_INLINE CellWords words(i64 offset) const {
    return CellWords{box.from, box.plane_words, box.first_cell}.moved(offset);
  }
  HALOCELL_INLINE CellWords next_words(i64 offset) const {
    return CellWords{box.to, box.plane_words, box.first_cell}.moved(offset);
  }
  /// The first has its fields alone.
  HALOCELL_INLINE Neighbour own(i64 offset) const { return neighbour_in(words(offset)); }
  HALOCELL_INLINE Neighbour own(i64 offset, const Triple& cell, int dx = 0, int dy = 0, int dz = 0) const {
    const i64 slices = slices_to<kStacking>(cell.z, dz, grid.size.z, first_slice() - box.first_slice);
    return neighbour_in(
        words(offset + slices * box.slice_cells + dy * box.row_cells + cells_to(cell.x, dx, grid.size.x)),
        LayerCell(grid, cell).moved(dx, dy, dz));
  }
  HALOCELL_INLINE rule::Blocks blocks(i64 offset, const Triple& cell, int stream, int radius,
                                      const KnownSums& sums = {}) const {
    return {Site(grid, box, offset, place(cell), key, stream, radius), parameters, sums};
  }
};

/// A rectangle in one slice of a box, counted from its corner.
struct Piece : Rectangle {
  i64 slice;
};

HALOCELL_INLINE Piece piece_of(const FieldBox& box, i64 index) {
  const i64 band = index / box.columns;
  const i64 slice = box.extent.z > 1 || band >= box.bands ? band / box.bands : 0;
  const i64 left = (index - band * box.columns) * box.column_cells - box.skipped;
  const i64 top = (band - slice * box.bands) * box.band_rows;
  return {
      {greatest(left, 0), top, least(left + box.column_cells, box.extent.x), least(top + box.band_rows, box.extent.y)},
      slice};
}

/// It works all else out again, so that the stepping keeps no register for it. A start has no generation.
HALOCELL_RARE void search_piece(const FieldGrid& grid, const FieldBox& box, i64 item) {
  const Piece piece = piece_of(box, item);
  report_non_finite(grid, box, piece, piece.slice, box.generation != nullptr ? *box.generation + 1 : 0);
}

/// Calls `visit(offset, cell)`, with the cell's words counted from the box's corner, and its place on the grid. Only
/// with `Independent` may the calls overlap.
template <bool Independent, class Visit>
HALOCELL_INLINE void for_each_cell(const Setting& setting, const Piece& piece, const Visit& visit) {
  const FieldBox& box = setting.box;
  const Triple& size = setting.grid.size;
  const i64 z = wrapped(box.corner.z + piece.slice, size.z);
  for (i64 row = piece.top; row < piece.bottom; ++row) {
    const i64 y = wrapped(box.corner.y + row, size.y);
    for (i64 column = piece.left, count = 0; column < piece.right; column += count) {
      const i64 x = wrapped(box.corner.x + column, size.x);
      const i64 offset = piece.slice * box.slice_cells + row * box.row_cells + column;
      count = least(piece.right - column, size.x - x);
      if constexpr (Independent) {
        HALOCELL_INDEPENDENT
        for (i64 i = 0; i < count; ++i) visit(offset + i, Triple{x + i, y, z});
      } else {
        for (i64 i = 0; i < count; ++i) visit(offset + i, Triple{x + i, y, z});
      }
    }
  }
}

HALOCELL_INLINE void check_ranges(const Cell& cell, const Place& place, int line, u64 skipped_fields = 0) {
  for_each_value(cell, [&](auto field, int /*plane*/, auto value) HALOCELL_INLINE_LAMBDA {
    constexpr FieldFacts kFacts = facts_of(decltype(field)::kIndex);
    if constexpr (kFacts.outside != nullptr) {
      const bool is_outside = static_cast<i64>(value) < kFacts.low || static_cast<i64>(value) > kFacts.high;
      if (is_outside && (skipped_fields >> field.kIndex & 1) == 0) fail_at(place, line, kFacts.outside);
    }
  });
}

/// Sets the piece's cells to `cell_at(offset, place)`, a word of them at a time. No other piece shares a group of
/// words.
template <class CellAt>
HALOCELL_INLINE void store_in_bits(const Setting& setting, const Piece& piece, u64 skipped_fields,
                                   const CellAt& cell_at) {
  const FieldBox& box = setting.box;
  const Triple& size = setting.grid.size;
  constexpr int kGroup = 32 << kGroupShift;
  const i64 first = ((piece.left + box.first_cell) & -kGroup) - box.first_cell;
  for (i64 row = piece.top; row < piece.bottom; ++row) {
    Triple place{0, wrapped(box.corner.y + row, size.y), wrapped(box.corner.z + piece.slice, size.z)};
    const i64 start = piece.slice * box.slice_cells + row * box.row_cells;
    for (i64 word = 0; first + (word >> kGroupShift) * kGroup < piece.right; ++word) {
      const i64 left = first + (word >> kGroupShift) * kGroup + word % (1 << kGroupShift);
      const u32 mask = bits_between(piece.left, piece.right, left, kGroupShift);
      u32 planes[kPlanes] = {};
      HALOCELL_ROLLED
      for (int bit = 0; bit < 32; ++bit) {
        if ((mask >> bit & 1) == 0) continue;
        place.x = wrapped(box.corner.x + left + (bit << kGroupShift), size.x);
        for_each_value(cell_at(start + left + (bit << kGroupShift), place),
                       [&](auto field, int plane, auto value) HALOCELL_INLINE_LAMBDA {
                         HALOCELL_UNROLL
                         for (int i = 0; i < field.kPlanes; ++i)
                           planes[plane + i] |= (static_cast<u32>(value) >> i & 1) << bit;
                       });
      }
      u32* words = box.to + word_of(start + left + box.first_cell);
      for_each_value(Cell{}, [&](auto field, int first_plane, auto /*value*/) HALOCELL_INLINE_LAMBDA {
        HALOCELL_UNROLL
        for (int plane = first_plane; plane < first_plane + field.kPlanes; ++plane) {
          u32& held = words[plane * box.plane_words];
          if ((skipped_fields >> field.kIndex & 1) == 0)
            held = mask == ~0U ? planes[plane] : (held & ~mask) | planes[plane];
        }
      });
    }
  }
}

}  // namespace halocell::kernel
