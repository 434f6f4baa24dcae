// Compiled kernels kept on disk, private to the user, and safe when many ranks start at once.
#pragma once

#include <atomic>
#include <filesystem>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>

#include "device/jit/program.hpp"

namespace halocell {

class KernelCache {
 public:
  /// In $HALOCELL_CACHE, or halocell/ under $XDG_CACHE_HOME or ~/.cache.
  KernelCache();
  explicit KernelCache(const std::filesystem::path& folder);

  /// A copy that also keeps in memory what binaries() gives, for a caller that asks for the same again and again.
  KernelCache remembering() const;

  /// The program's binary, compiled only if no whole copy is stored.
  std::string binary(const Program& program, const Compiler& compiler) const;

  /// The same for several, which compile side by side.
  std::vector<std::string> binaries(const std::vector<Program>& programs, const DeviceDescription& device) const;

  /// Whether any compiler has left a binary of it.
  bool holds(const Program& program) const;

  const std::filesystem::path& folder() const { return folder_; }
  /// Why nothing will be kept, if so. Kernels are then compiled on every run.
  const std::optional<std::string>& problem() const { return problem_; }

  /// Programs that this cache or its copies had to compile, or to wait for.
  int misses() const { return *misses_; }

 private:
  struct Memory {
    std::mutex mutex;
    std::vector<std::pair<Program, std::string>> binaries;
  };

  std::string remembered(const Program& program, const DeviceDescription& device) const;

  std::shared_ptr<Memory> memory_;
  std::filesystem::path folder_;
  std::optional<std::string> problem_;
  std::shared_ptr<std::atomic<int>> misses_ = std::make_shared<std::atomic<int>>();
};

}  // namespace halocell
