// A host draws all the random bits of a piece before it steps it. Each word is then drawn once, however many steps read
// it, and a vector of draws goes on from one row into the next.
#pragma once

#include "kernels/streamed/templates/bernoulli.hpp"
#include "kernels/streamed/templates/host_vector.hpp"

namespace halocell::kernel {

/// The random bits of a tile, by part, chance, line and word. A line is a row that a step draws for: the steps of the
/// lead come first, and each has kDrawnRows lines. A ghost cell gets just what its owner does.
class DrawnBits {
 public:
  /// For parts of up to so many words.
  static constexpr i64 scratch_words(i64 words) {
    return kChances == 0 ? 0 : kLanes<Vector> + (kParts * kChances + kRawPlanes) * plane_words(words, kMaxDrawnSteps);
  }

  DrawnBits(u32* scratch, i64 words, i64 steps)
      : pitch_(words + kDrawnWords - 1),
        steps_(steps + kDrawnSteps - 1),
        plane_words_(plane_words(words, steps)),
        bits_(scratch + kLanes<Vector>),
        raw_(bits_ + kParts * kChances * plane_words_) {}

  /// `first` is the part's first cell at its first step.
  HALOCELL_ROUTINE void draw(const StreamTile& tile, int part, i64 replica, const Triple& first, u64 generation) const {
    const Triple& size = tile.grid->size;
    const Triple home{wrapped(first.x + 32 * kFirstDrawnWord, size.x),
                      wrapped(first.y + (kAlongZ ? kFirstDrawnRow : kFirstDrawnStep), size.y),
                      kAlongZ ? wrapped(first.z + kFirstDrawnStep, size.z) : 0};
    const i64 row_words = (size.x + 31) >> 5;
    // The cells may start within a word of the grid, and its last word may be short.
    const i64 raw_words = least(pitch_ + (size.x % 32 == 0 ? 0 : 2), row_words);
    const i64 first_word = raw_words == row_words ? 0 : home.x >> 5;
    list_words(size, {first_word, home.y, home.z}, raw_words);
    const RandomKey& random = key_of<kChances>(*tile.grid, replica);
    u32* bits = bits_ + part * kChances * plane_words_;
    const bool is_laid_out = raw_words == pitch_ && home.x == 32 * first_word && size.x % 32 == 0;
    draw_listed(tile, random, raw_words * lines(), generation, is_laid_out ? bits : raw_);
    for (int k = 0; k < kChances && !is_laid_out; ++k)
      lay_out(raw_ + k * plane_words_, raw_words, first_word, home.x, size.x, bits + k * plane_words_);
  }

  /// The word counts from the part's first, and the step from the first of the lead.
  HALOCELL_INLINE Vector at(int chance, i64 word, int row, i64 step) const {
    const i64 line = (step - kFirstDrawnStep) * kDrawnRows + row - kFirstDrawnRow;
    const u32* first = bits_ + chance * plane_words_ + line * pitch_ + word - kFirstDrawnWord;
    return gathered([&](int part) HALOCELL_INLINE_LAMBDA { return first + part * kChances * plane_words_; });
  }

 private:
  static constexpr bool kAlongZ = Rule::kDimensions == 3;
  /// The grid's words as they are drawn. At first, the two halves of their indices lie there.
  static constexpr int kRawPlanes = kChances > 2 ? kChances : 2;

  /// With room for the raw words, and for a vector that starts at the last of them.
  static constexpr i64 plane_words(i64 words, i64 steps) {
    return ((words + kDrawnWords + 1) * kDrawnRows * (steps + kDrawnSteps - 1) / kLanes<Vector> + 2) * kLanes<Vector>;
  }

  i64 lines() const { return steps_ * kDrawnRows; }

  /// The indices of `words` in each line, from a word of the grid on, round the torus.
  HALOCELL_INLINE void list_words(const Triple& size, const Triple& first, i64 words) const {
    const i64 row_words = (size.x + 31) >> 5;
    u32* low = raw_;
    const auto append = [&, plane_words = plane_words_](u64 index, i64 count) HALOCELL_INLINE_LAMBDA {
      for (i64 i = 0; i < count; i += kLanes<Vector>, index += kLanes<Vector>) {
        const Vector lows = lane_numbers() + static_cast<u32>(index);
        put_vector(low + i, lows);
        put_vector(low + plane_words + i, static_cast<u32>(index >> 32) - Vector(lows < static_cast<u32>(index)));
      }
      low += count;
    };
    const i64 before_seam = least(words, row_words - first.x);
    for (i64 slices = kAlongZ ? steps_ : 1, z = first.z; slices > 0; --slices, z = z + 1 == size.z ? 0 : z + 1) {
      for (i64 left = kAlongZ ? kDrawnRows : steps_, y = first.y; left > 0;) {
        const i64 rows = words == row_words ? least(left, size.y - y) : 1;
        const u64 row = (z * size.y + y) * row_words;
        append(row + first.x, rows * before_seam);
        append(row, words - before_seam);
        left -= rows;
        y = y + rows == size.y ? 0 : y + rows;
      }
    }
  }

  /// Each digit settles half of the cells still undecided, so few are drawn.
  HALOCELL_INLINE void draw_listed(const StreamTile& tile, const RandomKey& random, i64 count, u64 generation,
                                   u32* to) const {
    constexpr i64 kHeartbeatWords = 4096;
    const DrawnBits own = *this;  // No store can change a copy.
    for (i64 i = 0; i < count; i += kLanes<Vector>) {
      const Vector low = vector_at(own.raw_ + i);
      Vector high = vector_at(own.raw_ + own.plane_words_ + i);
      Vector below[kChances + 1];
      Vector undecided[kChances + 1];
      HALOCELL_UNROLL
      for (int k = 0; k < kChances; ++k) {
        below[k] = Vector{};
        undecided[k] = ~Vector{};
      }
      for (u32 group = 0; group < random.groups; ++group, high += 1U << 28) {
        const RandomKey::Digits* digits = digits_of(random) + group * kChances;
        if (!any(draw_digits<kChances>(low, high, generation, random.keys, digits, below, undecided))) break;
      }
      HALOCELL_UNROLL
      for (int k = 0; k < kChances; ++k)
        put_vector(to + k * own.plane_words_ + i, (below[k] & ~undecided[k]) | (0U - (random.certain >> k & 1)));
      if (tile.heartbeat != nullptr && i % kHeartbeatWords == kHeartbeatWords / 2) tile.heartbeat(tile.context);
    }
  }

  /// Fills each line with the cells from x on, round a torus as often as it takes. A raw line has `raw_words`, from the
  /// grid's `first_word` on.
  HALOCELL_INLINE void lay_out(const u32* raw, i64 raw_words, i64 first_word, i64 x, i64 width, u32* bits) const {
    const i64 pitch = pitch_;
    const i64 all = lines();
    for (i64 done = 0; done < 32 * pitch;) {
      const i64 word = (x >> 5) - first_word;
      const u32* from = raw + (word < 0 ? word + ((width + 31) >> 5) : word);
      u32* to = bits + (done >> 5);
      const i64 cells = least(width - x, 32 * pitch - done);
      const int skipped = static_cast<int>(x & 31);
      const int filled = static_cast<int>(done & 31);
      i64 taken = cells & ~31;
      if (filled == 0 && taken > 0) {
        copy_words(from, raw_words, skipped, to, taken >> 5);
      } else {
        taken = least(cells, 32 - greatest(skipped, filled));
        const u32 kept = ~(~0U << filled);
        for (i64 line = 0; line < all; ++line, from += raw_words, to += pitch)
          *to = (*to & kept) | *from >> skipped << filled;
      }
      done += taken;
      x = x + taken == width ? 0 : x + taken;
    }
  }

  /// Whole words in each line, from bit `skipped` on.
  HALOCELL_INLINE void copy_words(const u32* from, i64 raw_words, int skipped, u32* to, i64 words) const {
    const i64 pitch = pitch_;
    const i64 all = lines();
    if (words >= kLanes<Vector>) {
      for (i64 line = 0; line < all; ++line, from += raw_words, to += pitch) {
        for (i64 next = 0; next < words; next += kLanes<Vector>) {
          const i64 i = least(next, words - kLanes<Vector>);
          put_vector(to + i, funnel(vector_at(from + i), vector_at(from + i + 1), skipped));
        }
      }
      return;
    }
    for (i64 i = 0; i < words; ++i) {
#pragma GCC unroll 4
      for (i64 line = 0; line < all; ++line) {
        const u32* at = from + line * raw_words + i;
        to[line * pitch + i] = skipped == 0 ? at[0] : funnel(at[0], at[1], skipped);
      }
    }
  }

  i64 pitch_;
  i64 steps_;
  i64 plane_words_;
  u32* bits_;
  u32* raw_;
};

/// For `Count` words of a row, from `dx` on.
template <int Count, int Chances, u32 FirstBits, u32 LastBits, class Cursor>
HALOCELL_INLINE void draw_chances(const Cursor& at, int dx, int dy, int dz, Vector (*below)[Chances]) {
  HALOCELL_UNROLL
  for (int i = 0; i < Count * Chances; ++i)
    below[i / Chances][i % Chances] = at.drawn(i % Chances, dx + i / Chances, dy, dz);
}

}  // namespace halocell::kernel
