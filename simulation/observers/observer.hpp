// Measures a run as it goes: for the rows of its statistics, for its means, and to see whether it has ended.
#pragma once

#include <deque>

#include "engine/simulation.hpp"
#include "simulation/observers/running_means.hpp"
#include "simulation/outputs/output_request.hpp"

namespace halocell {

/// Every call is collective, and every rank keeps the same counts. Steps are counted from the run's start, so that what
/// is seen depends on neither the layout nor a restart.
class Observer {
 public:
  using RowSink = std::function<void(Index generation, Index replica, const Histogram& histogram)>;

  /// `rows` hears of each measurement if the request has statistics. The arguments must outlive this.
  Observer(const OutputRequest& request, Simulation& simulation, Index first_generation, RowSink rows);

  /// The next step that look() must be called at, or a very late one.
  Index next_look(Index step) const;
  /// Does what is due at this step, if anything. It is called once at most for a step, over all attempts.
  void look(Index step);
  /// Gives the rows of a step that an earlier attempt has looked at.
  void repeat_rows(Index step);
  bool all_ended() const;

  /// A replica that has ended is stepped on with the others. This gives it back the cells that it ended with.
  void put_back_ended();
  /// `tally` is the whole grid's.
  std::vector<Result> results(const Tally& tally);
  /// Those of two or more replicas. `seeds_matter` if the start or the rule is random.
  std::vector<Pool> pools(bool seeds_matter) const;

  /// For a checkpoint's header, and back once its cells are loaded. Throws InputError if the request cannot go on from
  /// it.
  std::string state() const;
  void restore(const std::string& state, Index step);

 private:
  /// The replicas' checksums at a step of the schedule.
  struct Sighting {
    Index step = 0;
    std::vector<std::uint64_t> checksums;
  };

  bool averages_at(Index step) const { return request_.burn_in && step > *request_.burn_in; }
  /// Of replicas with the same parameters.
  std::vector<MeanEstimate> estimates(const std::vector<Index>& replicas) const;
  void measure(Index step);
  void look_for_periods(Index step);
  void end(Index replica, const Ending& ending);
  void check_means(const std::optional<Index>& burn_in, Index every, Index step) const;

  const OutputRequest& request_;
  Schedule schedule_;
  Simulation& simulation_;
  const Problem& problem_;
  Index first_generation_;
  RowSink rows_;
  std::vector<Observable> observables_;
  bool needs_bonds_;

  /// These two have one for each replica.
  std::vector<RunningMeans> means_;
  std::vector<std::optional<Ending>> endings_;
  /// Those that the next step could repeat within the longest period, oldest first.
  std::deque<Sighting> sightings_;
  /// This rank's cells of the replicas that have ended.
  std::vector<Tile> ended_cells_;
};

}  // namespace halocell
