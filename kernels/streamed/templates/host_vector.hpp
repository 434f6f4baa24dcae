// A host's vector in the streamed template. It has kParts parts of equal length, each for another piece of the sweep,
// so that rows shorter than a vector leave no lanes idle. With 8 lanes and 4 parts:
//
//   lane    0 1   2 3   4 5   6 7
//   piece   0 0   1 1   2 2   3 3
//   word    0 1   0 1   0 1   0 1
#pragma once

#include "generated.hpp"

namespace halocell::kernel {

using Vector = u32 __attribute__((vector_size(kVectorBytes)));

inline constexpr int kPartWords = kLanes<Vector> / kParts;

HALOCELL_INLINE Vector vector_at(const u32* first) {
  Vector words;
  __builtin_memcpy(&words, first, sizeof words);
  return words;
}

HALOCELL_INLINE void put_vector(u32* first, Vector words) { __builtin_memcpy(first, &words, sizeof words); }

HALOCELL_INLINE Vector lane_numbers() {
  Vector numbers;
  HALOCELL_UNROLL
  for (int i = 0; i < kLanes<Vector>; ++i) numbers[i] = i;
  return numbers;
}

HALOCELL_INLINE bool any(Vector words) {
#ifdef __AVX__
  using Quadwords = long long __attribute__((vector_size(32)));
  if constexpr (kVectorBytes == 32) {
    Quadwords bits;
    __builtin_memcpy(&bits, &words, sizeof bits);
    return __builtin_ia32_ptestz256(bits, bits) == 0;
  }
#endif
  u32 all = 0;
  for (int i = 0; i < kLanes<Vector>; ++i) all |= words[i];
  return all != 0;
}

/// Lane i gets lane `Source(i)` of `a` and then `b`.
template <int (*Source)(int), int... Lane>
HALOCELL_INLINE Vector shuffled(Vector a, Vector b) {
  if constexpr (sizeof...(Lane) < kLanes<Vector>) {
    return shuffled<Source, Lane..., Source(sizeof...(Lane))>(a, b);
  } else {
#ifdef __clang__
    return __builtin_shufflevector(a, b, Lane...);
#else
    return __builtin_shuffle(a, b, Vector{Lane...});
#endif
  }
}

/// As sources: the lanes of the second vector from `First` on, and the word `Words` further round a part.
template <int First>
constexpr int second_from(int place) {
  return place < First ? place : kLanes<Vector> + place;
}
template <int Words>
constexpr int round_part(int place) {
  return (place & -kPartWords) + ((place + Words) & (kPartWords - 1));
}

/// Takes each part's lanes from `vector_for(part)`.
template <int First = 0, int Count = kParts, class VectorFor>
HALOCELL_INLINE Vector joined(const VectorFor& vector_for) {
  if constexpr (Count == 1) {
    return vector_for(First);
  } else {
    constexpr int kMiddle = First + Count / 2;
    return shuffled<second_from<kMiddle * kPartWords>>(joined<First, Count / 2>(vector_for),
                                                       joined<kMiddle, Count / 2>(vector_for));
  }
}

/// Each part's words from `address_of(part)` on. It reads up to a vector's length before and after them.
template <class AddressOf>
HALOCELL_INLINE Vector gathered(const AddressOf& address_of) {
  return joined([&](int part) HALOCELL_INLINE_LAMBDA { return vector_at(address_of(part) - part * kPartWords); });
}

/// Stores at most `Words`, in copies of known lengths, which need no call.
template <int Words = kPartWords>
HALOCELL_INLINE void put_words(u32* to, const u32* from, i64 count) {
  if (__builtin_expect(count >= Words, 1)) {
    __builtin_memcpy(to, from, Words * sizeof(u32));
  } else if constexpr (Words > 1) {
    HALOCELL_UNROLL
    for (int length = Words / 2, done = 0; length > 0; done += count & length, length /= 2) {
      if ((count & length) != 0) __builtin_memcpy(to + done, from + done, length * sizeof(u32));
    }
  }
}

}  // namespace halocell::kernel
