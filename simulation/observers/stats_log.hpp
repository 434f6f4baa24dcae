// A run's file of statistics, and its plot.
#pragma once

#include "simulation/observers/row_log.hpp"

namespace halocell::simulation {

/// Every call is collective, and does nothing if the run has no such file.
class StatsLog {
 public:
  StatsLog(Run& run, const std::vector<std::string>& added_columns);

  /// `resumed` may be null. Tells whether the file goes on from that checkpoint's rows.
  bool open(const io::CheckpointHeader* resumed);
  void add(Index generation, Index replica, const Histogram& histogram, std::span<const double> added);
  io::FileMark sync() { return rows_.sync(); }
  /// Closes it, and draws its plot.
  void finish();

 private:
  Run& run_;
  io::StatsColumns columns_;
  RowLog rows_;
};

}  // namespace halocell::simulation
