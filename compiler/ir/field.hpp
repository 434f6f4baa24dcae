// The named, typed values that a cell of a C++ rule is made of.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "compiler/ir/formulas.hpp"

namespace halocell {

inline constexpr std::size_t kMaxFields = 64;
inline constexpr int kMaxCellWords = 1024;
/// Either way from 0.
inline constexpr int kWidestRange = 1 << 30;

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
  /// Of a whole number that declares one.
  std::optional<ir::Range> range = {};

  int elements() const { return std::max(length, 1); }
  int words() const { return elements() * type.words(); }
  /// In a file, where each value has its own length.
  int bytes() const { return elements() * type.bytes; }
  /// What a whole number can be read as: its range and the 0 beyond a dead edge, or else all that its type holds.
  ir::Range stored_range() const;
  /// Of one element, in a finite rule.
  int planes() const { return ir::planes_of(stored_range()); }
  /// "float f[9]", or "uint8_t s from 0 to 3".
  std::string declaration() const;
  /// What a value beyond its range is told.
  std::string outside_range() const;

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

inline constexpr int kMaxFinitePlanes = 64;
/// The bit planes before this field's, or without one, all of them.
int planes_before(const Fields& fields, std::size_t field = kMaxFields);
/// Each is a bool or has a range, and they fit in kMaxFinitePlanes. Only such a rule can be made into gates.
bool is_finite(const Fields& fields);
/// Finite, with at least one range. Such a rule's checksum and checkpoints are of bit planes, and its random numbers
/// are drawn for whole words. Those of a rule with only plain bools are defined as for any other field.
bool is_ranged(const Fields& fields);
/// Finite, with one value from 0 to at most 255, which a pattern file can hold as a state.
bool is_one_state(const Fields& fields);

/// "float u, float f[9]".
std::string describe(const Fields& fields);

}  // namespace halocell
