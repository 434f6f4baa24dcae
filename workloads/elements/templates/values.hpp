// Where a thread holds an element's values, and how they come from and go to the device's memory.
// A GPU's thread takes one element. A CPU's takes one in each lane of a vector.
#pragma once

#include "workloads/common/templates/team.hpp"
#include "workloads/elements/templates/tasks.hpp"

namespace halocell::kernel::fem {

inline constexpr int kInterleave = HALOCELL_INTERLEAVE;

/// Of an element's first value, in an array with so many for each. Its next is kInterleave further on.
HALOCELL_INLINE i64 place_of(i64 element, int width) {
  return (element & -kInterleave) * width + (element & (kInterleave - 1));
}

#ifdef __CUDACC_RTC__
using Real = double;
inline constexpr int kTeamElements = kTeamSize;
inline constexpr int kElementsAtOnce = kTeamSize;

HALOCELL_INLINE Real broadcast(double value) { return value; }
HALOCELL_INLINE Real fused(Real a, Real b, Real c) { return fma(a, b, c); }
HALOCELL_INLINE Real magnitude(Real value) { return fabs(value); }

HALOCELL_INLINE Real fetch(const double* array, i64 first, int width, int k) {
  return __ldg(array + place_of(first + member(), width) + k * kInterleave);
}
HALOCELL_INLINE void deposit(double* array, i64 first, int width, int k, Real value) {
  array[place_of(first + member(), width) + k * kInterleave] = value;
}
#else
inline constexpr int kElementsAtOnce = HALOCELL_VECTOR_BITS / 64;
inline constexpr int kTeamElements = kHostTeamElements;
using Real = double __attribute__((vector_size(8 * kElementsAtOnce)));
using RealBits = u64 __attribute__((vector_size(8 * kElementsAtOnce)));

HALOCELL_INLINE Real broadcast(double value) { return value - Real{}; }
HALOCELL_INLINE Real magnitude(Real value) { return (Real)((RealBits)value & (~0ULL >> 1)); }

/// a * b + c, rounded once, as on a GPU.
HALOCELL_INLINE Real fused(Real a, Real b, Real c) {
#if __has_builtin(__builtin_elementwise_fma)
  return __builtin_elementwise_fma(a, b, c);
#elif HALOCELL_VECTOR_BITS == 512
  return __builtin_ia32_vfmaddpd512_mask(a, b, c, 0xFF, 4);  // All lanes, and the current rounding.
#elif HALOCELL_VECTOR_BITS == 256
  return __builtin_ia32_vfmaddpd256(a, b, c);
#else
  return Real{__builtin_fma(a[0], b[0], c[0]), __builtin_fma(a[1], b[1], c[1])};
#endif
}

HALOCELL_INLINE Real fetch(const double* array, i64 first, int width, int k) {
  const double* from = array + place_of(first, width) + k * kInterleave;
  if (kInterleave > 1) return *reinterpret_cast<const Real*>(from);
  Real value{};
  HALOCELL_UNROLL
  for (int i = 0; i < kElementsAtOnce; ++i) value[i] = from[i * width];
  return value;
}
HALOCELL_INLINE void deposit(double* array, i64 first, int width, int k, Real value) {
  double* to = array + place_of(first, width) + k * kInterleave;
  if (kInterleave > 1) {
    *reinterpret_cast<Real*>(to) = value;
    return;
  }
  HALOCELL_UNROLL
  for (int i = 0; i < kElementsAtOnce; ++i) to[i * width] = value[i];
}
#endif

/// So many values of each element that the team has in hand, from element `first` on.
template <Array Name, int Size, bool IsShared = (HALOCELL_SHARED & Name) != 0>
struct Held {
  HALOCELL_INLINE Real& operator[](int k) { return values[k]; }

  HALOCELL_INLINE void load(const double* array, i64 first) {
    HALOCELL_UNROLL
    for (int k = 0; k < Size; ++k) values[k] = fetch(array, first, Size, k);
  }
  /// They become the values from `offset` on, of the `width` that an element has there.
  HALOCELL_INLINE void store(double* array, i64 first, int width, int offset) {
    HALOCELL_UNROLL
    for (int k = 0; k < Size; ++k) deposit(array, first, width, offset + k, values[k]);
  }

  Real values[Size];
};

#ifdef __CUDACC_RTC__
/// With storage by element, the team copies neighbouring values side by side, whichever member they belong to.
template <Array Name, int Size>
struct Held<Name, Size, true> {
  /// The odd pitch spreads an element's values over the banks. But for volatile, they would move back to registers.
  HALOCELL_INLINE static volatile Real& at(int owner, int k) {
    __shared__ Real values[Size][kTeamSize + 1];
    return values[k][owner];
  }
  HALOCELL_INLINE volatile Real& operator[](int k) { return at(member(), k); }

  HALOCELL_INLINE void load(const double* array, i64 first) {
    Real arriving[Size];
    HALOCELL_UNROLL
    for (int k = 0; k < Size; ++k)
      arriving[k] = kInterleave > 1 ? fetch(array, first, Size, k) : array[first * Size + k * kTeamSize + member()];
    HALOCELL_UNROLL
    for (int k = 0; k < Size; ++k) {
      const u32 place = k * kTeamSize + member();
      (kInterleave > 1 ? at(member(), k) : at(place / Size, place % Size)) = arriving[k];
    }
    if (kInterleave == 1) meet();
  }
  HALOCELL_INLINE void store(double* array, i64 first, int width, int offset) {
    if (kInterleave == 1) meet();
    HALOCELL_UNROLL
    for (int k = 0; k < Size; ++k) {
      const u32 place = k * kTeamSize + member();
      if (kInterleave > 1) deposit(array, first, width, offset + k, at(member(), k));
      const u32 gaps = place / Size * (width - Size);
      if (kInterleave == 1) array[first * width + offset + place + gaps] = at(place / Size, place % Size);
    }
    if (kInterleave == 1) meet();
  }
};
#endif

}  // namespace halocell::kernel::fem
