#include "simulation/api/array_views.hpp"

#include <fmt/ranges.h>

#include "plan/field_tile.hpp"

namespace halocell::api {
namespace {

std::string type_text(const NumberType& type) {
  const FieldType known{static_cast<FieldType::Kind>(type.kind), type.bytes};
  return std::ranges::count(field_types(), known) > 0 ? known.name() : fmt::format("{}{}", type.kind, type.bytes);
}

void check_memory_of(const ArrayView& view) {
  const auto [kind, bytes] = view.type;
  const bool is_half = bytes == 2 && (kind == 'f' || kind == 'B');
  if (!is_half && std::ranges::count(field_types(), FieldType{static_cast<FieldType::Kind>(kind), bytes}) == 0)
    throw InputError("an array's values must be bools, integers or real numbers, not {}", type_text(view.type));
  if (view.data == nullptr && std::ranges::count(view.shape, 0) == 0) throw InputError("the array's data is null");
  const auto is_aligned = [&](Index offset) { return offset % view.type.bytes == 0; };
  if (view.gpu &&
      !(is_aligned(reinterpret_cast<std::intptr_t>(view.data)) && std::ranges::all_of(view.strides, is_aligned)))
    throw InputError("the values of an array on a GPU must be aligned");
}

}  // namespace

void check_own_type(const Field& field, const NumberType& given) {
  const NumberType own = number_type(field.type);
  if (given != own && (own.kind != 'b' || given != NumberType{}))
    throw InputError("the values of {} pass as {}, not as {}", field.name, type_text(own), type_text(given));
}

simulation::AxesWindow checked_window(const std::string& name, const std::vector<Index>& whole, const ArrayView& view,
                                      std::vector<Index> corner) {
  if (corner.empty()) corner.resize(whole.size());
  bool is_within = corner.size() == whole.size() && view.shape.size() == whole.size();
  for (std::size_t i = 0; is_within && i < whole.size(); ++i)
    is_within = corner[i] >= 0 && view.shape[i] >= 0 && view.shape[i] <= whole[i] - corner[i];
  if (!is_within) {
    throw InputError("a window of shape ({}) from [{}] on does not lie within {}, whose shape is ({})",
                     fmt::join(view.shape, ", "), fmt::join(corner, ", "), name, fmt::join(whole, ", "));
  }
  check_memory_of(view);
  std::vector<Index> strides = view.strides;
  if (strides.empty()) {
    strides.assign(whole.size(), view.type.bytes);
    for (std::size_t i = whole.size() - 1; i > 0; --i) strides[i - 1] = strides[i] * view.shape[i];
  }
  if (strides.size() != whole.size()) throw InputError("an array needs a stride for each of its axes, or none");
  return {static_cast<char*>(view.data), {view.type.kind, view.type.bytes}, corner, view.shape, strides};
}

void check_may_write(const simulation::Setup& setup, const std::string& name) {
  if (simulation::find_table(*setup.problem.rule, name) != nullptr)
    throw InputError("the table {} is compiled into the rule, and is given when the simulation is made", name);
  const engine::StoredArray stored = simulation::stored_array(*setup.problem.rule, name);
  for (const simulation::LayerFile& file : setup.layers) {
    if (stored.is_layer && file.layer == stored.index && file.frames > 1)
      throw InputError("the layer {} takes one frame after another, which would replace what is written", name);
  }
}

void check_not_ended(const halocell::Record& record, const engine::StoredArray& stored, const Box& box) {
  const halocell::Problem& problem = record.problem;
  if (stored.is_layer || !problem.replicas) return;
  for (Index z = problem.replica_at(box.low[kZ]); z <= problem.replica_at(box.high[kZ] - 1); ++z) {
    if (const std::optional<Ending>& ending = record.endings[z])
      throw InputError("replica {} ended at generation {}, and keeps its cells", z, ending->generation);
  }
}

void read_table(const Rule& rule, const FieldProgram::Table& table, const ArrayView& to,
                const std::vector<Index>& corner) {
  check_own_type({table.name, table.type}, to.type);
  if (to.gpu) throw InputError("a table can be read only into the host's memory");
  const simulation::AxesWindow window = checked_window(table.name, table.shape, to, corner);
  const std::vector<long double> values = simulation::values_of(as_field_rule(rule)->program(), table);
  for (Index i = 0; i < std::ssize(values); ++i) {
    Index offset = 0;
    bool is_within = true;
    for (Index axis = std::ssize(table.shape) - 1, rest = i; axis >= 0 && is_within; rest /= table.shape[axis--]) {
      const Index place = rest % table.shape[axis] - window.corner[axis];
      is_within = place >= 0 && place < window.shape[axis];
      offset += place * window.strides[axis];
    }
    const std::optional<std::uint64_t> bits = stored_bits(table.type, values[i]);
    if (!bits) throw InputError("the table {} has {}, which is no {}", table.name, values[i], table.type.name());
    if (is_within) kernel::put_low_bytes(window.first + offset, table.type.bytes, *bits);
  }
}

}  // namespace halocell::api
