#include "base/atomic_file.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <limits>
#include <random>

#include "base/descriptor.hpp"
#include "base/digest.hpp"
#include "base/error.hpp"
#include "base/file_kind.hpp"
#include "base/text.hpp"

namespace halocell {

namespace fs = std::filesystem;

namespace {

std::string aside_prefix(const fs::path& target) {
  return fmt::format(".halocell-{:.12}-", digest(target.filename().string()));
}

std::string link_to(int descriptor) { return fmt::format("/proc/self/fd/{}", descriptor); }

/// A writer holds a lock on its file. Some file systems keep locks within a node, so a fresh file is spared too.
void remove_abandoned_asides(const fs::path& target) {
  constexpr std::chrono::minutes kFresh{1};
  for (const fs::path& aside : asides_of(target)) {
    std::error_code gone;
    const fs::file_time_type written = fs::last_write_time(aside, gone);
    if (gone || written + kFresh > fs::file_time_type::clock::now()) continue;
    const Descriptor file(::open(aside.c_str(), O_WRONLY | O_CLOEXEC | O_NONBLOCK));
    if (file && ::flock(file.get(), LOCK_EX | LOCK_NB) == 0) ::unlink(aside.c_str());
  }
}

void spare_hdf5(const fs::path& path) {
  if (!first_bytes(path).starts_with(kHdf5Magic)) return;
  throw InputError("{} is an HDF5 file, such as a checkpoint, and would be lost: give this output another name",
                   path.string());
}

}  // namespace

fs::path followed(const fs::path& path) {
  std::error_code not_a_link;
  const fs::path target = fs::read_symlink(path, not_a_link);
  return not_a_link ? path : followed(path.parent_path() / target);
}

fs::path aside_name(const fs::path& target) {
  std::random_device random;
  return target.parent_path() / fmt::format("{}{:08x}{:08x}.partial", aside_prefix(target), random(), random());
}

std::vector<fs::path> asides_of(const fs::path& target) {
  const std::string prefix = aside_prefix(target);
  std::vector<fs::path> found;
  std::error_code error;
  for (fs::directory_iterator entry(target.parent_path(), error), end; !error && entry != end; entry.increment(error)) {
    if (entry->path().filename().string().starts_with(prefix)) found.push_back(*entry);
  }
  return found;
}

AtomicFile::AtomicFile(fs::path path, std::optional<fs::perms> permissions) : path_(std::move(path)) {
  std::error_code error;
  const fs::file_status existing = fs::status(path_, error);
  if (error && existing.type() != fs::file_type::not_found) fail(error.value());
  if (fs::is_directory(existing) || !path_.has_filename()) fail(EISDIR);
  if (fs::exists(existing) && ::access(path_.c_str(), W_OK) != 0) fail(errno);
  if (fs::is_other(existing)) {
    file_.reset(std::fopen(path_.c_str(), "ae"));
    if (!file_) fail(errno);
    return;
  }
  target_ = followed(fs::absolute(path_));
  open_aside();
  if (permissions || fs::exists(existing)) {
    ::fchmod(::fileno(file_.get()), static_cast<mode_t>(permissions.value_or(existing.permissions())));
  }
}

void AtomicFile::open_aside() {
  constexpr mode_t kMode = 0666;
  Descriptor file(::open(target_.parent_path().c_str(), O_TMPFILE | O_RDWR | O_CLOEXEC, kMode));
  if (!file || ::access(link_to(file.get()).c_str(), F_OK) != 0) {
    remove_abandoned_asides(target_);
    aside_ = aside_name(target_);
    file = Descriptor(::open(aside_.c_str(), O_CREAT | O_EXCL | O_RDWR | O_CLOEXEC, kMode));
    if (!file) fail(errno);
    ::flock(file.get(), LOCK_EX | LOCK_NB);
  }
  file_.reset(::fdopen(file.get(), "w"));
  if (!file_) fail(errno);
  file.release();
}

AtomicFile::~AtomicFile() {
  if (!aside_.empty()) ::unlink(aside_.c_str());
}

void AtomicFile::write(std::string_view bytes) {
  if (std::fwrite(bytes.data(), 1, bytes.size(), file_.get()) != bytes.size()) fail(errno);
}

void AtomicFile::commit() {
  if (std::fflush(file_.get()) != 0) fail(errno);
  if (target_.empty()) return;
  spare_hdf5(path_);
  if (::fsync(descriptor()) != 0) fail(errno);
  if (aside_.empty()) {
    aside_ = aside_name(target_);
    if (::linkat(AT_FDCWD, link_to(descriptor()).c_str(), AT_FDCWD, aside_.c_str(), AT_SYMLINK_FOLLOW) != 0)
      fail(errno);
  }
  if (std::fclose(file_.release()) != 0) fail(errno);
  if (std::rename(aside_.c_str(), target_.c_str()) != 0) fail(errno);
  aside_.clear();
}

void AtomicFile::fail(int code) const { throw InputError("cannot write {}: {}", path_.string(), error_text(code)); }

fs::path old_name(const fs::path& path, int number) {
  return followed(path).string() + ".old" + (number > 1 ? std::to_string(number) : "");
}

fs::path set_aside(const fs::path& path, FirstName first_name) {
  std::error_code error;
  int number = 1;
  while (fs::exists(old_name(path, number), error)) ++number;
  fs::path old = old_name(path, number);
  if (!error) {
    if (first_name == FirstName::kStays) fs::create_hard_link(followed(path), old, error);
    if (first_name == FirstName::kGoes || error) fs::rename(followed(path), old, error);
  }
  if (error) throw InputError("cannot set {} aside as {}: {}", path.string(), old.string(), error.message());
  return old;
}

void write_file(const fs::path& path, std::string_view bytes) {
  AtomicFile file(path);
  file.write(bytes);
  file.commit();
}

void check_writable(const fs::path& path, std::uint64_t bytes) {
  spare_hdf5(path);
  check_writable_as_hdf5(path, bytes);
}

void check_writable_as_hdf5(const fs::path& path, std::uint64_t bytes) {
  std::error_code error;
  // Opening and closing a pipe would end its reader.
  if (fs::is_fifo(path, error)) return;
  const AtomicFile probe(path);
  if (fs::is_other(path, error)) return;
  if (const double free = free_bytes_at(path); free < static_cast<double>(bytes)) {
    throw InputError("cannot write {}: it needs {}, and its disk has {} free", path.string(),
                     format_bytes(static_cast<double>(bytes)), format_bytes(free));
  }
}

void check_spares(const fs::path& output, const std::vector<fs::path>& used) {
  std::error_code missing;
  if (fs::is_other(output, missing)) return;
  const fs::path target = fs::weakly_canonical(fs::absolute(output), missing);
  for (const fs::path& path : used) {
    if (fs::equivalent(output, path, missing) ||
        (!target.empty() && target == fs::weakly_canonical(fs::absolute(path), missing))) {
      throw InputError("writing {} would replace {}, which this command also uses", output.string(), path.string());
    }
  }
}

double free_bytes_at(const fs::path& path) {
  std::error_code error;
  const fs::space_info space = fs::space(followed(fs::absolute(path)).parent_path(), error);
  return error || space.capacity == 0 ? std::numeric_limits<double>::infinity() : static_cast<double>(space.available);
}

}  // namespace halocell
