#include "base/atomic_file.hpp"

#include <unistd.h>

#include <cerrno>
#include <random>

#include "base/error.hpp"
#include "base/text.hpp"

namespace halocell {

namespace fs = std::filesystem;

namespace {

/// Also follows a link to a file that is not there yet, where weakly_canonical() stops. The links must not loop.
fs::path followed(const fs::path& path) {
  std::error_code not_a_link;
  const fs::path target = fs::read_symlink(path, not_a_link);
  return not_a_link ? path : followed(path.parent_path() / target);
}

}  // namespace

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
  std::random_device random;
  aside_ = target_.parent_path() / fmt::format(".halocell-{:08x}{:08x}.partial", random(), random());
  file_.reset(std::fopen(aside_.c_str(), "wxe"));
  if (!file_) fail(errno);
  if (permissions || fs::exists(existing)) fs::permissions(aside_, permissions.value_or(existing.permissions()), error);
}

AtomicFile::~AtomicFile() {
  if (!aside_.empty()) ::unlink(aside_.c_str());
}

void AtomicFile::write(std::string_view bytes) {
  if (std::fwrite(bytes.data(), 1, bytes.size(), file_.get()) != bytes.size()) fail(errno);
}

void AtomicFile::commit() {
  if (std::fflush(file_.get()) != 0) fail(errno);
  if (aside_.empty()) return;
  if (::fsync(::fileno(file_.get())) != 0 || std::fclose(file_.release()) != 0) fail(errno);
  if (std::rename(aside_.c_str(), target_.c_str()) != 0) fail(errno);
  aside_.clear();
}

void AtomicFile::fail(int code) const { throw InputError("cannot write {}: {}", path_.string(), error_text(code)); }

void write_file(const fs::path& path, std::string_view bytes) {
  AtomicFile file(path);
  file.write(bytes);
  file.commit();
}

void check_writable(const fs::path& path, std::uint64_t bytes) {
  std::error_code error;
  // Opening and closing a pipe would end its reader.
  if (fs::is_fifo(path, error)) return;
  const AtomicFile probe(path);
  if (fs::is_other(path, error)) return;
  const fs::space_info space = fs::space(followed(fs::absolute(path)).parent_path(), error);
  if (!error && space.capacity > 0 && space.available < bytes) {
    throw InputError("cannot write {}: it needs {}, and its disk has {} free", path.string(),
                     format_bytes(static_cast<double>(bytes)), format_bytes(static_cast<double>(space.available)));
  }
}

}  // namespace halocell
