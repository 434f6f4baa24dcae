// A file that appears whole or not at all: written aside, synced, then renamed into place.
#pragma once

#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <optional>
#include <string_view>

namespace halocell {

/// Every failure is an InputError that names the path. Without commit(), the target stays as it was.
/// A target that is a device or a pipe cannot be replaced, and is written directly.
class AtomicFile {
 public:
  /// Without `permissions`, the file keeps those of the one that it replaces.
  explicit AtomicFile(std::filesystem::path path, std::optional<std::filesystem::perms> permissions = {});
  AtomicFile(const AtomicFile&) = delete;
  AtomicFile& operator=(const AtomicFile&) = delete;
  ~AtomicFile();

  void write(std::string_view bytes);
  void commit();

 private:
  [[noreturn]] void fail(int code) const;

  std::filesystem::path path_;    // As the user gave it.
  std::filesystem::path target_;  // With links followed.
  std::filesystem::path aside_;   // Empty when there is nothing to rename.
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_{nullptr, std::fclose};
};

void write_file(const std::filesystem::path& path, std::string_view bytes);

/// Throws now what writing at least `bytes` bytes to `path` would throw later. Leaves nothing behind.
void check_writable(const std::filesystem::path& path, std::uint64_t bytes = 0);

}  // namespace halocell
