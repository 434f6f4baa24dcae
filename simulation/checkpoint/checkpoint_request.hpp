// When a run writes checkpoints, and when it must stop.
#pragma once

#include <filesystem>
#include <optional>

namespace halocell {

/// A checkpoint is written at the end, at a stop, and as often as asked.
struct CheckpointRequest {
  std::filesystem::path path;
  /// Of running, from the end of one to the start of the next.
  std::optional<double> every_seconds;
  /// Go on from the checkpoint if there is one. Without this, one that is there is refused.
  bool resume = false;

  /// The run stops in time for each: counted from the program's start, and as Unix time.
  std::optional<double> wall_seconds;
  std::optional<double> end_unix_seconds;
};

}  // namespace halocell
