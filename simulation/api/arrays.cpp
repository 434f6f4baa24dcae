// Implements the public access to a simulation's cells.
#include "simulation/api/simulation_state.hpp"
#include "simulation/window_values.hpp"

namespace halocell::api {
namespace {

/// What lies beyond the grid stays beyond it, without overflowing.
Box box_of(const Window& window, const Point& size) {
  const auto bounded = [](Index value) { return std::clamp<Index>(value, -1, kLongestSide + 1); };
  Box box;
  for (int axis = 0; axis < kAxes; ++axis) {
    box.low[axis] = bounded(window.corner[axis]);
    box.high[axis] = window.size[axis] == 0 ? size[axis] : box.low[axis] + bounded(window.size[axis]);
  }
  return box;
}

}  // namespace

std::vector<std::byte> Simulation::read_bytes(const Window& window, const std::string& field, ValueType type) {
  return state_->guarded([&] {
    return simulation::read_window(
        state_->run->engine(),
        {field, {static_cast<FieldType::Kind>(type.kind), type.bytes}, box_of(window, state_->size())});
  });
}

void Simulation::write_bytes(const Window& window, const std::string& field, ValueType type,
                             std::span<const std::byte> bytes) {
  state_->guarded([&] {
    simulation::write_window(
        state_->run->engine(),
        {field, {static_cast<FieldType::Kind>(type.kind), type.bytes}, box_of(window, state_->size())}, bytes);
  });
}

}  // namespace halocell::api
