// The named, typed values that a cell of a C++ rule is made of.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace halocell {

inline constexpr std::size_t kMaxFields = 64;
inline constexpr int kMaxCellWords = 1024;

struct FieldType {
  /// As NumPy has them.
  enum Kind : char { kBool = 'b', kSigned = 'i', kUnsigned = 'u', kReal = 'f' };

  Kind kind = kReal;
  int bytes = 4;

  /// A narrower value takes a whole 32-bit word on a device.
  int words() const { return bytes == 8 ? 2 : 1; }
  /// "float", "uint8_t".
  std::string name() const;
  /// "f4", "u1".
  std::string code() const;

  friend bool operator==(const FieldType&, const FieldType&) = default;
};

std::vector<FieldType> field_types();
/// From a name(), or from another usual way to write it.
std::optional<FieldType> field_type_named(std::string_view name);

struct Field {
  std::string name;
  FieldType type;
  /// 0 unless it is an array.
  int length = 0;

  int elements() const { return std::max(length, 1); }
  int words() const { return elements() * type.words(); }
  /// In a file, where each value has its own length.
  int bytes() const { return elements() * type.bytes; }
  /// "float f[9]".
  std::string declaration() const;

  friend bool operator==(const Field&, const Field&) = default;
};

/// A cell's words are those of each field in turn.
using Fields = std::vector<Field>;

/// A bit for each of a rule's fields.
using FieldSet = std::uint64_t;

inline FieldSet all_of(const Fields& fields) {
  return fields.empty() ? 0 : ~FieldSet{0} >> (kMaxFields - fields.size());
}

/// The words before this field's, or without one, all of them.
int words_before(const Fields& fields, std::size_t field = kMaxFields);

int packed_cell_bytes(const Fields& fields);

/// "float u, float f[9]".
std::string describe(const Fields& fields);

}  // namespace halocell
