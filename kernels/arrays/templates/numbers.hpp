// Numbers whose type is known only at run time, in arrays with any strides.
#pragma once

#include "kernels/common/templates/portable.hpp"

namespace halocell::kernel {

struct NumberType {
  /// NumPy's b, i, u or f, or B for a bfloat16.
  char kind;
  int bytes;

  HALOCELL_INLINE bool is(const NumberType& other) const { return kind == other.kind && bytes == other.bytes; }
};

/// Some elements of each cell of a box. Strides are in bytes, and may be 0 or negative.
struct NumberArray {
  char* first;
  NumberType type;
  Triple strides;
  i64 element_stride;

  HALOCELL_INLINE char* row(i64 z, i64 y) const { return first + z * strides.z + y * strides.y; }
};

/// A GPU needs the place to be aligned.
template <class Number>
HALOCELL_INLINE Number number_from(const void* at) {
#ifdef __CUDACC_RTC__
  return *static_cast<const Number*>(at);
#else
  Number number;
  __builtin_memcpy(&number, at, sizeof number);
  return number;
#endif
}

template <class Number>
HALOCELL_INLINE void put_number(void* at, Number number) {
#ifdef __CUDACC_RTC__
  *static_cast<Number*>(at) = number;
#else
  __builtin_memcpy(at, &number, sizeof number);
#endif
}

HALOCELL_INLINE void put_low_bytes(void* at, int bytes, u64 bits) {
  if (bytes == 1) return put_number(at, static_cast<unsigned char>(bits));
  if (bytes == 2) return put_number(at, static_cast<unsigned short>(bits));
  bytes == 4 ? put_number(at, static_cast<u32>(bits)) : put_number(at, bits);
}

HALOCELL_INLINE float float_of_bits(u32 bits) {
#ifdef __CUDACC_RTC__
  return __uint_as_float(bits);
#else
  return number_from<float>(&bits);
#endif
}

/// The types that C++ lacks. With + before it, any number has its value.
struct AnyByteAsBool {
  unsigned char bits;
  HALOCELL_INLINE int operator+() const { return bits != 0 ? 1 : 0; }
};

struct BrainFloat {
  unsigned short bits;
  HALOCELL_INLINE float operator+() const { return float_of_bits(u32{bits} << 16); }
};

struct HalfFloat {
  unsigned short bits;
  HALOCELL_INLINE float operator+() const {
    const u32 size = bits & 0x7FFFU;
    const float value = size < 0x400 ? static_cast<float>(size) * 0x1p-24F
                                     : float_of_bits((size << 13) + (size >= 0x7C00 ? 0x70000000 : 0x38000000));
    return bits >> 15 != 0 ? -value : value;
  }
};

/// Gives `work.as<Number>(arguments...)`, for the Number of that type.
template <class Work, class... Arguments>
HALOCELL_INLINE auto with_number(const NumberType& type, const Work& work, const Arguments&... arguments) {
  if (type.kind == 'b') return work.template as<AnyByteAsBool>(arguments...);
  if (type.kind == 'B') return work.template as<BrainFloat>(arguments...);
  if (type.kind == 'f') {
    if (type.bytes == 2) return work.template as<HalfFloat>(arguments...);
    return type.bytes == 4 ? work.template as<float>(arguments...) : work.template as<double>(arguments...);
  }
  if (type.kind == 'i') {
    if (type.bytes == 1) return work.template as<signed char>(arguments...);
    if (type.bytes == 2) return work.template as<short>(arguments...);
    return type.bytes == 4 ? work.template as<int>(arguments...) : work.template as<i64>(arguments...);
  }
  if (type.bytes == 1) return work.template as<unsigned char>(arguments...);
  if (type.bytes == 2) return work.template as<unsigned short>(arguments...);
  return type.bytes == 4 ? work.template as<u32>(arguments...) : work.template as<u64>(arguments...);
}

/// The values that something may take: real numbers up to `largest` either way, or if that is 0, whole ones.
struct NumberLimits {
  double largest;
  i64 low;
  i64 high;
  /// It also takes those from 2^63 to 2^64 - 1.
  bool is_u64;

  HALOCELL_INLINE bool allow(i64 value) const { return largest != 0 || (value >= low && value <= high); }
  HALOCELL_INLINE bool allow(int value) const { return allow(i64{value}); }
  HALOCELL_INLINE bool allow(u32 value) const { return allow(i64{value}); }
  HALOCELL_INLINE bool allow(u64 value) const {
    return value >> 63 != 0 ? largest != 0 || is_u64 : allow(static_cast<i64>(value));
  }
  HALOCELL_INLINE bool allow(float value) const { return allow(double{value}); }
  HALOCELL_INLINE bool allow(double value) const {
    if (largest != 0) return value >= -largest && value <= largest;
    if (!(value >= -0x1p63 && value < 0x1p63)) return is_u64 && value > 0 && value < 0x1p64;
    const auto whole = static_cast<i64>(value);
    return static_cast<double>(whole) == value && allow(whole);
  }
};

/// The value is within the type's limits.
template <class Value>
HALOCELL_INLINE void put_converted(void* at, const NumberType& type, Value value) {
  if (type.kind != 'f')
    return put_low_bytes(at, type.bytes,
                         value > 0 ? static_cast<u64>(value) : static_cast<u64>(static_cast<i64>(value)));
  type.bytes == 4 ? put_number(at, static_cast<float>(value)) : put_number(at, static_cast<double>(value));
}

}  // namespace halocell::kernel
