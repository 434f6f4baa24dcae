#include "io/checkpoint/checkpoint_paths.hpp"

#include <fcntl.h>

#include "base/atomic_file.hpp"
#include "base/error.hpp"
#include "base/text.hpp"

namespace halocell::io {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void fail() { throw InputError("{}", error_text(errno)); }

fs::path target_of(const fs::path& path) {
  if (std::error_code missing; fs::is_other(path, missing)) {
    throw InputError("cannot write {}: an .h5 must be an ordinary file, not a pipe or device", path.string());
  }
  check_writable_as_hdf5(path);
  return followed(fs::absolute(path));
}

}  // namespace

fs::path previous_checkpoint(const fs::path& path) {
  std::error_code loops;
  const bool followable = fs::status(path, loops).type() != fs::file_type::none;
  return (followable ? followed(path) : path).string() + ".previous";
}

void sync_and_forget(const fs::path& path) {
  const Descriptor file(::open(path.c_str(), O_RDWR | O_CLOEXEC));
  if (!file || ::fsync(file.get()) != 0) fail();
  ::posix_fadvise(file.get(), 0, 0, POSIX_FADV_DONTNEED);
}

CheckpointPaths::CheckpointPaths(const fs::path& path) : target_(target_of(path)), lock_(target_) {
  for (const fs::path& scrap : asides_of(target_)) ::unlink(scrap.c_str());
}

fs::path CheckpointPaths::begin() {
  discard();
  aside_ = aside_name(target_);
  if (!Descriptor(::open(aside_.c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, 0666))) fail();
  std::error_code error;
  if (const fs::file_status old = fs::status(target_, error); fs::exists(old)) {
    fs::permissions(aside_, old.permissions() | fs::perms::owner_read | fs::perms::owner_write, error);
  }
  return aside_;
}

void CheckpointPaths::discard() {
  if (!aside_.empty()) ::unlink(aside_.c_str());
  aside_.clear();
}

void CheckpointPaths::commit(bool keep_previous) {
  if (keep_previous && ::access(target_.c_str(), F_OK) == 0) {
    const fs::path previous = previous_checkpoint(target_);
    ::unlink(previous.c_str());
    // With a hard link the path is never without a file. Not every file system has them.
    if (::link(target_.c_str(), previous.c_str()) != 0 && ::rename(target_.c_str(), previous.c_str()) != 0) fail();
  }
  if (::rename(aside_.c_str(), target_.c_str()) != 0) fail();
  aside_.clear();
  const Descriptor folder(::open(target_.parent_path().c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (folder) ::fsync(folder.get());
}

}  // namespace halocell::io
