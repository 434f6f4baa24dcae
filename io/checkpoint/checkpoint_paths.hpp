// The names that a checkpoint goes by: while it is written, as the newest, and as the one before.
#pragma once

#include <filesystem>

#include "io/checkpoint/path_lock.hpp"

namespace halocell::io {

/// Where the checkpoint before the one at `path` is kept.
std::filesystem::path previous_checkpoint(const std::filesystem::path& path);

/// Puts this node's writes to a file on the disk, and drops them from its cache, so that reading tests the disk.
/// Throws InputError, which does not name the file.
void sync_and_forget(const std::filesystem::path& path);

/// The sole right to write a checkpoint to a path, for one process of a run.
class CheckpointPaths {
 public:
  /// Throws InputError if the path cannot be written, or is another run's. Removes what killed runs left aside.
  explicit CheckpointPaths(const std::filesystem::path& path);
  CheckpointPaths(const CheckpointPaths&) = delete;
  CheckpointPaths& operator=(const CheckpointPaths&) = delete;
  ~CheckpointPaths() { discard(); }

  bool is_locked() const { return lock_.is_enforced(); }

  /// Makes an empty file aside, under a name that no earlier run's ranks can still be writing to.
  std::filesystem::path begin();
  void discard();
  /// Gives that file the path. At no moment is there neither the old checkpoint nor the new.
  void commit(bool keep_previous);

 private:
  std::filesystem::path target_;
  PathLock lock_;
  std::filesystem::path aside_;
};

}  // namespace halocell::io
