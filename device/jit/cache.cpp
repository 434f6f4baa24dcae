#include "device/jit/cache.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <algorithm>
#include <future>
#include <set>

#include "base/atomic_file.hpp"
#include "base/descriptor.hpp"
#include "base/digest.hpp"
#include "base/error.hpp"
#include "base/files.hpp"
#include "base/text.hpp"

namespace halocell {
namespace {

namespace fs = std::filesystem;

/// Only the files that a kernel includes count, so that it outlives a change to another template.
void add_included(const Program& program, const std::string& name, std::set<std::string>& names) {
  if (!names.insert(name).second) return;
  for (const auto& [other, text] : program.files) {
    if (program.files.at(name).find('"' + other + '"') != std::string::npos) add_included(program, other, names);
  }
}

std::string key_of(const Program& program) {
  std::set<std::string> names;
  add_included(program, program.main, names);
  std::string all = digest(program.main);
  for (const std::string& name : names) all += digest(name) + digest(program.files.at(name));
  for (const std::string& flag : program.flags) all += digest(flag);
  return digest(all);
}

fs::path default_folder() {
  if (const auto folder = environment("HALOCELL_CACHE")) return *folder;
  if (const auto caches = environment("XDG_CACHE_HOME")) return fs::path(*caches) / "halocell";
  if (const auto home = environment("HOME")) return fs::path(*home) / ".cache/halocell";
  return {};
}

/// Entries are code that this process will run, so nobody else may be able to write them.
std::optional<std::string> prepare(const fs::path& folder) {
  if (folder.empty()) return "HOME is not set";
  std::error_code ignored;
  fs::create_directories(folder.parent_path(), ignored);
  struct stat status {};
  if ((::mkdir(folder.c_str(), S_IRWXU) != 0 && errno != EEXIST) || ::stat(folder.c_str(), &status) != 0) {
    return fmt::format("cannot make {}: {}", folder.string(), error_text(errno));
  }
  if (!S_ISDIR(status.st_mode)) return fmt::format("{} is not a folder", folder.string());
  if (status.st_uid != ::geteuid() || (status.st_mode & (S_IWGRP | S_IWOTH)) != 0) {
    return fmt::format("other users can write to {}", folder.string());
  }
  return std::nullopt;
}

/// An entry is the digest of the binary, then the binary.
std::optional<std::string> read_entry(const fs::path& path) {
  const std::string entry = read_file(path);
  if (entry.size() < kDigestLength) return std::nullopt;
  std::string binary = entry.substr(kDigestLength);
  if (!entry.starts_with(digest(binary))) return std::nullopt;
  return binary;
}

std::optional<std::string> read_any_entry(const fs::path& folder, const std::string& key) {
  std::error_code ignored;
  for (const fs::path& path : fs::directory_iterator(folder, ignored)) {
    if (!path.filename().string().starts_with(key)) continue;
    if (auto binary = read_entry(path)) return binary;
  }
  return std::nullopt;
}

}  // namespace

KernelCache::KernelCache() : KernelCache(default_folder()) {}

KernelCache::KernelCache(const fs::path& folder) : folder_(folder), problem_(prepare(folder)) {}

std::string KernelCache::binary(const Program& program, const Compiler& compiler) const {
  if (problem_) {
    ++*misses_;
    return compiler.compile(program);
  }
  const std::string key = key_of(program);
  const fs::path path = folder_ / fmt::format("{}-{:.16}", key, digest(compiler.identity));
  if (auto stored = compiler.identity.empty() ? read_any_entry(folder_, key) : read_entry(path)) return *stored;
  ++*misses_;

  // The lock only saves work. Where the file system has no locks, each rank compiles, and any rename may win.
  const Descriptor lock(::open((path.string() + ".lock").c_str(), O_CREAT | O_RDWR | O_CLOEXEC, S_IRUSR | S_IWUSR));
  if (lock && ::flock(lock.get(), LOCK_EX | LOCK_NB) != 0) {
    // Those that waited then read side by side.
    ::flock(lock.get(), LOCK_SH);
    if (auto stored = read_entry(path)) return *stored;
    ::flock(lock.get(), LOCK_EX);
  }
  if (auto stored = read_entry(path)) return *stored;
  std::string binary;
  try {
    binary = compiler.compile(program);
  } catch (const api::Error&) {
    // A node's own compiler may be too old for what another has compiled.
    if (auto stored = read_any_entry(folder_, key)) return *stored;
    throw;
  }
  try {
    AtomicFile entry(path, fs::perms::owner_read | fs::perms::owner_write);
    entry.write(digest(binary) + binary);
    entry.commit();
  } catch (const InputError&) {
    // A full or read-only disk costs the next run a compilation, and this one nothing.
  }
  return binary;
}

bool KernelCache::holds(const Program& program) const { return !problem_ && read_any_entry(folder_, key_of(program)); }

KernelCache KernelCache::remembering() const {
  KernelCache copy = *this;
  copy.memory_ = std::make_shared<Memory>();
  return copy;
}

std::string KernelCache::remembered(const Program& program, const DeviceDescription& device) const {
  constexpr std::size_t kMaxRemembered = 16;
  if (!memory_) return binary(program, compiler_for(device));
  std::unique_lock lock(memory_->mutex);
  auto& all = memory_->binaries;
  for (const auto& [known, bytes] : all) {
    if (known.main == program.main && known.flags == program.flags && known.files == program.files) return bytes;
  }
  lock.unlock();
  std::string bytes = binary(program, compiler_for(device));
  lock.lock();
  if (all.size() == kMaxRemembered) all.erase(all.begin());
  all.emplace_back(program, bytes);
  return bytes;
}

std::vector<std::string> KernelCache::binaries(const std::vector<Program>& programs,
                                               const DeviceDescription& device) const {
  std::vector<std::future<std::string>> compiling(programs.size());
  std::ranges::transform(programs, compiling.begin(), [&](const Program& program) {
    const auto policy = &program == programs.data() ? std::launch::deferred : std::launch::async;
    return std::async(policy, [&] { return remembered(program, device); });
  });
  std::vector<std::string> all(programs.size());
  std::ranges::transform(compiling, all.begin(), &std::future<std::string>::get);
  return all;
}

}  // namespace halocell
