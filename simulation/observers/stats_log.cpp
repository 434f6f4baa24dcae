#include "simulation/observers/stats_log.hpp"

#include "simulation/outputs/outputs.hpp"
#include "simulation/run.hpp"

namespace halocell::simulation {

StatsLog::StatsLog(Run& run, const std::vector<std::string>& added_columns)
    : run_(run), columns_(run.record().problem, added_columns), rows_(run) {}

bool StatsLog::open(const io::CheckpointHeader* resumed) {
  const std::optional<std::filesystem::path>& path = run_.outputs().stats;
  return !path || rows_.open(*path, columns_.heading(), resumed != nullptr ? &resumed->kept.stats : nullptr);
}

void StatsLog::add(Index generation, Index replica, const Histogram& histogram, std::span<const double> added) {
  if (run_.world().is_root()) rows_.add(columns_.row(generation, replica, histogram, added));
}

void StatsLog::finish() {
  if (!run_.outputs().stats) return;
  rows_.finish([&] {
    if (run_.outputs().plot && !run_.record().stopped_by) plot_stats(run_.outputs(), run_.record().problem);
  });
}

}  // namespace halocell::simulation
