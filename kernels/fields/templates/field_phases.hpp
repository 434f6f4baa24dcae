// Runs one phase of a C++ rule on a piece.
#pragma once

#include "kernels/fields/templates/field_pieces.hpp"

namespace halocell::kernel {

template <int Phase>
HALOCELL_INLINE void run_phase(rule::Blocks blocks, typename Updated<Phase>::Type& updated) {
#define HALOCELL_PHASE(name, index, radius) \
  if constexpr (Phase == (index)) blocks.phase_##name(updated);
  HALOCELL_PHASES
#undef HALOCELL_PHASE
}

template <int Dimensions>
struct CellBlock {
  Cell cells[1 << Dimensions];
};

/// Its cells are made in their places, since assigning them would not bring their layers.
template <int Dimensions, class CellAt>
HALOCELL_INLINE CellBlock<Dimensions> block_of(const CellAt& at) {
  if constexpr (Dimensions == 1) {
    return {{at(0), at(1)}};
  } else if constexpr (Dimensions == 2) {
    return {{at(0), at(1), at(2), at(3)}};
  } else {
    return {{at(0), at(1), at(2), at(3), at(4), at(5), at(6), at(7)}};
  }
}

/// Each cell works out its whole block.
template <int Phase>
HALOCELL_INLINE Cell from_block(const Setting& setting, i64 offset, const Triple& place) {
  const auto within = [&](int axis, i64 along) {
    return axis < kDimensions ? static_cast<int>((along + setting.generation) & 1) : 0;
  };
  const int own = within(0, place.x) + 2 * within(1, place.y) + 4 * within(2, place.z);
  const auto offset_of = [&](int k) {
    return (k & 1) + (k >> 1 & 1) * setting.box.row_cells + (k >> 2) * setting.box.slice_cells;
  };
  const auto back = [](i64 along, int by, bool dead, i64 size) {
    return along - by < 0 && !dead ? size - 1 : along - by;
  };
  const Triple& size = setting.grid.size;
  const Triple first{back(place.x, own & 1, kDeadX, size.x), back(place.y, own >> 1 & 1, kDeadY, size.y),
                     back(place.z, own >> 2, kDeadZ, size.z)};
  offset -= offset_of(own);
  const auto cell_at = [&](int k) -> Cell {
    return setting.own(offset + offset_of(own), place, (k & 1) - (own & 1), (k >> 1 & 1) - (own >> 1 & 1),
                       (k >> 2) - (own >> 2));
  };
  auto block = block_of<(Phase < 0 ? 0 : kDimensions)>(cell_at);
  run_phase<Phase>(setting.blocks(offset, first, Phase, Site::kInBlock), block.cells);
  Cell cell = block.cells[0];
  HALOCELL_UNROLL
  for (int k = 1; k < 1 << kDimensions; ++k) cell = k == own ? block.cells[k] : cell;
  return cell;
}

HALOCELL_INLINE int colour_of(const Triple& place) {
  const i64 z = kDimensions == 3 ? place.z : 0;
  if constexpr (kScheme == kCheckerboard) return static_cast<int>((place.x + place.y + z) & 1);
  return static_cast<int>(place.x % kPeriod + kPeriod * (place.y % kPeriod + kPeriod * (z % kPeriod)));
}

template <int Phase>
HALOCELL_INLINE Cell advanced(const Setting& setting, i64 offset, const Triple& place, const KnownSums& sums = {}) {
  constexpr int kOwnRadius = phase_radius(Phase);
  constexpr int kLine = line_of_phase(Phase);
  Cell cell = setting.own(offset, place);
  if constexpr (Phase == kSchemePhase && kScheme == kMargolus) {
    cell = from_block<Phase>(setting, offset, place);
  } else {
    if (Phase == kSchemePhase && colour_of(place) != setting.box.colour) return cell;
    run_phase<Phase>(setting.blocks(offset, place, Phase, kOwnRadius, sums), cell);
  }
  check_ranges(cell, setting.place(place), kLine);
  return cell;
}

#ifdef __CUDACC_RTC__
HALOCELL_INLINE CellIndex row_below(CellIndex y, const FieldGrid& grid) {
  return y == static_cast<CellIndex>(grid.size.y - 1) ? 0 : y + 1;
}

/// A GPU thread's column, from the cell that it updates next.
template <int Phase>
struct Column {
  const Setting& setting;
  Watch& watch;
  i64 offset;
  Triple place;

  /// Rows are all worked out before any is stored, so that their loads are in flight together. With `InPairs` it
  /// updates every second row, and copies the cell `other` away from each.
  template <int Rows, bool InPairs>
  HALOCELL_INLINE void advance(i64 other = 0) {
    constexpr int kStep = InPairs ? 2 : 1;
    const i64 row_cells = setting.box.row_cells;
    Cell cells[Rows];
    HALOCELL_UNROLL
    for (int row = 0; row < Rows; row += kStep) {
      cells[row] = advanced<Phase>(setting, offset + row * row_cells, place);
      if constexpr (InPairs) cells[row + 1] = setting.own(offset + row * row_cells + other);
      HALOCELL_UNROLL
      for (int i = 0; i < kStep; ++i) place.y = row_below(place.y, setting.grid);
    }
    HALOCELL_UNROLL
    for (int row = 0; row < Rows; ++row) {
      store_cell(setting.next_words(offset + (row - row % kStep) * row_cells + row % kStep * other), cells[row]);
      watch.add(cells[row]);
    }
    offset += Rows * row_cells;
  }
};

/// Among narrow cells a thread takes many rows, which share the work of finding its place.
template <int Phase>
HALOCELL_INLINE void advance_column(const Setting& setting, const Piece& piece, Watch& watch) {
  const FieldBox& box = setting.box;
  const Triple& size = setting.grid.size;
  const auto along = [](i64 place, i64 side) { return static_cast<i64>(static_cast<CellIndex>(wrapped(place, side))); };
  Column<Phase> column{setting,
                       watch,
                       piece.slice * box.slice_cells + piece.top * box.row_cells + piece.left,
                       {along(box.corner.x + piece.left, size.x), along(box.corner.y + piece.top, size.y),
                        along(box.corner.z + piece.slice, size.z)}};
  // On a checkerboard, one cell of each two is due. So no thread idles.
  constexpr bool kIsDeclared = Phase == kSchemePhase && kScheme == kCheckerboard;
  constexpr int kDue = due_parity(Phase);
  constexpr bool kInPairs = (kIsDeclared || kDue >= 0) && kRows % 2 == 0;
  const i64 due = kIsDeclared ? box.colour : kDue + (kDue >= 2 ? static_cast<i64>(setting.generation) : 0);
  const Triple& place = column.place;
  const bool is_second = kInPairs && ((place.x + place.y + (kDimensions == 3 ? place.z : 0) + due) & 1) != 0;
  Column<Phase> due_cells = column;
  if (is_second) {
    due_cells.offset += box.row_cells;
    due_cells.place.y = row_below(place.y, setting.grid);
  }
  const auto rows = static_cast<int>(piece.bottom - piece.top);
  int done = 0;
  HALOCELL_ROLLED
  for (bool more = kRows == 1 || rows >= kRows; more; more = kIsNarrow && rows - done >= kRows) {
    due_cells.template advance<kRows, kInPairs>(is_second ? -box.row_cells : box.row_cells);
    done += kRows;
  }
  if (kRows == 1 || done == rows) return;
  column.offset += done * box.row_cells;
  column.place.y = along(box.corner.y + piece.top + done, size.y);
  HALOCELL_ROLLED
  for (; done < rows; ++done) column.template advance<1, false>();
}
#endif

/// `step(setting, piece, watch)` advances and stores the cells, and shows each to the watch.
template <int Phase, class Step>
HALOCELL_INLINE void run_piece(const FieldPass& pass, i64 part, i64 item, const Step& step) {
  const FieldBox& box = pass.boxes[part];
  const Piece piece = piece_of(box, item);
  if (item == 0) *box.next_generation = *box.generation + (box.ends_generation ? 1 : 0);
  if (piece.slice >= box.extent.z || piece.left >= piece.right) return;
  // GCC would keep a const one in memory, and then not take the cells in vectors.
  Setting setting(pass.grid, box, piece.slice);
  Watch watch;
  step(setting, piece, watch);
  if (Phase + 1 == kPhases && box.ends_generation && watch.saw_any()) search_piece(pass.grid, box, item);
}

template <int Phase>
HALOCELL_INLINE void advance(const FieldPass& pass, i64 part, i64 item) {
  run_piece<Phase>(pass, part, item,
                   [](const Setting& setting, const Piece& piece, Watch& watch) HALOCELL_INLINE_LAMBDA {
                     if constexpr (kInBits) {
                       return store_in_bits(setting, piece, 0, [&](i64 offset, const Triple& place) {
                         return advanced<Phase>(setting, offset, place);
                       });
                     }
#ifdef __CUDACC_RTC__
                     advance_column<Phase>(setting, piece, watch);
#else
    for_each_cell<true>(setting, piece, [&](i64 offset, const Triple& place) {
      const Cell cell = advanced<Phase>(setting, offset, place);
      store_cell(setting.next_words(offset), cell);
      watch.add(cell);
    });
#endif
                   });
}

}  // namespace halocell::kernel
