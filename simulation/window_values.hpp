// A field's values in a window of a running simulation, as a plain array on every rank.
#pragma once

#include "engine/engine.hpp"

namespace halocell::simulation {

inline constexpr Index kMaxWindowBytes = Index{1} << 30;

/// A rule of states has the one field "state". A bool passes as a uint8_t.
struct FieldWindow {
  std::string field;
  /// What the caller takes its values for.
  FieldType type;
  /// For an unbounded pattern, from the corner of its live cells' box.
  Box box;
};

/// These two are collective, with the same arguments on every rank. They throw InputError on all of them, and then
/// no cell has changed. Cells are in reading order, with the elements of an array side by side.
std::vector<std::byte> read_window(engine::Engine& engine, const FieldWindow& window);
void write_window(engine::Engine& engine, const FieldWindow& window, std::span<const std::byte> values);

/// Collective. The box is at most a band, and is counted as a window is.
Tile tile_on_every_rank(engine::Engine& engine, const Box& band);

}  // namespace halocell::simulation
