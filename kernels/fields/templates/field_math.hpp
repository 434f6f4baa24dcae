// The types and functions that a C++ rule can count on, alike on GPUs and CPUs.
#pragma once

#include "kernels/common/templates/portable.hpp"

#ifdef __CUDACC_RTC__
using int8_t = signed char;
using int16_t = short;
using int32_t = int;
using int64_t = long;
using uint8_t = unsigned char;
using uint16_t = unsigned short;
using uint32_t = unsigned;
using uint64_t = unsigned long;
#define M_PI 3.14159265358979323846
#define UNROLL _Pragma("unroll")

// As in <cmath>, whole numbers and arguments of two types count as doubles.
// clang-format off
#define OF_ONE(name) template <class A> double name(A a) { return name(static_cast<double>(a)); }
#define OF_TWO(name) template <class A, class B> double name(A a, B b) { return name(static_cast<double>(a), static_cast<double>(b)); }
OF_ONE(fabs) OF_ONE(sqrt) OF_ONE(cbrt) OF_ONE(exp) OF_ONE(exp2) OF_ONE(expm1) OF_ONE(log) OF_ONE(log2)
OF_ONE(log10) OF_ONE(log1p) OF_ONE(erf) OF_ONE(floor) OF_ONE(ceil) OF_ONE(round) OF_ONE(trunc) OF_ONE(sin)
OF_ONE(cos) OF_ONE(tan) OF_ONE(asin) OF_ONE(acos) OF_ONE(atan) OF_ONE(sinh) OF_ONE(cosh) OF_ONE(tanh)
OF_TWO(hypot) OF_TWO(pow) OF_TWO(fmod) OF_TWO(fmin) OF_TWO(fmax) OF_TWO(copysign) OF_TWO(atan2)
// clang-format on
#undef OF_ONE
#undef OF_TWO

                namespace std {
  using ::abs, ::fabs, ::sqrt, ::cbrt, ::hypot, ::exp, ::exp2, ::expm1, ::log, ::log2, ::log10, ::log1p, ::pow, ::erf;
  using ::floor, ::ceil, ::round, ::trunc, ::fmod, ::fmin, ::fmax, ::fma, ::copysign, ::isnan, ::isfinite;
  using ::int8_t, ::int16_t, ::int32_t, ::int64_t, ::uint8_t, ::uint16_t, ::uint32_t, ::uint64_t;
  using ::sin, ::cos, ::tan, ::asin, ::acos, ::atan, ::atan2, ::sinh, ::cosh, ::tanh;

  template <class Value>
  constexpr void swap(Value & a, Value & b) {
    const Value held = a;
    a = b;
    b = held;
  }
  template <class Value, int Length>
  constexpr void swap(Value(&a)[Length], Value(&b)[Length]) {
    for (int i = 0; i < Length; ++i) swap(a[i], b[i]);
  }
}  // namespace std
#else
#include <math.h>
#include <stdint.h>

#include <cstdint>
#include <initializer_list>
#include <utility>
#define UNROLL _Pragma("GCC unroll 64")
#endif

namespace halocell::kernel {

template <class To, class From>
HALOCELL_INLINE To same_bits(From from) {
  To to;
#ifdef __CUDACC_RTC__
  memcpy(&to, &from, sizeof to);
#else
  __builtin_memcpy(&to, &from, sizeof to);
#endif
  return to;
}

}  // namespace halocell::kernel

namespace halocell {

/// For sum_over(). These stand outside a rule's namespace, so that its own names hide them.
struct Neighbourhood {
  enum Kind { kBox, kDiamond, kDisc };
  Kind kind;
  double radius;

  constexpr bool has(int dx, int dy, int dz) const {
    if (kind == kDisc) return dx * dx + dy * dy + dz * dz <= radius * radius;
    return kind == kBox || (dx < 0 ? -dx : dx) + (dy < 0 ? -dy : dy) + (dz < 0 ? -dz : dz) <= radius;
  }
};
constexpr Neighbourhood box(double radius) { return {Neighbourhood::kBox, radius}; }
constexpr Neighbourhood diamond(double radius) { return {Neighbourhood::kDiamond, radius}; }
constexpr Neighbourhood disc(double radius) { return {Neighbourhood::kDisc, radius}; }

/// e^x = 2^n e^r, with a series for the small r. Plain arithmetic gives the same bits everywhere, and suits a CPU's
/// vectors. What would be denormal is 0.
template <class Real, class Bits>
HALOCELL_INLINE Real exp_by_series(Real x) {
  constexpr bool kIsFloat = sizeof(Real) == 4;
  // Adding it leaves the nearest whole number in the lowest bits.
  constexpr Real kRounder = kIsFloat ? 0x1.8p23 : 0x1.8p52;
  const Real rounded = x * Real(1.4426950408889634) + kRounder;
  const Real twos = rounded - kRounder;
  const Real rest = x - twos * Real(kIsFloat ? 0x1.62e4p-1 : 0x1.62e42feep-1) -
                    twos * Real(kIsFloat ? 0x1.7f7d1cp-20 : 0x1.a39ef35793c76p-33);
  double factorial = kIsFloat ? 5040 : 6227020800;
  auto series = Real(1 / factorial);
  HALOCELL_UNROLL
  for (int term = kIsFloat ? 7 : 13; term > 0; --term) series = series * rest + Real(1 / (factorial /= term));
  const Bits bits = kernel::same_bits<Bits>(series) + (kernel::same_bits<Bits>(rounded) << (kIsFloat ? 23 : 52));
  const Real large = x * Real(kernel::same_bits<float>(0x7F800000U));
  const Real scaled = x <= Real(kIsFloat ? 88.72 : 709.78) ? kernel::same_bits<Real>(bits) : large;
  return x < Real(kIsFloat ? -87 : -708) ? 0 : scaled;
}

HALOCELL_INLINE float portable_exp(float x) { return exp_by_series<float, kernel::u32>(x); }
template <class Number>
HALOCELL_INLINE double portable_exp(Number x) {
  return exp_by_series<double, kernel::u64>(static_cast<double>(x));
}

}  // namespace halocell

namespace halocell::rule {

template <class A, class B>
constexpr auto min(A a, B b) {
  return b < a ? b : a;
}

template <class A, class B>
constexpr auto max(A a, B b) {
  return a < b ? b : a;
}

template <class Value, int Length>
constexpr Value min(const Value (&values)[Length]) {
  Value least = values[0];
  for (const Value& value : values) least = value < least ? value : least;
  return least;
}

template <class Value, int Length>
constexpr Value max(const Value (&values)[Length]) {
  Value greatest = values[0];
  for (const Value& value : values) greatest = greatest < value ? value : greatest;
  return greatest;
}

template <class Value, class Low, class High>
constexpr auto clamp(Value value, Low low, High high) {
  return min(max(value, low), high);
}

/// Of a number that is not 0.
HALOCELL_INLINE int lowest_bit(uint64_t bits) {
#ifdef __CUDACC_RTC__
  return __ffsll(static_cast<long long>(bits)) - 1;
#else
  return __builtin_ctzll(bits);
#endif
}

/// sin(2 pi turns) in plain arithmetic, which gives the same bits everywhere. The libraries' sines differ in their
/// last.
inline double sin_turns(double turns) {
  const double near_zero = turns - floor(turns + 0.25);
  const double angle = 2 * M_PI * (near_zero > 0.25 ? 0.5 - near_zero : near_zero);
  double series = 1;
  for (int power = 21; power > 1; power -= 2) series = 1 - series * angle * angle / (power * (power - 1));
  return angle * series;
}

inline double cos_turns(double turns) { return sin_turns(turns + 0.25); }

// A rule's `std::` finds this one, which spares each compilation the whole of <algorithm>.
namespace std {
using namespace ::std;
using rule::clamp, rule::max, rule::min;
}  // namespace std

}  // namespace halocell::rule
