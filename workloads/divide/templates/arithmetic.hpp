// Arithmetic by one divisor d, for words of w bits, with B = 2^w. The host and the kernels both use it.
// It works with D = d << zeros, whose top bit is set. A "scaled" remainder is one by d, shifted likewise.
#pragma once

#include "workloads/divide/templates/wide.hpp"

namespace halocell::kernel::division {

/// Of a word that is not 0.
HALOCELL_INLINE int leading_zeros(u64 word) {
#ifdef __CUDACC_RTC__
  return __clzll(static_cast<i64>(word));
#else
  return __builtin_clzll(word);
#endif
}

/// floor((2^128 - 1) / d) - 2^64 for d >= 2^63, by Moeller and Granlund's Newton steps: a GPU has no such division.
HALOCELL_INLINE u64 reciprocal_of(u64 d) {
  const u64 top40 = (d >> 24) + 1;
  const u64 v0 = ((1U << 19) - 3 * (1U << 8)) / static_cast<u32>(d >> 55);
  const u64 v1 = (v0 << 11) - (v0 * v0 * top40 >> 40) - 1;
  const u64 v2 = (v1 << 13) + (v1 * ((u64{1} << 60) - v1 * top40) >> 47);
  const u64 error = (v2 >> 1 & -(d & 1)) - v2 * ((d >> 1) + (d & 1));
  const u64 v3 = (v2 << 31) + (product(v2, error).high >> 1);
  return v3 - sum(product(v3, d), {0, d}).high - d;
}

/// What every variant needs of a divisor.
template <class Word>
struct Modulus {
  Word normal;
  Word reciprocal;
  int zeros;

  HALOCELL_INLINE static Modulus of(Word d) {
    const int shift = leading_zeros(d);
    constexpr int kUnused = 64 - kBits<Word>;
    return {static_cast<Word>(d << (shift - kUnused)), static_cast<Word>(reciprocal_of(u64{d} << shift) >> kUnused),
            shift - kUnused};
  }

  /// Divides high * B + low by D, where high < D.
  HALOCELL_INLINE Step<Word> divide(Word high, Word low) const {
    const Wide<Word> guess = sum(product(high, reciprocal), {high, low});
    const Word quotient = guess.high + 1;
    const Step<Word> step = stepped_back<Word>({quotient, low - quotient * normal}, guess.low, normal);
    if (__builtin_expect(step.remainder >= normal, 0)) return {step.quotient + 1, step.remainder - normal};
    return step;
  }

  /// Brings a word down to a scaled remainder, and divides by d. The new remainder is scaled too.
  HALOCELL_INLINE Step<Word> bring_down(Word scaled, Word word) const {
    return divide(scaled | word >> 1 >> (kBits<Word> - 1 - zeros), word << zeros);
  }

  /// (a * b + c) mod D, where a <= D and b, c < B. It is scaled if a and c are.
  HALOCELL_INLINE Word multiply_add(Word a, Word b, Word c) const {
    const auto [high, low] = sum(product(a, b), {0, c});
    return divide(high, low).remainder;
  }

  /// (a + b) mod D, where a, b < D.
  HALOCELL_INLINE Word add(Word a, Word b) const { return a >= normal - b ? a - (normal - b) : a + b; }

  /// B^exponent modulo D, at most D, for an exponent above 0.
  HALOCELL_INLINE Word power(u64 exponent) const {
    const Word base = -normal;
    Word result = base;
    for (int bit = 62 - leading_zeros(exponent); bit >= 0; --bit) {
      result = multiply_add(result, result, 0);
      if ((exponent >> bit & 1) != 0) result = multiply_add(result, base, 0);
    }
    return result;
  }
};

inline constexpr int kWarp = 32;
inline constexpr int kMaxRounds = 5;

template <class Word>
struct Divisor : Modulus<Word> {
  /// d = odd << twos, and odd * inverse = 1 modulo B.
  int twos;
  Word odd;
  Word inverse;
  /// Modulo D: B^2, and the weight of the lane 2^round places above in each round of a scan.
  Word base_squared;
  Word weights[kMaxRounds];  // NOLINT(modernize-avoid-c-arrays): a kernel has no standard library.

  /// For a scan over `lanes` that lie `spacing` words apart.
  HALOCELL_INLINE static Divisor of(Word d, int lanes, u64 spacing) {
    Divisor made{Modulus<Word>::of(d)};
    made.twos = 63 - leading_zeros(d & -d);
    made.odd = d >> made.twos;
    made.inverse = 3 * made.odd ^ 2;  // Right in five bits, which each of Newton's steps doubles.
    for (int bits = 5; bits < kBits<Word>; bits *= 2) made.inverse *= 2 - made.odd * made.inverse;
    made.base_squared = made.power(2);
    if (lanes > 1) made.weights[0] = made.power(spacing);
    HALOCELL_UNROLL
    for (int round = 1; round < kMaxRounds; ++round) {
      if (lanes > 1 << round)
        made.weights[round] = made.multiply_add(made.weights[round - 1], made.weights[round - 1], 0);
    }
    return made;
  }

  /// Two words that are congruent to folded * B + word. It takes one product, where a remainder takes two.
  HALOCELL_INLINE Wide<Word> fold(Wide<Word> folded, Word word) const {
    return wrapped_sum(product(folded.high, base_squared), {folded.low, word}, base_squared);
  }

  HALOCELL_INLINE Word scaled_remainder(Wide<Word> folded) const {
    const auto [high, low] = folded;
    return this->bring_down(0, this->divide(high >= this->normal ? high - this->normal : high, low).remainder)
        .remainder;
  }

  /// A word of an exact division, which goes upwards. The remainder is the borrow for the word `above`.
  HALOCELL_INLINE Step<Word> divide_exactly(Word borrow, Word word, Word above) const {
    const Word shifted = word >> twos | above << 1 << (kBits<Word> - 1 - twos);
    const Word quotient = (shifted - borrow) * inverse;
    return {quotient, product(quotient, odd).high + (shifted < borrow ? 1 : 0)};
  }
};

}  // namespace halocell::kernel::division
