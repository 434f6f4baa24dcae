// The bit-sliced template for scattered activity on a CPU. A microtile is one run wide, and has a row in each lane.
#pragma once

#include "kernels/bit_sliced/templates/window.hpp"

namespace halocell::kernel {

/// What a step needs to know of a microtile. Its cells follow this in memory, as vectors: by the generation's parity,
/// then by plane, then by word.
struct alignas(64) Microtile {
  /// Those around it and itself, in reading order. Each is in cache lines from the first microtile.
  u32 around[9];
  /// Unless it is 0, so many cache lines on lie the bits of the cells that are within the dead edges, for each word.
  u32 inside;
  /// The last step whose list it was put on, and whether `around` is filled in.
  u32 step;
  u32 is_linked;
  /// Its place, in microtiles.
  int column;
  int row;
  int slice;
};

/// One generation of some microtiles, which overwrites the generation before last.
struct MicrotileStep {
  Microtile* first;
  const u32* list;
  i64 count;
  /// Of the generation that is read.
  int parity;
  /// For each on the list, a bit for each of its `around` that reads a cell that has changed in those two generations.
  u32* stirred;
  /// Unless it is null, each gets a vector here, in which a bit tells of a change in any word.
  void* changes;
};

template <class Rule, class Vector, int Interleave>
class MicrotileRule {
 public:
  static void advance(const MicrotileStep& step) {
    const MicrotileStep own = step;  // No store can change a copy.
    Vector rows = Vector{} + (1U << 3);
    rows[0] |= 1;
    rows[kRows - 1] |= 1U << 6;
    for (i64 i = 0; i < own.count; ++i) {
      Microtile& tile = own.first[own.list[i]];
      Vector changes[Interleave];
      advance_one(own.first, tile, own.parity, changes);
      Vector any{};
      HALOCELL_UNROLL
      for (const Vector& each : changes) any |= each;
      if (own.changes != nullptr) __builtin_memcpy(static_cast<char*>(own.changes) + i * sizeof any, &any, sizeof any);
      const Vector west = Vector{} - (changes[0] & 1);
      const Vector east = Vector{} - (changes[Interleave - 1] >> 31);
      own.stirred[i] = all_bits((west & rows) | (Vector(any != 0) & rows << 1) | (east & rows << 2));
    }
  }

 private:
  static constexpr int kPlanes = Rule::kPlanes;
  static constexpr int kSignals = Rule::kSignals;
  static constexpr int kRows = kLanes<Vector>;

  /// The lanes of `a` and then `b`, from `First` on.
  template <int First, int... Lane>
  static HALOCELL_INLINE Vector lanes_from(Vector a, Vector b) {
    if constexpr (sizeof...(Lane) < kRows) {
      return lanes_from<First, Lane..., First + static_cast<int>(sizeof...(Lane))>(a, b);
    } else {
#ifdef __clang__
      return __builtin_shufflevector(a, b, Lane...);
#else
      return __builtin_shuffle(a, b, Vector{Lane...});
#endif
    }
  }

  template <int Distance = kRows / 2>
  static HALOCELL_INLINE u32 all_bits(Vector bits) {
    if constexpr (Distance == 0) {
      return bits[0];
    } else {
      return all_bits<Distance / 2>(bits | lanes_from<Distance>(bits, bits));
    }
  }

  static HALOCELL_INLINE Vector* cells_of(Microtile* tile, int parity) {
    return reinterpret_cast<Vector*>(tile + 1) + parity * kPlanes * Interleave;
  }

  static HALOCELL_INLINE void advance_one(Microtile* first, Microtile& tile, int parity,
                                          Vector (&changes)[Interleave]) {
    // The words of each row and of the rows above and below, with the last to the west and the first to the east.
    Vector signals[3][Interleave + 2][kSignals];
    HALOCELL_UNROLL
    for (int w = 0; w < Interleave + 2; ++w) {
      const int side = w == 0 ? 0 : w <= Interleave ? 1 : 2;
      const int word = (w + Interleave - 1) % Interleave;
      HALOCELL_UNROLL
      for (int p = 0; p < kPlanes; ++p) {
        const auto at = [&](int row) HALOCELL_INLINE_LAMBDA {
          return cells_of(first + tile.around[3 * row + side], parity)[p * Interleave + word];
        };
        signals[1][w][p] = at(1);
        signals[0][w][p] = lanes_from<kRows - 1>(at(0), signals[1][w][p]);
        signals[2][w][p] = lanes_from<1>(signals[1][w][p], at(2));
      }
      HALOCELL_UNROLL
      for (auto& row : signals) Rule::cell(row[w], row[w] + kPlanes);
    }
    Vector* to = cells_of(&tile, 1 - parity);
    HALOCELL_UNROLL
    for (int w = 0; w < Interleave; ++w) {
      Window<Rule, Vector> window{};
      Vector next[kPlanes];
      HALOCELL_UNROLL
      for (const auto& row : signals) {
        Vector taps[3 * kSignals];
        HALOCELL_UNROLL
        for (int s = 0; s < kSignals; ++s) {
          taps[3 * s] = w > 0 ? row[w][s] : row[Interleave][s] << 1 | row[0][s] >> 31;
          taps[3 * s + 1] = row[w + 1][s];
          taps[3 * s + 2] = w + 1 < Interleave ? row[w + 2][s] : row[1][s] >> 1 | row[Interleave + 1][s] << 31;
        }
        window.push(taps, next);
      }
      changes[w] = Vector{};
      HALOCELL_UNROLL
      for (int p = 0; p < kPlanes; ++p) {
        if (tile.inside != 0) next[p] &= reinterpret_cast<const Vector*>(&tile + tile.inside)[w];
        changes[w] |= to[p * Interleave + w] ^ next[p];
        to[p * Interleave + w] = next[p];
      }
    }
  }
};

}  // namespace halocell::kernel
