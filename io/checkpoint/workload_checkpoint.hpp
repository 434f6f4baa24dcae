// What every checkpoint of a workload that is no automaton says of itself, so that jobs can follow it and no output
// replaces it.
#pragma once

#include <filesystem>
#include <optional>

#include "base/box.hpp"
#include "io/hdf5.hpp"

namespace halocell::io {

struct WorkloadCheckpoint {
  /// The command that goes on from it.
  std::string workload;
  Index steps = 0;
};

/// These two need the library's lock, and throw hdf5::Error.
void mark_workload_checkpoint(const hdf5::Handle& file, const WorkloadCheckpoint& mark);
std::optional<WorkloadCheckpoint> workload_checkpoint_of(const hdf5::Handle& file);

/// Nothing for a file that is missing, damaged or of another kind.
std::optional<WorkloadCheckpoint> peek_workload_checkpoint(const std::filesystem::path& path);

}  // namespace halocell::io
