// The random numbers of a finite rule that declares a range. They are defined for groups of 128 cells along x, so that
// a few calls of Philox serve them all. The same seed must give the same cells in every release, so this is fixed.
// docs/formats.md has it in words, and the functions here have it for one cell.
#pragma once

#include "kernels/common/templates/philox.hpp"

namespace halocell::kernel {

/// Cell i of a group is bit i / 4 of word i % 4 of each call.
inline constexpr int kGroupCells = 128;
/// A probability is first rounded to so many binary digits. Events at random cells then make up the difference.
inline constexpr int kCoarseDigits = 4;
inline constexpr int kEventsInCall = 12;
inline constexpr int kMaxEvents = 3 * kEventsInCall;
/// Of random()'s 24 digits, so many take a call each.
inline constexpr int kLeadingDigits = 8;
inline constexpr int kTrailingDigits = 16;
inline constexpr int kMaxGroupBound = 256;

/// A draw's calls are numbered from 0. Its chances have eight each, from here on.
constexpr HALOCELL_INLINE u32 first_call_of_chance(int part) { return 8 + 8 * part; }
/// What tells a cell's draws within a generation apart. `count` is below 64.
constexpr HALOCELL_INLINE u32 draw_tag(int phase, int site, int count) {
  return (phase | site << 3 | count << 9) << 17;
}

/// Philox's counter for the first call of a draw. `Word` has the group's index.
template <class Word>
struct DrawCounter {
  Word low;
  Word high;
  u64 generation;

  /// Cells whose probabilities differ must have independent events, so those take their threshold as `salt`.
  HALOCELL_INLINE QuadOf<Word> call(u32 number, const RoundKeys& keys, u32 salt = 0) const {
    const u32 last = static_cast<u32>(generation >> 32) * 0x9E3779B9 + salt;
    return philox<Word>({{low, high + (number << 10), Word{} + static_cast<u32>(generation), Word{} + last}}, keys);
  }
};

/// A probability as a multiple of 1/16, and events that each set or clear a cell. Their count is Poisson's, so that
/// they reach each cell independently. It uses only + - * and /, and so gives the same bits everywhere.
class SplitChance {
 public:
  /// The probability is threshold / 2^32, from 0 to 1.
  HALOCELL_INLINE explicit SplitChance(u64 threshold) {
    const u64 below = threshold >> 28;
    const auto over = static_cast<double>(threshold - (below << 28));
    const double up = below == 16 ? 0 : over / static_cast<double>((16 - below) << 28);
    const double down = (0x1p28 - over) / static_cast<double>((below + 1) << 28);
    sets = up <= down;
    sixteenths = static_cast<u32>(below) + (sets ? 0 : 1);
    const double share = sets ? up : down;
    for (int power = 16; power > 0; --power) mean_ = share * (1.0 / power + mean_);  // -log(1 - share)
    mean_ *= kGroupCells;
    term_ = 1 - share;
    for (int power = 1; power < kGroupCells; power *= 2) term_ *= term_;
  }

  /// Call k, from 0, gives 2^32 times the probability of more than k events.
  HALOCELL_INLINE u32 next_limit() {
    left_ -= term_;
    term_ = term_ * mean_ / ++events_;
    // NOLINTNEXTLINE(bugprone-incorrect-roundings): it is positive, and this rounding is part of the mapping.
    return left_ > 0 ? static_cast<u32>(left_ * 0x1p32 + 0.5) : 0;
  }

  u32 sixteenths = 0;
  bool sets = true;

 private:
  double mean_ = 0;
  double term_ = 0;
  double left_ = 1;
  int events_ = 0;
};

/// One draw of one cell.
struct CellDraw {
  DrawCounter<u32> counter;
  RoundKeys keys;
  /// Within its group.
  int cell;

  HALOCELL_INLINE u32 own(const Quad& words) const {
    const int word = cell % 4;
    return word == 0 ? words.word[0] : word == 1 ? words.word[1] : word == 2 ? words.word[2] : words.word[3];
  }
  /// A number from `count` calls, with the first as its highest digit.
  HALOCELL_INLINE u32 digits(u32 first, int count) const {
    u32 number = 0;
    for (int i = 0; i < count; ++i) number = 2 * number + (own(counter.call(first + i, keys)) >> cell / 4 & 1);
    return number;
  }

  HALOCELL_INLINE bool chance(double probability, int part = 0) const {
    const u64 threshold = !(probability > 0) ? 0
                          : probability >= 1 ? u64{1} << 32
                                             : (static_cast<u64>(probability * 0x1p33) + 1) / 2;
    const u32 first = first_call_of_chance(part);
    SplitChance split(threshold);
    const auto places = [&](int event) {
      return counter.call(first + kCoarseDigits + event / kEventsInCall, keys, static_cast<u32>(threshold));
    };
    Quad words = places(0);
    const u32 luck = words.word[0];
    for (int event = 0; event < kMaxEvents && luck < split.next_limit(); ++event) {
      if (event > 0 && event % kEventsInCall == 0) words = places(event);
      if (event % 4 == 0) words = {{words.word[1], words.word[2], words.word[3], 0}};
      const u32 place = words.word[0] >> 8 * (event % 4);
      if (static_cast<int>(4 * (place & 31) + (place >> 5 & 3)) == cell) return split.sets;
    }
    return split.sixteenths != 0 && digits(first, kCoarseDigits) < split.sixteenths;
  }

  /// In 2^-24.
  HALOCELL_INLINE u32 uniform() const {
    const u32 trailing = own(counter.call(kLeadingDigits + cell / 8, keys)) >> kTrailingDigits * (cell / 4 % 2);
    return digits(0, kLeadingDigits) << kTrailingDigits | (trailing & 0xFFFF);
  }

  /// The greatest power of 2 within the bound takes fair bits, and a chance chooses between it and the rest.
  HALOCELL_INLINE int below(int bound) const {
    int value = 0;
    int bits = 0;
    for (int part = 0;; ++part) {
      for (bits = 0; 2 << bits <= bound;) ++bits;
      const int rest = bound - (1 << bits);
      if (rest == 0 || !chance(static_cast<double>(rest) / bound, part)) break;
      value += 1 << bits;
      bound = rest;
    }
    for (int bit = 0; bit < bits; ++bit) value += static_cast<int>(digits(bit, 1)) << bit;
    return value;
  }
};

}  // namespace halocell::kernel
