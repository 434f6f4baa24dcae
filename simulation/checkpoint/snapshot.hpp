// What an .h5 file says of its run, and the reading of its cells. A call that is given a world is collective.
#pragma once

#include "engine/engine.hpp"
#include "io/checkpoint/checkpoint_file.hpp"
#include "simulation/setup/setup.hpp"

namespace halocell::simulation {

/// The first rank reads the input file through, unless that is a checkpoint.
io::RunIdentity identity_of(const Setup& setup, const comm::World& world);

/// Its `input`, for a pattern that lies at `place`.
std::string input_at(const std::string& input, const Point& place, int dimensions);
/// What a record says, for a run that has reached record.generation.
io::CheckpointHeader header_of(const io::RunIdentity& run, const Record& record);

/// Null if the input is anything else.
const io::CheckpointReader* input_checkpoint(const Setup& setup);
/// Whether the input is a checkpoint whose cells are the run's as they stand.
bool starts_as_checkpoint(const Setup& setup);

/// Throws InputError, which says that the file is damaged, if they differ.
void check_checksum(const io::CheckpointReader& file, std::uint64_t found, std::uint64_t wanted);

/// Replaces every cell with the file's, whose grid must be the same or lie at `plane`. Throws InputError if it is
/// damaged, as the next two do.
void load_snapshot(const io::CheckpointReader& file, const std::optional<Plane>& plane, engine::Engine& engine);
void check_snapshot(const io::CheckpointReader& file, const comm::World& world);
/// Reads only the parts that the window meets.
void check_snapshot_window(const io::CheckpointReader& file, const Box& window);

}  // namespace halocell::simulation
