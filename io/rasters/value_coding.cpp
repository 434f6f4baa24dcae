#include "io/rasters/value_coding.hpp"

#include <cstring>
#include <limits>

#include "base/error.hpp"
#include "io/arrays/stored_number.hpp"

namespace halocell::io {
namespace {

/// A float's mark is often written with too few digits, or too many: the nearest float is meant.
template <class Value>
std::vector<Value> marks_as(const std::vector<long double>& marks) {
  constexpr long double kLowest = std::numeric_limits<Value>::lowest();
  constexpr long double kHighest = std::numeric_limits<Value>::max();
  std::vector<Value> held;
  for (const long double mark : marks) {
    if constexpr (std::is_floating_point_v<Value>) {
      if (std::isinf(mark) || std::abs(mark) <= kHighest) held.push_back(static_cast<Value>(mark));
      if (std::abs(std::abs(mark) / kHighest - 1) < 1e-5)
        held.push_back(static_cast<Value>(mark < 0 ? kLowest : kHighest));
    } else if (mark >= kLowest && mark <= kHighest && mark == std::floor(mark)) {
      held.push_back(static_cast<Value>(mark));
    }
  }
  return held;
}

}  // namespace

FieldType ValueCoding::value_type() const {
  if (scale != 1 || offset != 0) return {FieldType::kReal, 8};
  return stored.kind == FieldType::kReal ? FieldType{FieldType::kReal, std::max(stored.bytes, 4)} : stored;
}

void ValueCoding::decode(const char* bytes, Index stride, std::span<double> values) const {
  const bool is_scaled = scale != 1 || offset != 0;
  with_number_type(stored, [&]<class Number>(Number zero) {
    using Value = decltype(+zero);
    const std::vector<Value> marks = marks_as<Value>(missing);
    for (Index i = 0; i < std::ssize(values); ++i) {
      const Value number = +number_at<Number>(bytes + i * stride, big_endian);
      const auto value = static_cast<double>(number);
      if (value < lowest || value > highest || std::ranges::find(marks, number) != marks.end()) {
        values[i] = std::numeric_limits<double>::quiet_NaN();
        continue;
      }
      if constexpr (std::is_integral_v<Value> && sizeof(Value) == 8) {
        if (static_cast<long double>(number) != value)
          throw InputError("it holds {}, which has more than the 53 binary digits of a raster's values", number);
      }
      const volatile double product = value * scale;  // Rounded on every machine, and never fused with the sum.
      values[i] = is_scaled ? product + offset : value;
    }
  });
}

void encode_values(std::span<const double> values, const FieldType& type, char* bytes, Index stride) {
  with_number_type(type, [&]<class Number>(Number) {
    if constexpr (std::is_arithmetic_v<Number>) {
      for (Index i = 0; i < std::ssize(values); ++i) {
        const auto number = static_cast<Number>(values[i]);
        std::memcpy(bytes + i * stride, &number, sizeof(number));
      }
    }
  });
}

}  // namespace halocell::io
