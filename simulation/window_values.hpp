// The values in a window of a running simulation, to and from the caller's memory.
#pragma once

#include "engine/arrays/transfer.hpp"
#include "engine/engine.hpp"

namespace halocell::simulation {

struct WindowValues {
  engine::StoredArray stored;
  /// They lie within the grid. For an unbounded pattern, they count from the corner of its live cells' box.
  std::vector<engine::BoxValues> boxes;
  engine::ArrayDevice* device = nullptr;
};

/// These two are collective, with the same boxes on every rank. A read takes the stored type. A write takes any, and
/// throws InputError on all ranks for a value that does not fit. No cell has changed then.
void read_window(engine::Engine& engine, const WindowValues& window);
void write_window(engine::Engine& engine, const WindowValues& window);

/// The same for what this rank's blocks hold of the window, with no other rank unless the pattern is unbounded.
void read_own_window(engine::Engine& engine, const WindowValues& window);
void write_own_window(engine::Engine& engine, const WindowValues& window);

/// Collective. The box is at most a band, and is counted as a window is.
Tile tile_on_every_rank(engine::Engine& engine, const Box& band);

}  // namespace halocell::simulation
