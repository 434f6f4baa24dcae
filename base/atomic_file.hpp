// A file that appears whole or not at all: written aside, synced, then renamed into place.
#pragma once

#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

namespace halocell {

/// Every failure is an InputError that names the path. Without commit(), the target stays as it was.
/// Where the file system allows, it has no name until then, so that a killed process leaves nothing behind.
/// It never replaces an HDF5 file, which may be a run's only checkpoint.
/// A target that is a device or a pipe cannot be replaced, and is written directly.
class AtomicFile {
 public:
  /// Without `permissions`, the file keeps those of the one that it replaces.
  explicit AtomicFile(std::filesystem::path path, std::optional<std::filesystem::perms> permissions = {});
  AtomicFile(const AtomicFile&) = delete;
  AtomicFile& operator=(const AtomicFile&) = delete;
  ~AtomicFile();

  void write(std::string_view bytes);
  /// In place of write(), for a library that seeks and reads back. Unless it is a device or a pipe, it can do both.
  int descriptor() const { return ::fileno(file_.get()); }
  void commit();

 private:
  void open_aside();
  [[noreturn]] void fail(int code) const;

  std::filesystem::path path_;    // As the user gave it.
  std::filesystem::path target_;  // With links followed. Empty for a device or a pipe.
  std::filesystem::path aside_;   // Empty while the file has no name of its own.
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_{nullptr, std::fclose};
};

/// Also follows a link to a file that is not there yet, where weakly_canonical() stops. The links must not loop.
std::filesystem::path followed(const std::filesystem::path& path);

/// A new hidden name beside `target`, and those that have been given out for it and are still there.
std::filesystem::path aside_name(const std::filesystem::path& target);
std::vector<std::filesystem::path> asides_of(const std::filesystem::path& target);

/// The names that a file is set aside under: FILE.old for 1, then FILE.old2 and so on. They lie beside the
/// file itself, and not beside a link to it.
std::filesystem::path old_name(const std::filesystem::path& path, int number);

/// With kStays a file keeps its first name too, if the file system has hard links. That is for a writer that replaces
/// it whole, and may fail.
enum class FirstName { kGoes, kStays };
/// Gives a file the first of those names that is free, and returns it. A link to the file stays. Throws InputError.
std::filesystem::path set_aside(const std::filesystem::path& path, FirstName first_name = FirstName::kGoes);

void write_file(const std::filesystem::path& path, std::string_view bytes);

/// Throws now what writing at least `bytes` bytes to `path` would throw later. Leaves nothing behind.
void check_writable(const std::filesystem::path& path, std::uint64_t bytes = 0);
/// The same for a writer of HDF5, which must see to it that it replaces no checkpoint.
void check_writable_as_hdf5(const std::filesystem::path& path, std::uint64_t bytes = 0);

/// Throws InputError if writing `output` would replace one of `used`, under any name or link. They need not be there
/// yet.
void check_spares(const std::filesystem::path& output, const std::vector<std::filesystem::path>& used);

/// On the disk of a file, which need not be there yet. Infinite if the file system does not say.
double free_bytes_at(const std::filesystem::path& path);

}  // namespace halocell
