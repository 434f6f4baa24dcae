// From the numbers that a file stores to the values that they stand for.
#pragma once

#include <cmath>
#include <span>

#include "base/box.hpp"
#include "compiler/ir/field.hpp"

namespace halocell::io {

struct ValueCoding {
  FieldType stored;
  bool big_endian = false;
  /// Stored numbers that mean no data, as do those beyond the next two.
  std::vector<long double> missing = {};

  /// Stores values that fit the type, `stride` bytes apart.
  void encode_values(std::span<const double> values, const FieldType& type, char* bytes, Index stride);
  double lowest = -HUGE_VAL;
  double highest = HUGE_VAL;
  double scale = 1;
  double offset = 0;

  FieldType value_type() const;
  /// The numbers lie `stride` bytes apart. Throws InputError for an integer that no double is equal to.
  void decode(const char* bytes, Index stride, std::span<double> values) const;
};

/// Stores values that fit the type, `stride` bytes apart.
void encode_values(std::span<const double> values, const FieldType& type, char* bytes, Index stride);

}  // namespace halocell::io
