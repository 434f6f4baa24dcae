// Implements a Simulation's own read() and write(), whose values are of the field's type and in reading order.
#include "simulation/api/array_views.hpp"
#include "simulation/api/simulation_state.hpp"
#include "simulation/window_values.hpp"

namespace halocell::api {
namespace {

engine::BoxValues checked_box(const halocell::Problem& problem, const engine::StoredArray& stored, Point size,
                              const Window& window) {
  constexpr Index kMaxWindowBytes = Index{1} << 30;
  // What lies beyond the grid stays beyond it, without overflowing.
  const auto bounded = [](Index value) { return std::clamp<Index>(value, -1, kLongestSide + 1); };
  if (stored.is_layer) size = problem.replica_size();
  Box box;
  for (int axis = 0; axis < kAxes; ++axis) {
    box.low[axis] = bounded(window.corner[axis]);
    box.high[axis] = window.size[axis] == 0 ? size[axis] : box.low[axis] + bounded(window.size[axis]);
  }
  if (box.empty() || !Box::of_size(size).contains(box))
    throw InputError("the window does not lie within the grid of {}", format_extents(size, problem.dimensions()));
  if (box.cells() > kMaxWindowBytes / stored.field.bytes())
    throw InputError("a window may hold at most {}", format_bytes(kMaxWindowBytes));
  return {.box = box, .elements = stored.field.elements()};
}

}  // namespace

std::vector<std::byte> Simulation::read_bytes(const Window& window, const std::string& field, ValueType type) {
  return state_->guarded([&] {
    engine::Engine& engine = state_->run->engine();
    const Point size = state_->size();
    const auto host = engine::ArrayDevice::host_beside(*engine.blocks().front());
    engine::StoredArray stored;
    engine::BoxValues values;
    state_->world().agree([&] {
      stored = simulation::stored_array(*engine.plan().problem().rule, field);
      check_own_type(stored.field, {type.kind, type.bytes});
      values = checked_box(engine.plan().problem(), stored, size, window);
    });
    std::vector<std::byte> bytes(values.dense_bytes(stored.type()));
    simulation::read_window(engine, {stored, {values.dense_at(bytes.data(), stored.type())}, host.get()});
    return bytes;
  });
}

void Simulation::write_bytes(const Window& window, const std::string& field, ValueType type,
                             std::span<const std::byte> bytes) {
  state_->guarded([&] {
    engine::Engine& engine = state_->run->engine();
    const Point size = state_->size();
    const auto host = engine::ArrayDevice::host_beside(*engine.blocks().front());
    engine::StoredArray stored;
    engine::BoxValues values;
    state_->world().agree([&] {
      check_may_write(state_->run->setup(), field);
      stored = simulation::stored_array(*engine.plan().problem().rule, field);
      check_own_type(stored.field, {type.kind, type.bytes});
      values = checked_box(engine.plan().problem(), stored, size, window);
      check_not_ended(state_->run->record(), stored, values.box);
      if (const Index wanted = values.dense_bytes(stored.type()); wanted != std::ssize(bytes))
        throw InputError("the window takes {} values, not {}", wanted / type.bytes, bytes.size() / type.bytes);
    });
    values = values.dense_at(const_cast<std::byte*>(bytes.data()), stored.type());
    simulation::write_window(engine, {stored, {values}, host.get()});
  });
}

}  // namespace halocell::api
