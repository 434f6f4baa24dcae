// On a CPU: from runs that follow each other in memory to a vector for each of their words, a run a lane, and back.
#pragma once

#include "kernels/common/templates/portable.hpp"

namespace halocell::kernel {

/// Of the lanes of `a` and then `b`, the even or the odd ones. With `Zip`, the first or second half of the two in turn.
template <bool Zip, int Half, class Vector, int... Lane>
HALOCELL_INLINE Vector half_of(Vector a, Vector b) {
  constexpr int kCount = kLanes<Vector>;
  if constexpr (sizeof...(Lane) < kCount) {
    constexpr int kPlace = sizeof...(Lane);
    constexpr int kSource = Zip ? kPlace % 2 * kCount + (Half * kCount + kPlace) / 2 : 2 * kPlace + Half;
    return half_of<Zip, Half, Vector, Lane..., kSource>(a, b);
  } else {
#ifdef __clang__
    return __builtin_shufflevector(a, b, Lane...);
#else
    return __builtin_shuffle(a, b, Vector{Lane...});
#endif
  }
}

/// As many runs as a vector has lanes.
template <class Vector, int Words>
struct RunGroup {
  Vector vectors[Words];

  /// Word w of each run goes to vector w. With `Back`, they return to the order of memory.
  template <bool Back>
  HALOCELL_INLINE void deal() {
    HALOCELL_UNROLL
    for (int round = 1; round < Words; round *= 2) {
      const RunGroup before = *this;
      const Vector* old = before.vectors;
      HALOCELL_UNROLL
      for (i64 i = 0; i < Words / 2; ++i) {
        const Vector a = old[Back ? i : 2 * i];
        const Vector b = old[Back ? Words / 2 + i : 2 * i + 1];
        vectors[Back ? 2 * i : i] = half_of<Back, 0>(a, b);
        vectors[Back ? 2 * i + 1 : Words / 2 + i] = half_of<Back, 1>(a, b);
      }
    }
  }
};

}  // namespace halocell::kernel
