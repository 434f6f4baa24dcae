#include "simulation/observers/stats_log.hpp"

#include "simulation/outputs/outputs.hpp"
#include "simulation/run.hpp"

namespace halocell::simulation {

StatsLog::StatsLog(Run& run, std::vector<std::string> added_columns)
    : run_(run), added_columns_(std::move(added_columns)), columns_(run.record().problem, added_columns_), rows_(run) {
  if (run.keeps_statistics()) table_.emplace(run.record().problem, columns_);
}

bool StatsLog::takes_rows() const { return run_.outputs().stats || table_; }

bool StatsLog::open(const io::CheckpointHeader* resumed) {
  const std::optional<std::filesystem::path>& path = run_.outputs().stats;
  file_starts_here_ =
      path && !rows_.open(*path, columns_.heading(), resumed != nullptr ? &resumed->kept.stats : nullptr);
  table_starts_here_ = table_ && table_->rows() == 0;
  if (table_starts_here_ && resumed != nullptr && run_.step() > 0) {
    run_.reporter().warning(
        fmt::format("the checkpoint has kept no statistics, so they start at generation {}", resumed->generation));
  }
  return !file_starts_here_ && !table_starts_here_;
}

void StatsLog::add(Index generation, Index replica, const Histogram& histogram, std::span<const double> added,
                   bool repeated) {
  if (table_ && (!repeated || table_starts_here_)) table_->add(replica, columns_.numbers(generation, histogram, added));
  if (run_.outputs().stats && run_.world().is_root() && (!repeated || file_starts_here_))
    rows_.add(columns_.row(generation, replica, histogram, added));
}

void StatsLog::take_parameters() {
  const Problem& problem = run_.record().problem;
  if (run_.outputs().stats && problem.replicas) columns_ = io::StatsColumns(problem, added_columns_);
  if (table_) table_->take_parameters(problem);
}

void StatsLog::finish() {
  if (!run_.outputs().stats) return;
  rows_.finish([&] {
    if (run_.outputs().plot && !run_.record().stopped_by) plot_stats(run_.outputs(), run_.record().problem);
  });
}

}  // namespace halocell::simulation
