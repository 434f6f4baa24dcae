// Between the words of a tile of fields and plain arrays of their values.
#pragma once

#include "compiler/ir/field_rule.hpp"
#include "plan/tile.hpp"

namespace halocell {

/// Where the values of one element of a field lie in an array: the first cell's at `bytes`, and each next one
/// `stride` further on, in reading order over the tile's box.
template <class Byte>
struct Strided {
  Byte* bytes;
  Index stride;
};

/// `plane` holds the element's first word.
void read_values(const Tile& tile, int plane, const FieldType& type, const Strided<std::byte>& to);
void write_values(Tile& tile, int plane, const FieldType& type, const Strided<const std::byte>& from);

/// The same for a whole field, with the elements of an array side by side. The tile may be one of bit planes, and then
/// a write throws InputError for a value beyond the field's range.
void read_field(const Tile& tile, const Fields& fields, std::size_t field, const Strided<std::byte>& to);
void write_field(Tile& tile, const Fields& fields, std::size_t field, const Strided<const std::byte>& from);

/// The bits that a device keeps for a value of the type, or nothing if it has no such value.
std::optional<std::uint64_t> stored_bits(const FieldType& type, long double value);
void set_value(Tile& tile, int plane, const FieldType& type, const Point& cell, std::uint64_t bits);

/// The states of a tile of bits, each as a whole word.
Tile states_as_words(const Tile& bits);

/// A finite rule's tile of whole words as one of bit planes, or the other way round. Only the fields of `given` are
/// taken.
Tile in_other_format(const Tile& tile, const Fields& fields, FieldSet given = ~FieldSet{0});
/// With so many of its planes from `first` on, and zeros for any that it lacks.
Tile planes_from(const Tile& bits, int first, int planes);

/// Throw InputError for a value that is not finite or is beyond its range, and for a state that means nothing to the
/// rule. The first takes a tile of all its fields, and the second one of states.
void check_fields(const Tile& tile, const FieldRule& rule, FieldSet given = ~FieldSet{0});
void check_states(const Tile& tile, const FieldRule& rule);

}  // namespace halocell
