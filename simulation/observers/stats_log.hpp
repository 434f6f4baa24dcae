// A run's file of statistics, which the first rank keeps in step with its checkpoints.
#pragma once

#include "io/record/stats_file.hpp"
#include "simulation/observers/observer.hpp"

namespace halocell::simulation {

/// Every call is collective, and does nothing if the run has no such file.
class StatsLog {
 public:
  StatsLog(Run& run, const std::vector<std::string>& added_columns);

  /// `resumed` may be null. Tells whether the file goes on from that checkpoint's rows.
  bool open(const io::CheckpointHeader* resumed);
  /// A file that fails midway is given up, and the run goes on for the sake of its other outputs.
  void add(Index generation, Index replica, const Histogram& histogram, std::span<const double> added);
  /// Puts the rows on the disk, so that no checkpoint is ahead of them.
  io::FileMark sync();
  /// Closes it, and draws its plot.
  void finish();

 private:
  bool open_on_root(const io::CheckpointHeader* resumed);

  Run& run_;
  io::StatsColumns columns_;
  std::optional<io::StatsFile> file_;
};

}  // namespace halocell::simulation
