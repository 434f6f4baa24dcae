// How far a run has come, by its checkpoint.
#pragma once

#include <filesystem>
#include <optional>

#include "plan/box.hpp"

namespace halocell {

struct CheckpointSummary {
  /// Of the whole run, which ends at start_generation + steps.
  Index start_generation = 0;
  Index generation = 0;
  Index steps = 0;
  /// Those that wrote a checkpoint, and their time in stepping up to this generation.
  Index attempts = 0;
  double step_seconds = 0;
  /// What it took to write and verify this one.
  double checkpoint_seconds = 0;
};

/// Reads only the header of the checkpoint at `path`, or failing that of the one before. Nothing if neither can be
/// read. It is safe while a run is writing, and needs no MPI.
std::optional<CheckpointSummary> peek_checkpoint(const std::filesystem::path& path);

}  // namespace halocell
