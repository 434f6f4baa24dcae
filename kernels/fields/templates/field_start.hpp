// Runs a C++ rule's start on a piece.
#pragma once

#include "kernels/fields/templates/field_pieces.hpp"

namespace halocell::kernel {

template <class Value>
HALOCELL_INLINE void set_first(Value& field, int state) {
  field = static_cast<Value>(state);
}

template <class Value, int Length>
HALOCELL_INLINE void set_first(Value (&field)[Length], int state) {
  field[0] = static_cast<Value>(state);
}

HALOCELL_INLINE Cell started(const StartTask& task, const Setting& setting, i64 offset, const Triple& place) {
  rule::Blocks blocks = setting.blocks(offset, place, Site::kStartStream, Site::kNoNeighbours);
  const CellWords words = setting.words(offset);
  auto state = static_cast<int>(kInBits || kIsNarrow ? words[0] : *words.first);
  for (int plane = 1; kInBits && task.has_states && plane < 8; ++plane) {
    const CellWords high{task.high_states, words.plane_words, words.cell};
    state |= static_cast<int>(plane < kPlanes         ? words[plane]
                              : high.first != nullptr ? high[plane - kPlanes]
                                                      : 0)
             << plane;
  }
  Cell cell = setting.own(offset, place);
  cell = Cell{};
#if HALOCELL_HAS_START
  blocks.block_start(cell);
#endif
#if HALOCELL_HAS_FROM_STATE
  if (task.has_states) blocks.block_from_state(cell, state);
#else
  if (task.has_states) set_first(cell.HALOCELL_FIRST_FIELD, state);
#endif
  check_ranges(cell, setting.place(place), kInStart, task.kept_fields);
  return cell;
}

HALOCELL_INLINE void start(const StartTask& task, i64 /*part*/, i64 item) {
  const Piece piece = piece_of(task.box, item);
  if (piece.slice >= task.box.extent.z) return;
  const Setting setting(task.grid, task.box, piece.slice);
  const auto cell_at = [&](i64 offset, const Triple& place) { return started(task, setting, offset, place); };
  if constexpr (kInBits) return store_in_bits(setting, piece, task.kept_fields, cell_at);
  Watch watch;
  for_each_cell<false>(setting, piece, [&](i64 offset, const Triple& place) {
    const Cell cell = cell_at(offset, place);
    store_cell(setting.next_words(offset), cell, task.kept_fields);
    watch.add(cell);
  });
  if (watch.saw_any()) search_piece(task.grid, task.box, item);
}

}  // namespace halocell::kernel
