// Measures a run as it goes: for the rows of its statistics, for its means, and to see whether it has ended.
#pragma once

#include <deque>
#include <map>

#include "engine/engine.hpp"
#include "simulation/observers/quantities.hpp"
#include "simulation/observers/stats_log.hpp"
#include "simulation/outputs/output_request.hpp"

namespace halocell::simulation {

/// Every rank keeps the same counts.
class Measurements final : public RunObserver {
 public:
  explicit Measurements(Run& run);

  /// Throws InputError if the outputs that are asked for cannot go on from it.
  void resume(const io::CheckpointHeader& header) override;
  void begin(bool resumed) override;
  Index next_look(Index step) const override;
  bool is_due(Index step) override { return looks_at(step) || shows_ended(step); }
  void look(Index step) override;
  bool ends_run() const override;
  /// Their means start again, after a burn-in from here.
  void take_parameters(std::span<const Index> replicas) override;
  void save(io::ObserverStates& states) override;
  void finish() override;

  /// Gives the record its results so far.
  void sum_up();
  /// With the derived quantities that need no means.
  Parameters observables(Index replica);
  const std::optional<StatsTable>& table() const { return stats_.table(); }

 private:
  /// The replicas' checksums at a step of the trigger.
  struct Sighting {
    Index step = 0;
    std::vector<std::uint64_t> checksums;
  };

  bool looks_at(Index step) const {
    return (request_.measures() || stats_.takes_rows()) && (trigger_.has(step) || !sightings_.empty());
  }
  /// Whether a frame or a diagram takes the cells at this step, those of an ended replica among them.
  bool shows_ended(Index step) const;
  /// The step after which a replica's means take samples, and the earliest of those.
  Index burnt_in(Index replica) const { return changed_at_[replica] + request_.burn_in.value_or(0); }
  Index first_burnt_in() const { return std::ranges::min(changed_at_) + request_.burn_in.value_or(0); }
  bool averages_at(Index step) const { return request_.burn_in && step > first_burnt_in(); }
  /// Of replicas with the same parameters.
  std::vector<MeanEstimate> estimates(const std::vector<Index>& replicas) const;
  void measure(Index step);
  /// Gives the rows of a step that an earlier attempt has looked at.
  void repeat_rows(Index step);
  std::vector<Histogram> final_histograms();
  Parameters observed(const Histogram& histogram, Index replica) const;
  /// `totals` is the whole grid's.
  std::vector<Result> results(const Totals& totals);
  /// Those of two or more replicas. `seeds_matter` if the start or the rule is random.
  std::vector<Pool> pools(bool seeds_matter) const;
  std::string state() const;
  void restore(const std::string& state, Index step);
  void look_for_periods(Index step);
  /// A replica that has ended is stepped on with the others, so the engine holds a copy of its cells.
  void end(Index replica, const Ending& ending);
  void check_means(const std::optional<Index>& burn_in, Index every, Index step) const;

  const Outputs& request_;
  const Problem& problem_;
  Index first_generation_;
  Quantities quantities_;
  StatsLog stats_;

  /// These three have one for each replica. The first is the step at which its parameters last changed, or 0.
  std::vector<Index> changed_at_;
  std::vector<RunningMeans> means_;
  std::vector<std::optional<Ending>>& endings_;
  /// Those that the next step could repeat within the longest period, oldest first.
  std::deque<Sighting> sightings_;
  /// Histogram::sums of a replica as it ended. An observable may read the generation, or a scheduled parameter.
  std::map<Index, std::vector<double>> ended_sums_;
};

}  // namespace halocell::simulation
