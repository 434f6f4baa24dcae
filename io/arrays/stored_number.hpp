// Numbers whose type and byte order only a file's header tells.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>

#include "compiler/ir/field.hpp"

namespace halocell::io {

/// IEEE 754's binary16.
struct Half {
  std::uint16_t bits;

  float operator+() const {
    const int exponent = bits >> 10 & 31;
    const auto fraction = static_cast<float>(bits & 1023);
    const float size = exponent == 31  ? (fraction == 0 ? INFINITY : NAN)
                       : exponent == 0 ? std::ldexp(fraction, -24)
                                       : std::ldexp(1024 + fraction, exponent - 25);
    return bits >> 15 != 0 ? -size : size;
  }
};

/// With + before it, any of these is a number to C++.
template <class Number>
Number number_at(const char* bytes, bool big_endian) {
  static_assert(std::endian::native == std::endian::little);
  std::array<char, sizeof(Number)> raw{};
  std::copy_n(bytes, raw.size(), raw.begin());
  if (big_endian) std::ranges::reverse(raw);
  return std::bit_cast<Number>(raw);
}

/// Calls `use` with a zero of the C++ type that holds a `type`.
auto with_number_type(const FieldType& type, const auto& use) {
  if (type.kind == FieldType::kReal && type.bytes == 2) return use(Half{});
  if (type.kind == FieldType::kReal) return type.bytes == 4 ? use(float{}) : use(double{});
  const bool is_signed = type.kind == FieldType::kSigned;
  if (type.bytes == 1) return is_signed ? use(std::int8_t{}) : use(std::uint8_t{});
  if (type.bytes == 2) return is_signed ? use(std::int16_t{}) : use(std::uint16_t{});
  if (type.bytes == 4) return is_signed ? use(std::int32_t{}) : use(std::uint32_t{});
  return is_signed ? use(std::int64_t{}) : use(std::uint64_t{});
}

}  // namespace halocell::io
