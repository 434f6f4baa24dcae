// A GPU thread draws the random bits of the words that a step needs, as it gets to them.
#pragma once

#include "kernels/streamed/templates/bernoulli.hpp"

namespace halocell::kernel {

/// For the grid's word of that index. Each digit settles half of the cells still undecided, so few are drawn.
template <int Chances>
HALOCELL_INLINE void draw_word(const RandomKey& random, u64 index, u64 generation, u32* below) {
  const auto low = static_cast<u32>(index);
  auto high = static_cast<u32>(index >> 32);
  u32 undecided[Chances];
  HALOCELL_UNROLL
  for (int k = 0; k < Chances; ++k) {
    below[k] = 0;
    undecided[k] = ~0U;
  }
  for (u32 group = 0, any = 1; group < random.groups && any != 0; ++group, high += 1U << 28)
    any =
        draw_digits<Chances>(low, high, generation, random.keys, digits_of(random) + group * Chances, below, undecided);
  HALOCELL_UNROLL
  for (int k = 0; k < Chances; ++k) below[k] = (below[k] & ~undecided[k]) | (0U - (random.certain >> k & 1));
}

/// A few cells on from a place on the torus.
HALOCELL_INLINE i64 moved(i64 place, int by, i64 size) {
  place += by;
#pragma unroll 1
  while (by < 0 && place < 0) place += size;
#pragma unroll 1
  while (by > 0 && place >= size) place -= size;
  return place;
}

/// For the 32 cells from x on, round a torus as often as it takes: a ghost cell draws just what its owner does.
template <int Chances>
HALOCELL_INLINE void draw_wrapped(const RandomKey& random, u64 row, i64 x, i64 width, u64 generation, u32* below) {
  HALOCELL_UNROLL
  for (int k = 0; k < Chances; ++k) below[k] = 0;
  for (int done = 0; done < 32;) {
    u32 drawn[Chances];
    draw_word<Chances>(random, row + (x >> 5), generation, drawn);
    const int skipped = static_cast<int>(x & 31);
    HALOCELL_UNROLL
    for (int k = 0; k < Chances; ++k) below[k] = (below[k] & ~(~0U << done)) | drawn[k] >> skipped << done;
    const int taken = static_cast<int>(least(32 - skipped, width - x));
    done += taken;
    x = x + taken == width ? 0 : x + taken;
  }
}

/// What a thread has drawn for some words of a row. Registers cannot be indexed by a loop's counter.
template <class Form, int Chances>
HALOCELL_INLINE u32& drawn(int word, int chance) {
  __shared__ u32 slots[Form::kMaxDrawnWords][Chances][Form::kWidth];
  return slots[word][chance][threadIdx.x];
}

/// A word takes two draws or so, but one of a warp's 32 nearly always takes more. So each thread goes on to its next
/// word as soon as it can, and the warp waits only for the longest of their sums.
template <class Form, int Chances>
HALOCELL_INLINE void draw_in_turn(const RandomKey& random, u64 row, u32 word, u32 row_words, int count,
                                  u64 generation) {
  const RoundKeys keys = random.keys;
  const RandomKey::Digits* digits = digits_of(random);
  const u32 groups = random.groups;
  u32 below[Chances] = {};
  u32 undecided[Chances];
  HALOCELL_UNROLL
  for (int k = 0; k < Chances; ++k) undecided[k] = ~0U;
  u32 group = 0;
#pragma unroll 1
  for (int done = 0; done < count;) {
    const u64 index = row + word;
    const u32 unsettled = draw_digits<Chances>(static_cast<u32>(index), static_cast<u32>(index >> 32) + (group << 28),
                                               generation, keys, digits + group * Chances, below, undecided);
    const bool settled = (unsettled == 0) | (++group >= groups);
    HALOCELL_UNROLL
    for (int k = 0; k < Chances; ++k) {
      drawn<Form, Chances>(done, k) = below[k] & ~undecided[k];
      undecided[k] = settled ? ~0U : undecided[k];
    }
    group = settled ? 0 : group;
    done += settled;
    word += settled;
    if constexpr (Form::kWholeWords) word = word == row_words ? 0 : word;
  }
}

template <int Count, int Chances, class Cursor>
HALOCELL_INLINE void draw_along(const Cursor& at, const RandomKey& random, u64 row, int dx, u32 (*below)[Chances]) {
  using Form = typename Cursor::Form;
  const i64 width = at.grid.size.x;
  const auto row_words = static_cast<u32>((width + 31) >> 5);
  const int count = Form::kWrapsRows ? static_cast<int>(least(Count, row_words)) : Count;
  if constexpr (Form::kWholeWords) {
    draw_in_turn<Form, Chances>(random, row, moved(at.home.x, 32 * dx, width) >> 5, row_words, count, at.generation);
  } else {
    const i64 first = (at.cell.x >> 5) + dx;
    draw_in_turn<Form, Chances>(random, row, static_cast<u32>(first), row_words, count, at.generation);
    // Words that are not wholly on the grid lie astride two of its own. Those far past the sweep's box are not needed.
    const auto first_whole = static_cast<int>(greatest(least(-first, Count), 0));
    const auto end_whole = static_cast<int>(least(greatest((width >> 5) - first, first_whole), Count));
    const auto end = static_cast<int>(least(at.words_left + 1 - dx, Count));
#pragma unroll 1
    for (int i = first_whole > 0 ? 0 : end_whole; i < end; i = i + 1 == first_whole ? end_whole : i + 1) {
      u32 bits[Chances];
      draw_wrapped<Chances>(random, row, moved(at.home.x, 32 * (dx + i), width), width, at.generation, bits);
      HALOCELL_UNROLL
      for (int k = 0; k < Chances; ++k) drawn<Form, Chances>(i, k) = bits[k];
    }
  }
  HALOCELL_UNROLL
  for (int k = 0; k < Chances; ++k) {
    // A narrow row comes round again.
#pragma unroll 1
    for (int i = count; i < Count; ++i) drawn<Form, Chances>(i, k) = drawn<Form, Chances>(i - count, k);
    HALOCELL_UNROLL
    for (int i = 0; i < Count; ++i) below[i][k] = drawn<Form, Chances>(i, k) | (0U - (random.certain >> k & 1));
  }
}

/// For `Count` words of a row, from `dx` on.
template <int Count, int Chances, class Cursor, class Word>
HALOCELL_INLINE void draw_chances(const Cursor& at, int dx, int dy, int dz, Word (*below)[Chances]) {
  const Triple& size = at.grid.size;
  const i64 z = Cursor::kAlongZ ? moved(at.home.z, dz, size.z) : 0;
  const RandomKey& random = key_of<Chances>(at.grid, at.replica());
  draw_along<Count, Chances>(at, random, (z * size.y + moved(at.home.y, dy, size.y)) * ((size.x + 31) >> 5), dx, below);
}

}  // namespace halocell::kernel
