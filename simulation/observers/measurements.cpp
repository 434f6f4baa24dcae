#include "simulation/observers/measurements.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "compiler/ir/parameters.hpp"
#include "io/record/record_json.hpp"
#include "kernels/utility/templates/cell_tasks.hpp"
#include "simulation/observers/means_files.hpp"
#include "simulation/run.hpp"

namespace halocell::simulation {
namespace {

/// Left to itself it may overflow, which would fail the replicas that have not ended.
bool runs_away(const Histogram& histogram) {
  constexpr double kHuge = 1e15;
  return std::ranges::any_of(histogram.sums, [](double sum) { return std::isfinite(sum) && std::abs(sum) > kHuge; });
}

}  // namespace

Measurements::Measurements(Run& run)
    : RunObserver(run, stats_trigger(run.outputs())),
      request_(run.outputs()),
      problem_(run.record().problem),
      first_generation_(run.first_generation()),
      quantities_(problem_, request_),
      stats_(run, quantities_.added_columns()),
      changed_at_(problem_.replica_count()),
      means_(problem_.replica_count(), RunningMeans(quantities_.series_keys().size())),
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
  if (stats_.takes_rows() || request_.stops.any()) return trigger_.after(step);
  return request_.burn_in ? trigger_.after(std::max(step, first_burnt_in())) : Trigger::kNever;
}

bool Measurements::shows_ended(Index step) const {
  const auto falls_on = [&](Index spacing) { return spacing > 0 && step % spacing == 0; };
  return problem_.replicas && request_.stops.any() &&
         (falls_on(frame_spacing(request_, run_.steps())) ||
          falls_on(space_time_spacing(request_, problem_, run_.steps())));
}

void Measurements::look(Index step) {
  const Stopwatch measuring;
  const Stops& stops = request_.stops;
  if (trigger_.has(step) && (stats_.takes_rows() || averages_at(step) || stops.on_extinction || !stops.when.empty()))
    measure(step);
  if (stops.longest_period > 0 && looks_at(step)) look_for_periods(step);
  if (shows_ended(step)) run_.engine().put_back_held();
  run_.record().stats_seconds += measuring.seconds();
}

void Measurements::measure(Index step) {
  const std::vector<Histogram> histograms = run_.engine().histogram(quantities_.needs_bonds());
  const Index generation = first_generation_ + step;
  bool one_runs_away = false;
  for (Index z = 0; z < problem_.replica_count(); ++z) {
    one_runs_away = one_runs_away || (endings_[z] && runs_away(histograms[z]));
    if (endings_[z]) continue;
    const Quantities::Sample sample = quantities_.sample(histograms[z], z, generation);
    stats_.add(generation, z, histograms[z], quantities_.added_values(sample), false);
    if (request_.burn_in && step > burnt_in(z)) means_[z].add(sample.series);
    if (request_.stops.on_extinction && histograms[z].population() == 0) {
      end(z, {generation});
    } else if (!sample.condition.empty()) {
      end(z, {.generation = generation, .condition = std::string(sample.condition)});
    }
    if (endings_[z] && problem_.has_fields()) ended_sums_[z] = histograms[z].sums;
  }
  if (one_runs_away) run_.engine().put_back_held();
}

void Measurements::repeat_rows(Index step) {
  if (!trigger_.has(step)) return;
  const std::vector<Histogram> histograms = run_.engine().histogram(quantities_.needs_bonds());
  const Index generation = first_generation_ + step;
  for (Index z = 0; z < problem_.replica_count(); ++z) {
    if (endings_[z] && endings_[z]->generation != generation) continue;
    stats_.add(generation, z, histograms[z], quantities_.added_values(quantities_.sample(histograms[z], z, generation)),
               true);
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
  if (problem_.replicas) run_.engine().hold(problem_.replica_box(replica));
}

bool Measurements::ends_run() const {
  return std::ranges::all_of(endings_, [](const auto& ending) { return ending.has_value(); });
}

void Measurements::take_parameters(std::span<const Index> replicas) {
  quantities_.take_parameters(problem_);
  stats_.take_parameters();
  for (const Index z : replicas) {
    changed_at_[z] = run_.step();
    means_[z].restore(0, {});
  }
  sightings_.clear();
}

void Measurements::save(io::ObserverStates& states) {
  run_.engine().put_back_held();
  states.stats = stats_.sync();
  states.measurements = state();
}

void Measurements::sum_up() {
  run_.engine().put_back_held();
  Record& record = run_.record();
  record.totals = run_.engine().totals();
  record.live = run_.engine().live_box();
  record.results = results(record.totals);
  record.pools = pools(record.soup || problem_.replica(0).soup || problem_.rule->is_random());
  record.burn_in = request_.burn_in;
}

void Measurements::finish() {
  stats_.finish();
  sum_up();
  const Record& record = run_.record();
  if (wants_means_files(request_.estimates) && !record.stopped_by)
    run_.write_on_root([&] { write_means_files(request_.estimates, report::means_rows(io::to_json(record))); });
}

std::vector<MeanEstimate> Measurements::estimates(const std::vector<Index>& replicas) const {
  std::vector<const RunningMeans*> chains(replicas.size());
  std::ranges::transform(replicas, chains.begin(), [&](Index z) { return &means_[z]; });
  return quantities_.estimates(
      chains, replicas.front(),
      {burnt_in(replicas.front()), request_.stats_every, run_.setup().problem.replica_cells()});
}

std::vector<Pool> Measurements::pools(bool seeds_matter) const {
  if (!request_.burn_in || !seeds_matter) return {};
  std::vector<Pool> all;
  std::map<std::pair<std::string, std::string>, std::size_t> places;
  std::set<std::pair<std::size_t, std::uint64_t>> seen;
  for (Index z = 0; z < problem_.replica_count(); ++z) {
    const Replica replica = problem_.replica(z);
    const std::size_t place =
        places.emplace(std::pair(format_parameters(replica.settings()), replica.input), all.size()).first->second;
    if (place == all.size()) all.emplace_back();
    if (!seen.emplace(place, replica.seed).second) continue;
    all[place].replicas.push_back(z);
    all[place].samples += means_[z].samples();
  }
  std::erase_if(all, [](const Pool& pool) { return pool.replicas.size() < 2; });
  for (Pool& pool : all) pool.means = estimates(pool.replicas);
  return all;
}

std::vector<Histogram> Measurements::final_histograms() {
  std::vector<Histogram> histograms = run_.engine().histogram(quantities_.needs_bonds());
  for (const auto& [replica, sums] : ended_sums_)
    std::copy_n(sums.begin(), std::min(sums.size(), histograms[replica].sums.size()), histograms[replica].sums.begin());
  return histograms;
}

Parameters Measurements::observed(const Histogram& histogram, Index replica) const {
  const std::optional<Ending>& ending = endings_[replica];
  const std::vector<double> values =
      quantities_.sample(histogram, replica, ending ? ending->generation : run_.record().generation).series;
  Parameters all;
  for (const std::string& name : quantities_.observed()) all.push_back({name, values[all.size()]});
  return all;
}

Parameters Measurements::observables(Index replica) { return observed(final_histograms()[replica], replica); }

std::vector<Result> Measurements::results(const Totals& totals) {
  const std::vector<Totals> all_totals = problem_.replicas ? run_.engine().replica_totals() : std::vector{totals};
  const std::vector<Histogram> histograms =
      quantities_.observed().size() > 1 || problem_.has_fields() ? final_histograms() : std::vector<Histogram>{};
  std::vector<Result> all(problem_.replica_count());
  for (Index z = 0; z < problem_.replica_count(); ++z) {
    all[z] = {all_totals[z], {}, means_[z].samples(), estimates({z})};
    if (!histograms.empty()) all[z].observables = observed(histograms[z], z);
  }
  return all;
}

}  // namespace halocell::simulation
