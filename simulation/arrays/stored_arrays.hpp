// What a rule keeps for each cell, as arrays with NumPy's order of axes.
#pragma once

#include "engine/arrays/transfer.hpp"

namespace halocell::simulation {

/// Its fields or its states, and then its layers.
std::vector<engine::StoredArray> stored_arrays(const Rule& rule);
/// "state" also names an only field. Throws InputError.
engine::StoredArray stored_array(const Rule& rule, const std::string& name);

/// The least and the greatest value, unless it takes all that its type holds.
std::optional<ir::Range> allowed_range(const Rule& rule, const engine::StoredArray& stored);
kernel::NumberLimits limits_of(const Rule& rule, const engine::StoredArray& stored);

/// The length of each axis, on a grid of this size.
std::vector<Index> shape_of(const Problem& problem, const engine::StoredArray& stored, const Point& size);
/// The index along each axis.
std::vector<Index> index_of(const Problem& problem, const engine::StoredArray& stored, const Point& cell, int element);

/// A window in the caller's memory, along those axes.
struct AxesWindow {
  char* first = nullptr;
  kernel::NumberType type{};
  std::vector<Index> corner;
  std::vector<Index> shape;
  std::vector<Index> strides;
};

/// It takes several boxes only to cross replicas in three dimensions, and none if it is empty.
std::vector<engine::BoxValues> boxes_of(const Problem& problem, const engine::StoredArray& stored, AxesWindow window);

std::span<const FieldProgram::Table> tables_of(const Rule& rule);
/// Null if it has none of that name.
const FieldProgram::Table* find_table(const Rule& rule, const std::string& name);
/// In reading order. Throws InputError unless the rule's text has them as plain numbers.
std::vector<long double> values_of(const FieldProgram& program, const FieldProgram::Table& table);

}  // namespace halocell::simulation
