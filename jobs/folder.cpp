#include "jobs/folder.hpp"

#include <fcntl.h>
#include <sys/file.h>

#include <fstream>
#include <set>
#include <thread>

#include "base/atomic_file.hpp"
#include "base/digest.hpp"
#include "base/error.hpp"
#include "base/files.hpp"
#include "base/process.hpp"
#include "base/stopwatch.hpp"
#include "base/text.hpp"
#include "compiler/ir/field_program.hpp"
#include "compiler/ir/field_rule.hpp"
#include "compiler/ir/translation.hpp"
#include "io/rasters/world_file.hpp"
#include "jobs/slurm/quoting.hpp"
#include "jobs/slurm/slurm.hpp"
#include "rules/python/translator.hpp"

namespace halocell::jobs {
namespace {

namespace fs = std::filesystem;

/// An input may be larger than the memory.
template <class Take>
void read_in_pieces(const fs::path& path, const Take& take) {
  std::error_code ignored;
  std::ifstream file;
  if (fs::is_regular_file(path, ignored)) file.open(path, std::ios::binary);
  if (!file.is_open()) throw InputError("cannot copy {} to the job folder: it is no readable file", path.string());
  std::string piece(std::size_t{1} << 20, '\0');
  while (file.read(piece.data(), std::ssize(piece)).gcount() > 0) take(std::string_view(piece.data(), file.gcount()));
  if (file.bad()) throw InputError("cannot read {}: {}", path.string(), error_text(errno));
}

void make_folder(const fs::path& path) {
  std::error_code error;
  fs::create_directories(path, error);
  if (error) throw InputError("cannot make the folder {}: {}", path.string(), error.message());
}

Descriptor open_folder(const fs::path& path) {
  return Descriptor(::open(path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
}

bool is_locked_out(const Descriptor& folder, int kind) {
  return ::flock(folder.get(), kind | LOCK_NB) != 0 && errno == EWOULDBLOCK;
}

}  // namespace

JobFolder::JobFolder(const fs::path& path) {
  std::error_code error;
  path_ = fs::weakly_canonical(fs::absolute(path), error);
  if (!path_.has_filename()) path_ = path_.parent_path();
  check_one_line(path_.string());
  if (!error && !fs::is_directory(nearest_existing())) error = std::make_error_code(std::errc::not_a_directory);
  if (!error && ::access(nearest_existing().c_str(), W_OK | X_OK) != 0) error = {errno, std::generic_category()};
  if (error) throw InputError("cannot use {} as the job folder: {}", path.string(), error.message());
  earlier_text_ = read_file(path_ / kManifestName);
  if (has(kManifestName)) earlier_ = read_manifest(path_);
}

fs::path JobFolder::nearest_existing() const {
  fs::path path = path_;
  for (std::error_code ignored; path.has_relative_path() && !fs::exists(path, ignored);) path = path.parent_path();
  return path;
}

bool JobFolder::has(const fs::path& name) const {
  std::error_code ignored;
  return fs::exists(path_ / name, ignored);
}

std::string JobFolder::job_name() const {
  return fmt::format("{}-{:.8}", plain_name(path_.filename().string(), 24), digest(path_.string()));
}

fs::path JobFolder::copy_of(const fs::path& source) {
  if (!copies_.contains(source)) {
    std::string sum = digest("");
    std::vector files{source};
    if (const std::optional<fs::path> place = io::find_world_file(source)) files.push_back(*place);
    const auto add = [&](std::string_view piece) { sum = digest(sum + digest(piece)); };
    for (const fs::path& file : files) read_in_pieces(file, add);
    for (const fs::path& file : files) copies_[file] = fs::path("inputs") / sum.substr(0, 12) / file.filename();
  }
  return copies_.at(source);
}

fs::path JobFolder::copy_of(const fs::path& source, const Rule& rule) {
  const bool is_translated = translated_name(rule.source()).has_value();
  if (!is_translated && rule.source().find(kLineMark) == std::string_view::npos) return copy_of(source);
  const fs::path name = is_translated ? fs::path(rule.name()).replace_extension(".hpp") : source.filename();
  fs::path copy = fs::path("inputs") / digest(rule.source()).substr(0, 12) / name;
  texts_[copy] = is_translated ? as_field_rule(rule)->program().text : rule.source();
  return copy;
}

const std::string& JobFolder::translation_of(const fs::path& source) {
  if (!translations_.contains(source)) translations_.emplace(source, rules::translate_python_rule(source));
  return translations_.at(source);
}

std::uintmax_t JobFolder::bytes_to_copy() const {
  std::uintmax_t bytes = 0;
  std::set<fs::path> counted;
  for (const auto& [source, copy] : copies_)
    bytes += has(copy) || !counted.insert(copy).second ? 0 : fs::file_size(source);
  return bytes;
}

void JobFolder::check_free_for(const Manifest& manifest) const {
  if (earlier_ && (earlier_->kind != manifest.kind || earlier_->problem != manifest.problem)) {
    throw InputError("{} already holds another job, so give another --job-dir\n  there: a {}, {}\n  here:  a {}, {}",
                     path_.string(), name_of(earlier_->kind), earlier_->problem, name_of(manifest.kind),
                     manifest.problem);
  }
  for (const Case& each : manifest.cases) {
    if (earlier_ || !has(each.result)) continue;
    throw InputError("{} is there already, and no job of this folder wrote it: move it, or give another --job-dir",
                     (path_ / each.result).string());
  }
  const Manifest& last = earlier_ ? *earlier_ : manifest;
  if (!last.host.empty()) return;  // Such a sweep holds the folder, so create() finds it.
  const auto queue = ask_queue(last.job_names());
  if (!queue && earlier_) {
    throw InputError("{} already holds a job, and squeue does not tell whether that has ended", path_.string());
  }
  for (const QueueEntry& entry : queue.value_or(std::vector<QueueEntry>{})) {
    if (entry.has_ended()) continue;
    throw InputError("{} already has job {} in the queue ({}): wait for it, or end it with 'scancel --name={}'",
                     path_.string(), entry.id, lower_case(entry.state), entry.name);
  }
}

void JobFolder::create() {
  make_folder(path_);
  lock_ = open_folder(path_);
  constexpr double kPatienceSeconds = 0.5;  // For is_held() to let go.
  for (const Stopwatch waited; is_locked_out(lock_, LOCK_EX) && waited.seconds() < kPatienceSeconds;)
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  // Some file systems have no locks. The manifest then still shows a submission that got ahead of this one.
  if (is_locked_out(lock_, LOCK_EX) || read_file(path_ / kManifestName) != earlier_text_)
    throw InputError("another halocell is submitting to {}, or running its cases", path_.string());
  for (const auto& [source, copy] : copies_) {
    if (has(copy)) continue;
    make_folder(path_ / copy.parent_path());
    AtomicFile file(path_ / copy);
    read_in_pieces(source, [&](std::string_view piece) { file.write(piece); });
    file.commit();
  }
  for (const auto& [copy, text] : texts_) write(copy, text);
}

void JobFolder::set_aside(const fs::path& name) {
  if (!has(name)) return;
  for (int number = 1; !aside_; ++number) {
    if (const fs::path next = fs::path("earlier") / std::to_string(number); !has(next)) aside_ = path_ / next;
  }
  make_folder((*aside_ / name).parent_path());
  std::error_code error;
  fs::rename(path_ / name, *aside_ / name, error);
  if (error) throw InputError("cannot set {} aside: {}", (path_ / name).string(), error.message());
}

void JobFolder::make(const fs::path& folder) const { make_folder(path_ / folder); }

void JobFolder::write(const fs::path& name, const std::string& text) {
  if (has(name) && read_file(path_ / name) == text) return;
  set_aside(name);
  make_folder((path_ / name).parent_path());
  write_file(path_ / name, text);
}

void JobFolder::note(const fs::path& run_folder, const std::string& line) const {
  make_folder(path_ / run_folder);
  const fs::path log = path_ / run_folder / kAttemptsName;
  if (!(std::ofstream(log, std::ios::app) << line + "\n" << std::flush)) {
    throw InputError("cannot write {}: {}", log.string(), error_text(errno));
  }
}

std::optional<std::string> JobFolder::stripe(const fs::path& within, Index count) const {
  const fs::path folder = (path_ / within).lexically_normal();
  if (!is_on_lustre(folder)) return std::nullopt;
  const ProgramResult result =
      run_program(*find_program("lfs"), {"setstripe", "--stripe-count", std::to_string(count), folder});
  return result.succeeded ? std::nullopt : std::optional(trimmed(result.err));
}

bool is_held(const fs::path& folder) { return is_locked_out(open_folder(folder), LOCK_SH); }

bool is_on_lustre(const fs::path& folder) {
  const std::optional<fs::path> lfs = find_program("lfs");
  return lfs && run_program(*lfs, {"getstripe", "--directory", folder}).succeeded;
}

void check_room(const fs::path& folder, double bytes, std::string_view what) {
  const double free = free_bytes_at(folder / kManifestName);
  if (free >= bytes) return;
  throw InputError("there is no room for {}: that takes {}, and the disk of {} has {} free", what, format_bytes(bytes),
                   folder.string(), format_bytes(free));
}

}  // namespace halocell::jobs
