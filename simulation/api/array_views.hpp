// Holds what a caller says of its memory against a simulation's arrays. All here throw InputError.
#pragma once

#include <halocell/arrays.hpp>

#include "plan/record.hpp"
#include "simulation/arrays/stored_arrays.hpp"
#include "simulation/setup/setup.hpp"

namespace halocell::api {

inline NumberType number_type(const FieldType& type) { return {type.kind, type.bytes}; }

/// A bool may also pass as a byte.
void check_own_type(const Field& field, const NumberType& given);
void check_may_write(const simulation::Setup& setup, const std::string& name);
/// A replica that has met a stop keeps its cells.
void check_not_ended(const halocell::Record& record, const engine::StoredArray& stored, const Box& box);
/// `whole` is the shape of the array of that name.
simulation::AxesWindow checked_window(const std::string& name, const std::vector<Index>& whole, const ArrayView& view,
                                      std::vector<Index> corner);

void read_table(const Rule& rule, const FieldProgram::Table& table, const ArrayView& to,
                const std::vector<Index>& corner);

}  // namespace halocell::api
