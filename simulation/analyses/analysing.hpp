// Takes a run's analyses, along the way and at its end.
#pragma once

#include <deque>

#include "simulation/analyses/analysis_rows.hpp"
#include "simulation/observers/row_log.hpp"

namespace halocell::simulation {

/// A replica that has ended counts with the cells that it ended with.
class Analysing final : public RunObserver {
 public:
  /// `threads` are this rank's on the host.
  Analysing(Run& run, int threads);

  void resume(const io::CheckpointHeader& header) override;
  void begin(bool resumed) override;
  void look(Index step) override;
  void take_parameters(std::span<const Index> replicas) override;
  void leave_engine() override { sampler_.reset(); }
  void save(io::ObserverStates& states) override;
  /// The rows that only the end adds come after the last checkpoint's mark, so a longer run drops them again.
  void finish() override;

 private:
  struct Table {
    Table(const TableKind& of, const Analysis& asked, Run& run, const Grouping& grouping);

    const TableKind& kind;
    const Analysis& file;
    NamedQuantity quantity;
    std::string heading;
    /// What a checkpoint knows it by. It has all that decides the rows.
    std::string key;
    RowLog log;
  };

  bool repeats() const { return trigger_.after(0) != Trigger::kNever; }
  engine::Sampler& sampler();
  AnalysisRows present_rows();
  std::string rows_of(const Table& table, AnalysisRows& rows);
  void write_maps(bool as_frames);

  const Analyses& request_;
  int threads_;
  Grouping grouping_;
  std::optional<engine::Sampler> sampler_;
  std::deque<Table> tables_;
  /// A map along the way that cannot be written is the last.
  bool writes_frames_ = true;
};

}  // namespace halocell::simulation
