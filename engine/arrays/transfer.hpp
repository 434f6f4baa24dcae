// Moves the values of a field or a layer between a block and a caller's array. What lies in the array's memory is read
// and written in place, and anything else passes a band at a time.
#pragma once

#include "engine/arrays/array_device.hpp"

namespace halocell::engine {

/// A field, a layer, or the states of a rule that has no fields.
struct StoredArray {
  Field field;
  /// Among the rule's fields, or its layers.
  std::size_t index = 0;
  bool is_layer = false;

  /// A bool is a byte of 0 or 1.
  kernel::NumberType type() const {
    return {field.type.kind == FieldType::kBool ? 'u' : static_cast<char>(field.type.kind), field.type.bytes};
  }
};

/// The cells of a block that an array has values for. A layer's z counts within a replica.
inline Box part_owned(const Problem& problem, const StoredArray& stored, Box owned) {
  if (stored.is_layer && problem.replicas) owned.low[kZ] = 0, owned.high[kZ] = problem.replica_depth();
  return owned;
}

/// `to` is of the stored type, and lies within part_owned().
void read_cells(const Plan& plan, Block& block, const StoredArray& stored, const BoxValues& to, ArrayDevice& device);
void read_layer(Block& block, const StoredArray& stored, const BoxValues& to, ArrayDevice& device);

/// `from` is of any type, and has been checked. The block takes what it owns, and of a layer its ghost cells too.
void write_cells(const Plan& plan, Block& block, const StoredArray& stored, const BoxValues& from, ArrayDevice& device);
void write_layer(const Problem& problem, Block& block, const StoredArray& stored, const BoxValues& from,
                 ArrayDevice& device);

}  // namespace halocell::engine
