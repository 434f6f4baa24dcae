// A vector's place in a streamed sweep, through which a rule's program reads and writes. Offsets count x in words. The
// program streams along z in three dimensions, and otherwise along y.
#pragma once

#include "kernels/streamed/templates/host_draws.hpp"

namespace halocell::kernel {

/// The pieces that a tile takes down their bands together, one in each part of its vectors. They are of one column.
struct TilePieces {
  static constexpr bool kAlongZ = Rule::kDimensions == 3;

  struct Part {
    /// In words from the sweep's corner, and on the grid, at the first step after the lead.
    i64 origin;
    Triple cell;
    /// Of a stacked replica, from the sweep's corner. Its cells count z from there.
    i64 first_slice;
    i64 replica;
    /// All parts take as many steps, so a shorter band starts early. Those steps are not stored.
    i64 repeated_steps;
    /// To the end of the sweep's box, as far as that matters. A part that has no piece repeats one, with none.
    int rows_left;
  };

  HALOCELL_INLINE TilePieces(const StreamGrid& grid, const StreamSweep& sweep, i64 tile) : steps(sweep.band_rows) {
    const i64 columns = kHoldsRows ? 1 : sweep.columns;
    const i64 column = tile % columns;
    const i64 vectors = kHoldsRows ? 1 : (sweep.extent.x + kPartWords - 1) / kPartWords;
    first_word = vectors * column / columns * kPartWords;
    words = vectors * (column + 1) / columns * kPartWords - first_word;
    const i64 last = sweep.layers * sweep.bands - 1;
    HALOCELL_UNROLL
    for (int i = 0; i < kParts; ++i) {
      const i64 number = tile / columns * kParts + i;
      const StreamPiece<Rule> piece(grid, sweep, least(number, last) * columns);
      if (kParts == 1) steps = piece.end_step - piece.first_step;
      const i64 step = piece.end_step - steps;
      const i64 row = kAlongZ ? piece.layer : step;
      const i64 slice = kAlongZ ? step : piece.layer;
      parts[i] = {.origin = (piece.first_slice + slice) * sweep.slice_words + row * sweep.row_words + first_word,
                  .cell = {32 * (sweep.corner.x + first_word), sweep.corner.y + row,
                           (Rule::kStacking ? 0 : sweep.corner.z) + slice},
                  .first_slice = piece.first_slice,
                  .replica = Rule::kStacking ? (sweep.corner.z + piece.first_slice) / grid.size.z
                             : kAlongZ       ? 0
                                             : sweep.corner.z + slice,
                  .repeated_steps = piece.first_step - step,
                  .rows_left = number > last ? 0 : static_cast<int>(least(sweep.extent.y - row, Rule::kRows))};
    }
  }

  Part parts[kParts];
  i64 steps;
  /// From the sweep's corner. The words are whole parts, and so may go past its box.
  i64 first_word;
  i64 words;
};

/// Which cells of a tile are not beyond a dead edge, and which are odd.
class TileMasks {
 public:
  HALOCELL_INLINE TileMasks(const StreamGrid& grid, const TilePieces& pieces) {
    odd_ = joined([&](int part) HALOCELL_INLINE_LAMBDA {
      const Triple& cell = pieces.parts[part].cell;
      return Vector{} | 0xAAAAAAAA >> ((cell.y + (TilePieces::kAlongZ ? cell.z : 0)) & 1);
    });
    if constexpr (Rule::kDeadEdges) {
      const i64 x = pieces.parts[0].cell.x;
      first_word_ = (grid.live_low.x - x) >> 5;
      last_word_ = (grid.live_high.x - x) >> 5;
      first_bits_ = ~0U << (grid.live_low.x & 31);
      last_bits_ = ~(~0U << (grid.live_high.x & 31));
      rows_ = Bounds(grid, pieces, &Triple::y);
      slices_ = Bounds(grid, pieces, &Triple::z);
    }
  }

  /// The place counts from each part's first cell.
  HALOCELL_INLINE Vector inside(i64 word, i64 row, i64 slice) const {
    Vector mask = ~Vector{};
    if constexpr (Rule::kDeadEdges) {
      if (__builtin_expect(word <= first_word_, 0)) mask = beyond(first_word_ - word, first_bits_);
      if (__builtin_expect(word + kPartWords > last_word_, 0)) mask &= ~beyond(last_word_ - word, ~last_bits_);
      if constexpr (Rule::kDimensions > 1) rows_.keep(row, mask);
      if constexpr (TilePieces::kAlongZ) slices_.keep(slice, mask);
    }
    return mask;
  }

  HALOCELL_INLINE Vector odd(i64 rows_and_slices) const { return odd_ ^ (0U - static_cast<u32>(rows_and_slices & 1)); }

 private:
  using Signed = int __attribute__((vector_size(kVectorBytes)));

  /// No tile is as large.
  static HALOCELL_INLINE int clamped(i64 distance) {
    return static_cast<int>(greatest(least(distance, 1 << 30), -(1 << 30)));
  }

  /// The live rows or slices of each lane, and those that are so for all.
  struct Bounds {
    Bounds() = default;
    HALOCELL_INLINE Bounds(const StreamGrid& grid, const TilePieces& pieces, i64 Triple::*axis) {
      const auto from_parts = [&](const Triple& edge) HALOCELL_INLINE_LAMBDA {
        return Signed(joined([&](int part) HALOCELL_INLINE_LAMBDA {
          return Vector(Signed{} + clamped(edge.*axis - pieces.parts[part].cell.*axis));
        }));
      };
      first = from_parts(grid.live_low);
      end = from_parts(grid.live_high);
      latest_first = first[0];
      earliest_end = end[0];
      for (int i = kPartWords; i < kLanes<Vector>; i += kPartWords) {
        latest_first = greatest(latest_first, first[i]);
        earliest_end = least(earliest_end, end[i]);
      }
    }

    HALOCELL_INLINE void keep(i64 place, Vector& mask) const {
      if (__builtin_expect(place >= latest_first && place < earliest_end, 1)) return;
      mask &= Vector((first <= static_cast<int>(place)) & (static_cast<int>(place) < end));
    }

    Signed first{};
    Signed end{};
    i64 latest_first = 0;
    i64 earliest_end = 0;
  };

  /// In each part, all the cells after a word, and these bits of that word.
  static HALOCELL_INLINE Vector beyond(i64 word, u32 bits) {
    const auto words = Signed(lane_numbers() % kPartWords);
    return Vector(words > clamped(word)) | (Vector(words == clamped(word)) & bits);
  }

  Vector odd_;
  /// The words that the left and the right edge lie in, and their live bits.
  i64 first_word_ = 0;
  i64 last_word_ = 0;
  u32 first_bits_ = 0;
  u32 last_bits_ = 0;
  Bounds rows_;
  Bounds slices_;
};

/// Where each part's rows start at one step, in words from the sweep's corner.
class StepOrigins {
 public:
  HALOCELL_INLINE StepOrigins(const StreamGrid& grid, const StreamSweep& sweep, const TilePieces& pieces, i64 step)
      : slice_words_(sweep.slice_words) {
    HALOCELL_UNROLL
    for (int i = 0; i < kParts; ++i)
      origins_[i] = pieces.parts[i].origin + step * (TilePieces::kAlongZ ? sweep.slice_words : sweep.row_words);
    // Rolled, since a compiler takes long over a search round the replica for each part of each load.
    HALOCELL_ROLLED
    for (int i = 0; i < (Rule::kStacking ? kParts * kSlices : 0); ++i) {
      const TilePieces::Part& part = pieces.parts[i / kSlices];
      const int dz = i % kSlices - Rule::kReach;
      stacked_[i] =
          slice_words_ * slices_to<Rule::kStacking>(part.cell.z + step, dz, grid.size.z, part.first_slice + 1);
    }
  }

  HALOCELL_INLINE i64 of(int part, int dz) const {
    return origins_[part] + (Rule::kStacking ? stacked_[part * kSlices + dz + Rule::kReach] : dz * slice_words_);
  }

 private:
  /// A running sum reads one further ahead than the rule reaches.
  static constexpr int kSlices = Rule::kStacking ? 2 * Rule::kReach + 2 : 1;

  i64 slice_words_;
  i64 origins_[kParts];
  i64 stacked_[kParts * kSlices];
};

struct HostCursor {
  using Form = Rule;
  static constexpr bool kAlongZ = Rule::kDimensions == 3;

  const StreamGrid& grid;
  const StreamSweep& sweep;
  const TilePieces& pieces;
  const TileMasks& masks;
  const DrawnBits& bits;
  const StepOrigins& origins;
  /// From the tile's first word, and from the first step after the lead.
  i64 word;
  i64 step;
  int steps_to_first_result;

  HALOCELL_INLINE Vector load(int plane, int dx, int dy, int dz) const {
    if ((kAlongZ ? dz : dy) - steps_to_first_result < -Rule::kReach) return Vector{};
    return gathered([&](int part) HALOCELL_INLINE_LAMBDA { return sweep.from + offset(part, plane, dy, dz) + dx; });
  }

  template <int Words>
  static HALOCELL_INLINE Vector rotated(Vector cells) {
    return shuffled<round_part<Words>>(cells, cells);
  }

  HALOCELL_INLINE Vector inside(int dx, int dy, int dz) const {
    return masks.inside(word + dx, dy + (kAlongZ ? 0 : step), dz + step);
  }
  HALOCELL_INLINE Vector odd(int /*dx*/, int dy, int dz) const { return masks.odd(step + dy + (kAlongZ ? dz : 0)); }
  HALOCELL_INLINE Vector drawn(int chance, int dx, int dy, int dz) const {
    return bits.at(chance, word + dx, kAlongZ ? dy : 0, Rule::kLead + step + (kAlongZ ? dz : dy));
  }

  /// Takes a step's results by row and plane, and leaves out those that lie past the sweep's box.
  HALOCELL_INLINE void store(const Vector* results) const {
    HALOCELL_UNROLL
    for (int dy = 0; dy < Rule::kRows; ++dy) {
      const Vector mask = inside(0, dy, 0);
      HALOCELL_UNROLL
      for (int plane = 0; plane < Rule::kPlanes; ++plane)
        store_row(results[dy * Rule::kPlanes + plane] & mask, plane, dy);
    }
  }

 private:
  HALOCELL_INLINE i64 offset(int part, int plane, int dy, int dz) const {
    return origins.of(part, dz) + word + plane * sweep.plane_words + dy * sweep.row_words;
  }

  HALOCELL_INLINE void store_row(Vector cells, int plane, int dy) const {
    const i64 room = kHoldsRows ? kPartWords : sweep.extent.x - pieces.first_word - word;
    HALOCELL_UNROLL
    for (int part = 0; part < kParts; ++part) {
      const TilePieces::Part& own = pieces.parts[part];
      if ((kParts > 1 || dy > 0) && (dy >= own.rows_left || step < own.repeated_steps)) continue;
      u32* to = sweep.to + offset(part, plane, dy, 0);
      const u32* words = &lane(cells, part * kPartWords);
      put_words(to, words, room);
      if constexpr (Rule::kWrapsRows && !kHoldsRows) {
        if (room == sweep.extent.x) to[room] = words[0];
        if (room <= kPartWords) to[room - 1 - sweep.extent.x] = words[room - 1];
      }
    }
  }
};

}  // namespace halocell::kernel
