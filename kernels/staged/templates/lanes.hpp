// A strip is a row of lanes that each hold one group of cells: a warp's threads, or the lanes of a host's vector. With
// these few functions, one text serves both. A truth is a word of ones or of zeros.
#pragma once

#include "generated_constants.hpp"
#include "kernels/common/templates/gate.hpp"
#ifndef __CUDACC_RTC__
#include "kernels/common/templates/interleaving.hpp"
#endif

namespace halocell::kernel {

#ifdef __CUDACC_RTC__

using Word = u32;

HALOCELL_INLINE Word is_below(Word a, Word b) { return a < b ? ~0U : 0; }
HALOCELL_INLINE bool any(Word word) { return word != 0; }

/// Each bit from `Bits` further along the row. The strip's outer lanes get nonsense.
template <int Bits>
HALOCELL_INLINE Word shifted(Word word) {
  if constexpr (Bits > 0) {
    return __funnelshift_rc(word, __shfl_down_sync(~0U, word, 1), Bits);
  } else {
    return __funnelshift_lc(__shfl_up_sync(~0U, word, 1), word, -Bits);
  }
}

#else

using Word = u32 __attribute__((vector_size(4 * kStripLanes)));

HALOCELL_INLINE Word is_below(Word a, Word b) { return Word(a < b); }

template <class Vector>
HALOCELL_INLINE bool any(Vector word) {
#ifdef __AVX512F__
  if constexpr (sizeof word == 64) return _mm512_test_epi32_mask(__m512i(word), __m512i(word)) != 0;
#endif
#ifdef __AVX__
  using Quadwords = long long __attribute__((vector_size(32)));
  if constexpr (sizeof word == 32) return __builtin_ia32_ptestz256(Quadwords(word), Quadwords(word)) == 0;
#endif
  u32 all = 0;
  for (int i = 0; i < kStripLanes; ++i) all |= word[i];
  return all != 0;
}

template <int By, int... Lane>
HALOCELL_INLINE Word rotated_lanes(Word word) {
  if constexpr (sizeof...(Lane) < kStripLanes) {
    return rotated_lanes<By, Lane..., (sizeof...(Lane) + kStripLanes + By) % kStripLanes>(word);
  } else {
#ifdef __clang__
    return __builtin_shufflevector(word, word, Lane...);
#else
    return __builtin_shuffle(word, Word{Lane...});
#endif
  }
}

template <int Bits>
HALOCELL_INLINE Word shifted(Word word) {
  if constexpr (Bits > 0) {
    return word >> 1 >> (Bits - 1) | rotated_lanes<1>(word) << (32 - Bits);
  } else {
    return word << 1 << (-Bits - 1) | rotated_lanes<-1>(word) >> (32 + Bits);
  }
}

#endif

HALOCELL_INLINE Word every(u32 value) { return Word{} + value; }
HALOCELL_INLINE Word chosen(Word truth, Word if_set, Word if_clear) { return (truth & if_set) | (~truth & if_clear); }
/// Whether `value` is among the `count` from `first` on.
HALOCELL_INLINE Word is_among(Word value, Word first, Word count) { return is_below(value - first, count); }

}  // namespace halocell::kernel
