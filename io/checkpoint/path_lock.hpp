// Keeps a second process from writing to a path. The system lifts the lock when its holder dies.
#pragma once

#include <filesystem>

#include "base/descriptor.hpp"

namespace halocell::io {

/// The lock is on a file beside the path, which says who holds it.
class PathLock {
 public:
  /// Throws InputError if another process still holds it after `patience_seconds`. The default lets the ranks of
  /// a killed job die.
  explicit PathLock(const std::filesystem::path& path, double patience_seconds = 3);
  PathLock(const PathLock&) = delete;
  PathLock& operator=(const PathLock&) = delete;
  ~PathLock();

  /// False on a file system that has no locks.
  bool is_enforced() const { return enforced_; }

 private:
  bool try_lock(const std::filesystem::path& path);

  std::filesystem::path lock_path_;
  Descriptor file_;
  bool enforced_ = true;
};

}  // namespace halocell::io
