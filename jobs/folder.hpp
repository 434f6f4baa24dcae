// A job folder. It changes nothing until create(), and from then on it keeps whatever it would replace.
#pragma once

#include <map>

#include "base/descriptor.hpp"
#include "compiler/ir/rule.hpp"
#include "jobs/manifest.hpp"

namespace halocell::jobs {

/// Every failure is an InputError.
class JobFolder {
 public:
  explicit JobFolder(const std::filesystem::path& path);

  /// Absolute.
  const std::filesystem::path& path() const { return path_; }
  /// The folder itself, or the nearest above it that is there already.
  std::filesystem::path nearest_existing() const;
  bool has(const std::filesystem::path& name) const;
  /// For Slurm. No other folder's jobs have it.
  std::string job_name() const;
  /// Of an earlier submission.
  const std::optional<Manifest>& earlier() const { return earlier_; }

  /// Where create() will put a copy of the file, within the folder. Other contents get another place.
  std::filesystem::path copy_of(const std::filesystem::path& source);
  /// The same for the file that a rule came from. The copy of one in C++ has its headers in it, and that of one in
  /// Python is C++.
  std::filesystem::path copy_of(const std::filesystem::path& source, const Rule& rule);
  /// Of a Python rule, made once for all of a sweep's cases.
  const std::string& translation_of(const std::filesystem::path& source);
  std::uintmax_t bytes_to_copy() const;

  /// Refuses a folder that is another problem's, or whose jobs are still in the queue.
  void check_free_for(const Manifest& manifest) const;

  /// Makes the folder and the copies, and keeps other submissions out for as long as this lasts.
  void create();
  /// Moves the file, if there is one, to earlier/N/, where N counts the submissions that did so.
  void set_aside(const std::filesystem::path& name);
  void make(const std::filesystem::path& folder) const;
  void write(const std::filesystem::path& name, const std::string& text);
  /// Adds a line to the log of a run's attempts.
  void note(const std::filesystem::path& run_folder, const std::string& line) const;

  /// On Lustre, spreads the later files of a folder within it over this many servers. Gives the reason if that fails.
  std::optional<std::string> stripe(const std::filesystem::path& within, Index count) const;

 private:
  std::filesystem::path path_;
  std::optional<Manifest> earlier_;
  std::string earlier_text_;
  std::map<std::filesystem::path, std::filesystem::path> copies_;
  /// By their places: the copies that are not a file as it stands. Tables may make several of one rule.
  std::map<std::filesystem::path, std::string> texts_;
  std::map<std::filesystem::path, std::string> translations_;
  std::optional<std::filesystem::path> aside_;
  Descriptor lock_;
};

/// Throws InputError unless the disk that holds `folder` has this much free. `what` is for the message.
void check_room(const std::filesystem::path& folder, double bytes, std::string_view what);

/// Whether a process has called create() for it, and is still there.
bool is_held(const std::filesystem::path& folder);

bool is_on_lustre(const std::filesystem::path& folder);

}  // namespace halocell::jobs
