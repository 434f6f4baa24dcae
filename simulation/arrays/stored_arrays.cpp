#include "simulation/arrays/stored_arrays.hpp"

#include <cfloat>
#include <numeric>

#include "base/text.hpp"

namespace halocell::simulation {

std::vector<engine::StoredArray> stored_arrays(const Rule& rule) {
  const FieldRule* fields = as_field_rule(rule);
  if (fields == nullptr) return {{{"state", {FieldType::kUnsigned, 1}, 0, ir::Range{0, rule.states() - 1}}}};
  std::vector<engine::StoredArray> all;
  for (const Field& field : fields->fields()) all.push_back({field, all.size()});
  for (const Field& layer : fields->program().layers)
    all.push_back({layer, all.size() - fields->fields().size(), true});
  return all;
}

engine::StoredArray stored_array(const Rule& rule, const std::string& name) {
  const std::vector<engine::StoredArray> all = stored_arrays(rule);
  Fields known;
  for (const engine::StoredArray& each : all) {
    if (each.field.name == name) return each;
    known.push_back(each.field);
  }
  if (name == "state" && fields_of(rule).size() == 1) return all.front();
  throw InputError("{} has no field {}{}, only: {}", rule.name(), all.back().is_layer ? "or layer " : "",
                   in_quotes(name), describe(known));
}

std::optional<ir::Range> allowed_range(const Rule& rule, const engine::StoredArray& stored) {
  const FieldRule* fields = as_field_rule(rule);
  const bool takes_states =
      fields != nullptr && !stored.is_layer && stored.index == 0 && stored.field.type.kind != FieldType::kReal;
  const std::optional<int> states = takes_states ? fields->program().states : std::nullopt;
  if (!states) return stored.field.range;
  const ir::Range range = stored.field.range.value_or(stored.field.stored_range());
  return ir::Range{std::max<ir::Int>(range.low, 0), std::min<ir::Int>(range.high, *states - 1)};
}

kernel::NumberLimits limits_of(const Rule& rule, const engine::StoredArray& stored) {
  const FieldType& type = stored.field.type;
  if (type.kind == FieldType::kReal) return {type.bytes == 4 ? FLT_MAX : DBL_MAX, 0, 0, false};
  const ir::Range range = allowed_range(rule, stored).value_or(stored.field.stored_range());
  return {0, static_cast<Index>(range.low), static_cast<Index>(std::min<ir::Int>(range.high, INT64_MAX)),
          range.high > INT64_MAX};
}

std::vector<Index> shape_of(const Problem& problem, const engine::StoredArray& stored, const Point& size) {
  std::vector<Index> shape = problem.along_axes(size, problem.replica_depth());
  if (stored.is_layer) shape.resize(problem.dimensions());
  std::ranges::reverse(shape);
  if (stored.field.length > 0) shape.push_back(stored.field.length);
  return shape;
}

std::vector<Index> index_of(const Problem& problem, const engine::StoredArray& stored, const Point& cell, int element) {
  std::vector<Index> index = shape_of(problem, stored, cell);
  if (problem.is_stacked()) index[stored.is_layer ? 0 : 1] = cell[kZ] % problem.replica_depth();
  if (stored.field.length > 0) index.back() = element;
  return index;
}

std::vector<engine::BoxValues> boxes_of(const Problem& problem, const engine::StoredArray& stored, AxesWindow window) {
  if (std::ranges::count(window.shape, 0) > 0) return {};
  struct Axis {
    Index first = 0;
    Index length = 1;
    Index stride = 0;
  };
  const auto take_last_if = [&](bool is_there) {
    if (!is_there) return Axis{};
    const Axis axis{window.corner.back(), window.shape.back(), window.strides.back()};
    for (std::vector<Index>* numbers : {&window.corner, &window.shape, &window.strides}) numbers->pop_back();
    return axis;
  };
  const Axis elements = take_last_if(stored.field.length > 0);
  const Axis x = take_last_if(true);
  const Axis y = take_last_if(problem.dimensions() > 1);
  Axis z = take_last_if(!window.shape.empty());
  Axis replicas = take_last_if(!window.shape.empty());
  z.first += replicas.first * problem.replica_depth();
  if (z.length == problem.replica_depth() && replicas.stride == z.stride * z.length)
    z.length *= std::exchange(replicas.length, 1);

  std::vector<engine::BoxValues> boxes;
  boxes.reserve(replicas.length);
  for (Index i = 0; i < replicas.length; ++i) {
    boxes.push_back({Box::of_size({x.length, y.length, z.length})
                         .shifted({x.first, y.first, z.first + i * problem.replica_depth()}),
                     {window.first + i * replicas.stride, window.type, {x.stride, y.stride, z.stride}, elements.stride},
                     static_cast<int>(elements.first),
                     static_cast<int>(elements.length)});
  }
  return boxes;
}

std::span<const FieldProgram::Table> tables_of(const Rule& rule) {
  return as_field_rule(rule) != nullptr ? as_field_rule(rule)->program().tables
                                        : std::span<const FieldProgram::Table>{};
}

const FieldProgram::Table* find_table(const Rule& rule, const std::string& name) {
  const auto found = std::ranges::find(tables_of(rule), name, &FieldProgram::Table::name);
  return found != tables_of(rule).end() ? &*found : nullptr;
}

std::vector<long double> values_of(const FieldProgram& program, const FieldProgram::Table& table) {
  std::vector<long double> values;
  bool are_plain = true;
  for (const std::string& item : split(program.text.substr(table.first, table.end - table.first), "={},")) {
    std::string word = trimmed(item);
    if (word.empty()) continue;
    word.erase(word.find_last_not_of("fFuUlL") + 1);
    const bool is_octal = word.starts_with('0') && word.size() > 1 && word.find_first_of(".eE") == std::string::npos;
    const std::optional<long double> value = parse_number<long double>(word);
    are_plain = are_plain && value && !is_octal;
    values.push_back(value.value_or(0));
  }
  if (!are_plain ||
      std::ssize(values) != std::reduce(table.shape.begin(), table.shape.end(), Index{1}, std::multiplies{}))
    throw InputError("the table {} can be read only if the rule or a file gives all of it as plain numbers",
                     table.name);
  return values;
}

}  // namespace halocell::simulation
