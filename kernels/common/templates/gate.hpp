// gate<Table>(a, b, c): any function of three words, bit by bit, in as few instructions as the target allows.
#pragma once

#include "kernels/common/templates/portable.hpp"

#ifdef __AVX512F__
#include <immintrin.h>
#endif

namespace halocell::kernel {

/// The function of the operands with this truth table, from two-input operations. It is expanded on the first
/// operand, so that gates with the same later operands share terms, as a sum and its carry do.
template <int Table, class Word, class... Rest>
HALOCELL_INLINE Word formula(Word first, Rest... rest) {
  constexpr int kCases = 1 << sizeof...(Rest);
  constexpr int kAlways = (1 << kCases) - 1;
  constexpr int kIfClear = Table & kAlways;
  constexpr int kIfSet = Table >> kCases;
  if constexpr (kCases == 1) {
    return (kIfSet != 0 ? first : Word{}) | (kIfClear != 0 ? ~first : Word{});
  } else if constexpr (kIfSet == kIfClear) {
    return formula<kIfSet>(rest...);
  } else if constexpr (kIfSet == 0) {
    return ~first & formula<kIfClear>(rest...);
  } else if constexpr (kIfClear == 0) {
    return first & formula<kIfSet>(rest...);
  } else if constexpr (kIfSet == kAlways) {
    return first | formula<kIfClear>(rest...);
  } else if constexpr (kIfClear == kAlways) {
    return ~first | formula<kIfSet>(rest...);
  } else {
    return formula<kIfClear>(rest...) ^ (first & formula<kIfClear ^ kIfSet>(rest...));
  }
}

template <int Table, class Word>
HALOCELL_INLINE Word gate(Word a, Word b, Word c) {
#ifdef __CUDACC_RTC__
  Word result;
  asm("lop3.b32 %0, %1, %2, %3, %4;" : "=r"(result) : "r"(a), "r"(b), "r"(c), "n"(Table));
  return result;
#elif defined(__AVX512F__)
  if constexpr (sizeof(Word) == 64) {
    return Word(_mm512_ternarylogic_epi32(__m512i(a), __m512i(b), __m512i(c), Table));
#ifdef __AVX512VL__
  } else if constexpr (sizeof(Word) == 32) {
    return Word(_mm256_ternarylogic_epi32(__m256i(a), __m256i(b), __m256i(c), Table));
#endif
  } else {
    return formula<Table>(a, b, c);
  }
#else
  return formula<Table>(a, b, c);
#endif
}

}  // namespace halocell::kernel
