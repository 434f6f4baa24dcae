// Where a run's rows of statistics go: to a file and its plot, and to a table in memory.
#pragma once

#include "simulation/observers/row_log.hpp"
#include "simulation/observers/stats_table.hpp"

namespace halocell::simulation {

/// Every call is collective, and does nothing for a file or a table that the run lacks.
class StatsLog {
 public:
  StatsLog(Run& run, std::vector<std::string> added_columns);

  bool takes_rows() const;
  std::optional<StatsTable>& table() { return table_; }
  const std::optional<StatsTable>& table() const { return table_; }

  /// `resumed` may be null, and the table has been restored from it. Tells whether both go on from its rows.
  bool open(const io::CheckpointHeader* resumed);
  /// A row that is `repeated` from the checkpoint's step goes only where those are missing.
  void add(Index generation, Index replica, const Histogram& histogram, std::span<const double> added, bool repeated);
  void take_parameters();
  io::FileMark sync() { return rows_.sync(); }
  /// Closes the file, and draws its plot.
  void finish();

 private:
  Run& run_;
  std::vector<std::string> added_columns_;
  io::StatsColumns columns_;
  RowLog rows_;
  std::optional<StatsTable> table_;
  bool file_starts_here_ = false;
  bool table_starts_here_ = false;
};

}  // namespace halocell::simulation
