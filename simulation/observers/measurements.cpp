#include "simulation/observers/measurements.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "kernels/utility/templates/cell_tasks.hpp"
#include "simulation/observers/error_bars.hpp"
#include "simulation/run.hpp"

namespace halocell::simulation {

Measurements::Measurements(Run& run)
    : RunObserver(run, stats_trigger(run.outputs())),
      request_(run.outputs()),
      problem_(run.record().problem),
      first_generation_(run.first_generation()),
      stats_(run),
      observables_(problem_.rule->observables()),
      needs_bonds_(std::ranges::any_of(observables_, &Observable::needs_bonds)),
      means_(problem_.replica_count(), RunningMeans(observables_.size())),
      endings_(run.record().endings) {
  endings_.resize(problem_.replica_count());
}

void Measurements::resume(const io::CheckpointHeader& header) {
  run_.world().agree([&] {
    with_origin("cannot resume from " + request_.checkpoint.path.string(),
                [&] { restore(header.kept.measurements, run_.step()); });
  });
  if (!stats_.open(&header)) repeat_rows(run_.step());
}

void Measurements::begin(bool resumed) {
  if (!resumed) stats_.open(nullptr);
}

Index Measurements::next_look(Index step) const {
  if (!sightings_.empty()) return step + 1;
  if (request_.stats || request_.stops.any()) return trigger_.after(step);
  return request_.burn_in ? trigger_.after(std::max(step, *request_.burn_in)) : Trigger::kNever;
}

void Measurements::look(Index step) {
  const Stopwatch measuring;
  if (trigger_.has(step) && (request_.stats || averages_at(step) || request_.stops.on_extinction)) measure(step);
  if (request_.stops.longest_period > 0) look_for_periods(step);
  run_.record().stats_seconds += measuring.seconds();
}

void Measurements::measure(Index step) {
  const std::vector<Histogram> histograms = run_.engine().histogram(needs_bonds_);
  const Index generation = first_generation_ + step;
  for (Index z = 0; z < problem_.replica_count(); ++z) {
    if (endings_[z]) continue;
    if (request_.stats) stats_.add(generation, z, histograms[z]);
    if (averages_at(step)) means_[z].add(observables_, histograms[z]);
    if (request_.stops.on_extinction && histograms[z].population() == 0) end(z, {generation});
  }
}

void Measurements::repeat_rows(Index step) {
  if (!request_.stats || !trigger_.has(step)) return;
  const std::vector<Histogram> histograms = run_.engine().histogram(needs_bonds_);
  const Index generation = first_generation_ + step;
  for (Index z = 0; z < problem_.replica_count(); ++z) {
    if (!endings_[z] || endings_[z]->generation == generation) stats_.add(generation, z, histograms[z]);
  }
}

// Every step after a sighting is held against it, so the first that matches gives the least period.
void Measurements::look_for_periods(Index step) {
  std::vector<Totals> all_totals = run_.engine().replica_totals();
  if (const std::optional<LiveBox> live = run_.engine().live_box()) {
    // A pattern that has moved has not come back.
    std::uint64_t& checksum = all_totals.front().checksum;
    for (const Point& point : {live->plane.corner, live->box.size(), Point{live->plane.background}}) {
      for (const Index number : point) checksum = kernel::mix(checksum + static_cast<std::uint64_t>(number) + 1);
    }
  }
  for (const Sighting& earlier : sightings_) {
    for (Index z = 0; z < problem_.replica_count(); ++z) {
      if (all_totals[z].checksum == earlier.checksums[z] && !endings_[z])
        end(z, {first_generation_ + step, step - earlier.step});
    }
  }
  if (!sightings_.empty() && sightings_.front().step + request_.stops.longest_period <= step) sightings_.pop_front();
  if (!trigger_.has(step)) return;
  Sighting& now = sightings_.emplace_back(Sighting{step, std::vector<std::uint64_t>(all_totals.size())});
  std::ranges::transform(all_totals, now.checksums.begin(), &Totals::checksum);
}

void Measurements::end(Index replica, const Ending& ending) {
  endings_[replica] = ending;
  if (!problem_.replicas) return;
  const std::vector<Box> owned = run_.engine().owned_boxes();
  for (std::size_t block = 0; block < owned.size(); ++block) {
    for_each_band(problem_.replica_box(replica).intersection(owned[block]), problem_.format(),
                  [&](const Box& band) { ended_cells_.push_back(run_.engine().read(block, band)); });
  }
}

bool Measurements::ends_run() const {
  return std::ranges::all_of(endings_, [](const auto& ending) { return ending.has_value(); });
}

void Measurements::save(io::ObserverStates& states) {
  put_back_ended();
  states.stats = stats_.sync();
  states.measurements = state();
}

void Measurements::finish() {
  stats_.finish();
  put_back_ended();
  Record& record = run_.record();
  record.totals = run_.engine().totals();
  record.live = run_.engine().live_box();
  record.results = results(record.totals);
  record.pools = pools(record.soup || problem_.rule->is_random());
  record.burn_in = request_.burn_in;
}

void Measurements::put_back_ended() {
  for (const Tile& tile : ended_cells_) run_.engine().write(tile);
}

std::vector<MeanEstimate> Measurements::estimates(const std::vector<Index>& replicas) const {
  std::vector<const RunningMeans*> chains(replicas.size());
  std::ranges::transform(replicas, chains.begin(), [&](Index z) { return &means_[z]; });
  return estimates_of(chains, problem_.replica(replicas.front()).rule->observables(),
                      {request_.burn_in.value_or(0), request_.stats_every, problem_.replica_cells()});
}

std::vector<Pool> Measurements::pools(bool seeds_matter) const {
  if (!request_.burn_in || !seeds_matter) return {};
  std::vector<Pool> all;
  std::map<std::string, std::size_t> places;
  std::set<std::pair<std::size_t, std::uint64_t>> seen;
  for (Index z = 0; z < problem_.replica_count(); ++z) {
    const Replica replica = problem_.replica(z);
    const std::size_t place = places.emplace(replica.rule->title(), all.size()).first->second;
    if (place == all.size()) all.emplace_back();
    if (!seen.emplace(place, replica.seed).second) continue;
    all[place].replicas.push_back(z);
    all[place].samples += means_[z].samples();
  }
  std::erase_if(all, [](const Pool& pool) { return pool.replicas.size() < 2; });
  for (Pool& pool : all) pool.means = estimates(pool.replicas);
  return all;
}

std::vector<Result> Measurements::results(const Totals& totals) {
  const std::vector<Totals> all_totals = problem_.replicas ? run_.engine().replica_totals() : std::vector{totals};
  const std::vector<Histogram> histograms = observables_.size() > 1 || problem_.has_fields()
                                                ? run_.engine().histogram(needs_bonds_)
                                                : std::vector<Histogram>{};
  std::vector<Result> all(problem_.replica_count());
  for (Index z = 0; z < problem_.replica_count(); ++z) {
    const std::vector<Observable> observables = problem_.replica(z).rule->observables();
    all[z] = {all_totals[z], {}, means_[z].samples(), estimates({z})};
    if (histograms.empty()) continue;
    for (const Observable& each : observables) all[z].observables.push_back({each.name, each.value(histograms[z])});
  }
  return all;
}

}  // namespace halocell::simulation
