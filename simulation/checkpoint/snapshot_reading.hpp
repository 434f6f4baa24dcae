// Reads an .h5 file's cells, and finds any damage to them. A call that is given a world or a simulation is collective.
#pragma once

#include "engine/engine.hpp"
#include "io/checkpoint/checkpoint_file.hpp"
#include "simulation/setup/setup.hpp"

namespace halocell::simulation {

/// Null if the input is anything else.
const io::CheckpointReader* input_checkpoint(const Setup& setup);
/// Whether the input is a checkpoint whose cells are the run's as they stand.
bool starts_as_checkpoint(const Setup& setup);

/// Replaces every cell with the file's, whose grid must be the same or lie at `plane`. Throws InputError if it is
/// damaged, as the next two do.
void load_snapshot(const io::CheckpointReader& file, const std::optional<Plane>& plane, engine::Engine& engine);
void check_snapshot(const io::CheckpointReader& file, const comm::World& world);
/// Reads only the parts that the window meets.
void check_snapshot_window(const io::CheckpointReader& file, const Box& window);

}  // namespace halocell::simulation
