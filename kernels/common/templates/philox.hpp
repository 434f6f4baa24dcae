// Philox4x32-10 (Salmon, Moraes, Dror and Shaw, 2011): random bits as a function of a key and a counter.
#pragma once

#include "kernels/common/templates/portable.hpp"

namespace halocell::kernel {

#ifndef __CUDACC_RTC__
/// The high half of each lane's product. Compilers take a vector apart for that, where x86 can multiply its even lanes.
template <class Word>
HALOCELL_INLINE Word high_products(u32 factor, Word word) {
#if defined(__x86_64__) && !defined(__clang__)
  if constexpr (kLanes<Word> >= 4) {
    typedef u64 Pairs __attribute__((vector_size(sizeof(Word))));  // NOLINT(modernize-use-using): g++ needs it so.
    const Word factors = Word{} + factor;
    Pairs halves[2] = {Pairs(word), Pairs(word) >> 32};
    HALOCELL_UNROLL
    for (int i = 0; i < 2; ++i) {
#ifdef __AVX__
      asm("vpmuludq %1, %0, %0" : "+v"(halves[i]) : "v"(factors));
#else
      asm("pmuludq %1, %0" : "+x"(halves[i]) : "x"(factors));
#endif
    }
    return Word(halves[0] >> 32 | (halves[1] & 0xFFFFFFFF00000000));
  }
#endif
  for (int i = 0; i < kLanes<Word>; ++i) lane(word, i) = static_cast<u32>(u64{factor} * lane(word, i) >> 32);
  return word;
}
#endif

template <class Word>
struct QuadOf {
  Word word[4];
};

using Quad = QuadOf<u32>;

template <class Word>
struct Product {
  Word low;
  Word high;

  HALOCELL_INLINE Product(u32 factor, Word word) : low(factor * word), high(word) {
#ifdef __CUDACC_RTC__
    // Left to itself, the compiler multiplies once for each half.
    asm("{.reg .b64 both; mul.wide.u32 both, %2, %3; mov.b64 {%0, %1}, both;}"
        : "=r"(low), "=r"(high)
        : "r"(word), "r"(factor));
#else
    high = high_products(factor, word);
#endif
  }
};

struct alignas(16) RoundKeys {
  static constexpr int kRounds = 10;
  u32 word[kRounds][2];
};

HALOCELL_INLINE RoundKeys round_keys(u64 key) {
  RoundKeys keys{};
  HALOCELL_UNROLL
  for (u32 round = 0; round < RoundKeys::kRounds; ++round) {
    keys.word[round][0] = static_cast<u32>(key) + round * 0x9E3779B9;
    keys.word[round][1] = static_cast<u32>(key >> 32) + round * 0xBB67AE85;
  }
  return keys;
}

template <class Word = u32>
HALOCELL_INLINE QuadOf<Word> philox(QuadOf<Word> counter, const RoundKeys& keys) {
  HALOCELL_UNROLL
  for (const auto& key : keys.word) {
    const Product<Word> first(0xD2511F53, counter.word[0]);
    const Product<Word> second(0xCD9E8D57, counter.word[2]);
    counter = {{second.high ^ counter.word[1] ^ key[0], second.low, first.high ^ counter.word[3] ^ key[1], first.low}};
  }
  return counter;
}

template <class Word = u32>
HALOCELL_INLINE QuadOf<Word> philox(QuadOf<Word> counter, u64 key) {
  return philox(counter, round_keys(key));
}

}  // namespace halocell::kernel
