// Draws the random masks of a group of cells, with the bits that word_draws.hpp defines for each cell.
#pragma once

#include "kernels/staged/templates/lanes.hpp"
#include "kernels/staged/templates/staged_sweep.hpp"

namespace halocell::kernel {

using Counter = DrawCounter<Word>;

struct alignas(16) FourWords {
  u32 word[4];
};

/// In one load.
HALOCELL_INLINE FourWords four_words(const u32* first) {
#ifdef __CUDACC_RTC__
  return *reinterpret_cast<const FourWords*>(first);
#else
  return {{first[0], first[1], first[2], first[3]}};
#endif
}

/// Sets or clears the cell that the low 7 bits of `place` pick.
HALOCELL_INLINE void mark(Word place, Word happens, u32 sets, Word (&mask)[4]) {
  constexpr int kSelect = 0xCA;
#ifdef __CUDACC_RTC__
  const u32 bit = __funnelshift_l(0, 1, place);
  const u32 upper = (place & 64) != 0 ? bit : 0;
  const u32 lower = bit ^ upper;
  if ((place & 32) != 0) {
    mask[1] = gate<kSelect>(lower, sets, mask[1]);
    mask[3] = gate<kSelect>(upper, sets, mask[3]);
  } else {
    mask[0] = gate<kSelect>(lower, sets, mask[0]);
    mask[2] = gate<kSelect>(upper, sets, mask[2]);
  }
#else
  const Word bit = (happens & 1) << (place & 31);
  HALOCELL_UNROLL
  for (u32 word = 0; word < 4; ++word)
    mask[word] = gate<kSelect>(bit & Word((place & 96) == 32 * word), every(sets), mask[word]);
#endif
}

/// The loops stay rolled, since a step has a copy of this for each probability in each row.
HALOCELL_INLINE void mark_events(const Counter& counter, const RoundKeys& keys, u32 call, const MaskTable& table,
                                 Word (&mask)[4]) {
  const u32* limits = table.limits;
  Word luck{};
  HALOCELL_ROLLED
  for (; limits != table.limits + kMaxEvents; ++call) {
    QuadOf<Word> words = counter.call(call, keys, table.threshold);
    luck = limits == table.limits ? words.word[0] : luck;
    HALOCELL_ROLLED
    for (int word = 1; word < 4; ++word, limits += 4) {
      const FourWords four = four_words(limits);
      HALOCELL_UNROLL
      for (int event = 0; event < 4; ++event) {
        const Word happens = is_below(luck, every(four.word[event]));
        if (!any(happens)) return;
        mark(words.word[1] >> 8 * event, happens, table.sets, mask);
      }
      words = {{luck, words.word[2], words.word[3], luck}};
    }
  }
}

/// These three each give the masks of one source.
template <int Part>
struct Chances {
  template <int Count>
  static HALOCELL_INLINE void draw(const Counter& counter, const RoundKeys& keys, const MaskTable* tables,
                                   Word (&masks)[Count][4]) {
    constexpr int kMajorityWithFirstNegated = 0x8E;
    constexpr u32 kFirst = first_call_of_chance(Part);
    u32 used_digits = 0;
    HALOCELL_UNROLL
    for (int k = 0; k < Count; ++k) {
      used_digits |= tables[k].used_digits;
      HALOCELL_UNROLL
      for (Word& mask : masks[k]) mask = every(tables[k].is_whole);
    }
    // From the lowest digit, the random number is below where its digit is less, or equal and the rest below.
    const auto compare = [&](int digit) HALOCELL_INLINE_LAMBDA {
      const QuadOf<Word> random = counter.call(kFirst + digit, keys);
      HALOCELL_UNROLL
      for (int k = 0; k < Count; ++k) {
        const Word wanted = every(tables[k].digits[digit]);
        HALOCELL_UNROLL
        for (int w = 0; w < 4; ++w) masks[k][w] = gate<kMajorityWithFirstNegated>(random.word[w], wanted, masks[k][w]);
      }
    };
    if (used_digits > 1) {
      HALOCELL_UNROLL
      for (int digit = kCoarseDigits - 1; digit > 0; --digit) compare(digit);
    }
    if (used_digits > 0) compare(0);
    HALOCELL_UNROLL
    for (int k = 0; k < Count; ++k) {
      if (tables[k].threshold << kCoarseDigits != 0)
        mark_events(counter, keys, kFirst + kCoarseDigits, tables[k], masks[k]);
    }
  }
};

template <int Part>
struct FairBits {
  static HALOCELL_INLINE void draw(const Counter& counter, const RoundKeys& keys, const MaskTable* /*tables*/,
                                   Word (&masks)[1][4]) {
    const QuadOf<Word> random = counter.call(Part, keys);
    HALOCELL_UNROLL
    for (int w = 0; w < 4; ++w) masks[0][w] = random.word[w];
  }
};

/// The leading digits settle all but one cell in 256.
template <int Part>
struct Uniforms {
  template <int Count>
  static HALOCELL_INLINE void draw(const Counter& counter, const RoundKeys& keys, const MaskTable* tables,
                                   Word (&masks)[Count][4]) {
    constexpr int kMajorityWithFirstNegated = 0x8E;
    constexpr int kFirstAndOthersEqual = 0x90;
    constexpr int kDigits = kLeadingDigits + kTrailingDigits;
    Word ties[Count][4];
    HALOCELL_UNROLL
    for (int i = 0; i < 4 * Count; ++i) {
      masks[i / 4][i % 4] = Word{};
      ties[i / 4][i % 4] = ~Word{};
    }
    HALOCELL_UNROLL
    for (int digit = kLeadingDigits - 1; digit >= 0; --digit) {
      const QuadOf<Word> random = counter.call(digit, keys);
      HALOCELL_UNROLL
      for (int i = 0; i < 4 * Count; ++i) {
        const Word wanted = every(0U - (tables[i / 4].threshold >> (kDigits - 1 - digit) & 1));
        masks[i / 4][i % 4] = gate<kMajorityWithFirstNegated>(random.word[i % 4], wanted, masks[i / 4][i % 4]);
        ties[i / 4][i % 4] = gate<kFirstAndOthersEqual>(ties[i / 4][i % 4], random.word[i % 4], wanted);
      }
    }
    Word open{};
    HALOCELL_UNROLL
    for (int i = 0; i < 4 * Count; ++i) {
      masks[i / 4][i % 4] |= every(0U - (tables[i / 4].threshold >> kDigits));
      open |= ties[i / 4][i % 4];
    }
    for (; any(open); open &= open - 1) {
      const Word bit = open & (Word{} - open);
      Word place = bit - 1;
      for (int i = 0; i < kLanes<Word>; ++i) lane(place, i) = count_ones(lane(place, i));
      const Counter own{counter.low, counter.high + (place >> 1 << 10), counter.generation};
      const QuadOf<Word> random = own.call(kLeadingDigits, keys);
      HALOCELL_UNROLL
      for (int i = 0; i < 4 * Count; ++i) {
        const Word trailing = random.word[i % 4] >> (place & 1) * kTrailingDigits & 0xFFFF;
        masks[i / 4][i % 4] |= bit & ties[i / 4][i % 4] & is_below(trailing, every(tables[i / 4].threshold & 0xFFFF));
      }
    }
  }
};

/// Gives the cells of `to` from number `first` on what `from` has `ahead` cells further on, round the group.
HALOCELL_INLINE void copy_cells(const Word (&from)[4], Word ahead, Word first, Word (&to)[4]) {
  const Word is_odd = Word{} - (ahead & 1);
  const Word is_far = Word{} - (ahead >> 1 & 1);
  HALOCELL_UNROLL
  for (u32 w = 0; w < 4; ++w) {
    const auto pair = [&](u32 i) HALOCELL_INLINE_LAMBDA { return chosen(is_odd, from[(i + 1) % 4], from[i % 4]); };
    const Word word = chosen(is_far, pair(w + 2), pair(w));
    const Word bits = (ahead + w) >> 2 & 31;
    const Word kept = (first + (3 - w)) >> 2;
    to[w] = chosen(~Word{} << (kept & 31) & is_below(kept, every(32)), word >> bits | word << 1 << (31 - bits), to[w]);
  }
}

}  // namespace halocell::kernel
