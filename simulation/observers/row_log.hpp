// A CSV file that gets rows as a run goes on, and that the first rank keeps in step with the run's checkpoints.
#pragma once

#include "io/record/stats_file.hpp"
#include "simulation/observers/observer.hpp"

namespace halocell::simulation {

/// Every call is collective.
class RowLog {
 public:
  explicit RowLog(Run& run) : run_(run) {}

  /// `kept` is the checkpoint's mark of it, or null in a new run. Tells whether the file goes on from those rows.
  bool open(const std::filesystem::path& path, const std::string& heading, const io::FileMark* kept);
  /// A file that fails midway is given up, and the run goes on for the sake of its other outputs.
  void add(std::string_view rows);
  /// Puts the rows on the disk, so that no checkpoint is ahead of them.
  io::FileMark sync();
  /// Closes it. If it is whole, the first rank then runs `then`.
  void finish(const std::function<void()>& then = {});

 private:
  bool open_on_root(const std::filesystem::path& path, const std::string& heading, const io::FileMark* kept);

  Run& run_;
  std::optional<io::StatsFile> file_;
};

}  // namespace halocell::simulation
