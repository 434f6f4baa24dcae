#include "simulation/observers/observer.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "kernels/utility/templates/cell_tasks.hpp"
#include "simulation/observers/error_bars.hpp"

namespace halocell {

Observer::Observer(const OutputRequest& request, Simulation& simulation, Index first_generation, RowSink rows)
    : request_(request),
      schedule_(request.schedule()),
      simulation_(simulation),
      problem_(simulation.plan().problem()),
      first_generation_(first_generation),
      rows_(std::move(rows)),
      observables_(problem_.rule->observables()),
      needs_bonds_(std::ranges::any_of(observables_, &Observable::needs_bonds)),
      means_(problem_.replica_count(), RunningMeans(observables_.size())),
      endings_(problem_.replica_count()) {}

Index Observer::next_look(Index step) const {
  if (!sightings_.empty()) return step + 1;
  if (request_.stats || request_.stops.any()) return schedule_.after(step);
  return request_.burn_in ? schedule_.after(std::max(step, *request_.burn_in)) : kNeverStep;
}

void Observer::look(Index step) {
  if (schedule_.has(step) && (request_.stats || averages_at(step) || request_.stops.on_extinction)) measure(step);
  if (request_.stops.longest_period > 0 && (schedule_.has(step) || !sightings_.empty())) look_for_periods(step);
}

void Observer::measure(Index step) {
  const std::vector<Histogram> histograms = simulation_.histogram(needs_bonds_);
  const Index generation = first_generation_ + step;
  for (Index z = 0; z < problem_.replica_count(); ++z) {
    if (endings_[z]) continue;
    if (request_.stats) rows_(generation, z, histograms[z]);
    if (averages_at(step)) means_[z].add(observables_, histograms[z]);
    if (request_.stops.on_extinction && histograms[z].population() == 0) end(z, {generation});
  }
}

void Observer::repeat_rows(Index step) {
  if (!request_.stats || !schedule_.has(step)) return;
  const std::vector<Histogram> histograms = simulation_.histogram(needs_bonds_);
  const Index generation = first_generation_ + step;
  for (Index z = 0; z < problem_.replica_count(); ++z) {
    if (!endings_[z] || endings_[z]->generation == generation) rows_(generation, z, histograms[z]);
  }
}

// Every step after a sighting is held against it, so the first that matches gives the least period.
void Observer::look_for_periods(Index step) {
  std::vector<Tally> tallies = simulation_.replica_tallies();
  if (const std::optional<LiveBox> live = simulation_.live_box()) {
    // A pattern that has moved has not come back.
    std::uint64_t& checksum = tallies.front().checksum;
    for (const Point& point : {live->plane.corner, live->box.size(), Point{live->plane.background}}) {
      for (const Index number : point) checksum = kernel::mix(checksum + static_cast<std::uint64_t>(number) + 1);
    }
  }
  for (const Sighting& earlier : sightings_) {
    for (Index z = 0; z < problem_.replica_count(); ++z) {
      if (tallies[z].checksum == earlier.checksums[z] && !endings_[z])
        end(z, {first_generation_ + step, step - earlier.step});
    }
  }
  if (!sightings_.empty() && sightings_.front().step + request_.stops.longest_period <= step) sightings_.pop_front();
  if (!schedule_.has(step)) return;
  Sighting& now = sightings_.emplace_back(Sighting{step, std::vector<std::uint64_t>(tallies.size())});
  std::ranges::transform(tallies, now.checksums.begin(), &Tally::checksum);
}

void Observer::end(Index replica, const Ending& ending) {
  endings_[replica] = ending;
  if (!problem_.replicas) return;
  const std::vector<Box> owned = simulation_.owned_boxes();
  for (std::size_t block = 0; block < owned.size(); ++block) {
    for_each_band(owned[block].slice(replica).intersection(owned[block]), problem_.format(),
                  [&](const Box& band) { ended_cells_.push_back(simulation_.read(block, band)); });
  }
}

bool Observer::all_ended() const {
  return std::ranges::all_of(endings_, [](const auto& ending) { return ending.has_value(); });
}

void Observer::put_back_ended() {
  for (const Tile& tile : ended_cells_) simulation_.write(tile);
}

std::vector<MeanEstimate> Observer::estimates(const std::vector<Index>& replicas) const {
  std::vector<const RunningMeans*> chains(replicas.size());
  std::ranges::transform(replicas, chains.begin(), [&](Index z) { return &means_[z]; });
  return estimates_of(chains, problem_.replica(replicas.front()).rule->observables(),
                      {request_.burn_in.value_or(0), schedule_.every, problem_.replica_cells()});
}

std::vector<Pool> Observer::pools(bool seeds_matter) const {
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

std::vector<Result> Observer::results(const Tally& tally) {
  const std::vector<Tally> tallies = problem_.replicas ? simulation_.replica_tallies() : std::vector{tally};
  const std::vector<Histogram> histograms = observables_.size() > 1 || problem_.format().whole_words
                                                ? simulation_.histogram(needs_bonds_)
                                                : std::vector<Histogram>{};
  std::vector<Result> all(problem_.replica_count());
  for (Index z = 0; z < problem_.replica_count(); ++z) {
    const std::vector<Observable> observables = problem_.replica(z).rule->observables();
    all[z] = {tallies[z], endings_[z], {}, means_[z].samples(), estimates({z})};
    if (histograms.empty()) continue;
    for (const Observable& each : observables) all[z].observables.push_back({each.name, each.value(histograms[z])});
  }
  return all;
}

}  // namespace halocell
