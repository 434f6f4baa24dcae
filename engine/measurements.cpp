// The part of Engine that sums its cells up.
#include <numeric>

#include "engine/engine.hpp"
#include "engine/tiles.hpp"

namespace halocell::engine {
namespace {

Index count_bonds(const Problem& problem) {
  const Index cells = problem.replica_cells();
  Index bonds = 0;
  for (int axis = 0; axis < problem.dimensions(); ++axis) {
    bonds += cells + (!problem.wraps(axis) ? cells / problem.replica_size()[axis] : 0);
  }
  return bonds;
}

}  // namespace

std::vector<Totals> Engine::all_totals(bool with_checksum, bool by_replica) {
  constexpr Index kWords = sizeof(kernel::Totals) / sizeof(std::uint64_t);
  for (const auto& block : blocks_) {
    block->access().start_totals(block->cells(), block->owned(), with_checksum,
                                 by_replica ? plan_.problem().replica_depth() : 0, is_held_in_bits());
  }
  std::vector<Totals> all(by_replica ? plan_.problem().replica_count() : 1);
  std::vector<std::uint64_t> sums(all.size() * kWords);
  for (const auto& block : blocks_) {
    block->access().finish_totals(
        std::span(sums).subspan(by_replica ? plan_.problem().replica_at(block->owned().low[kZ]) * kWords : 0));
  }
  world_.sum(sums);
  for (std::size_t i = 0; i < all.size(); ++i) {
    const std::uint64_t* sum = &sums[i * kWords];
    all[i] = {sum[0], kernel::Totals{sum[0], sum[1], sum[2]}.checksum()};
  }
  return all;
}

Index Engine::population() {
  if (plan_.problem().plane) return histogram(false).front().population();
  return static_cast<Index>(all_totals(false, false).front().population);
}

Totals Engine::totals() {
  const std::optional<LiveBox> live = live_box();
  if (!live) return all_totals(true, false).front();
  Totals sum;
  for_each_own_tile(live->box, [&](const Tile& tile) {
    const Tile moved = tile.shifted(live->box.low * -1);
    sum = combined(sum, totals_of(moved, moved.box()));
  });
  sum_over_ranks({&sum, 1}, world_);
  return sum;
}

std::vector<Totals> Engine::replica_totals() {
  return plan_.problem().replicas ? all_totals(true, true) : std::vector{totals()};
}

std::vector<Histogram> Engine::histogram(bool with_bonds) {
  const std::optional<LiveBox> live = live_box();
  if (field_sums_ && plan_.fields()->program().observables.empty() && !live) {
    std::vector<Histogram> all;
    for (const Totals& totals : all_totals(false, plan_.problem().replicas != nullptr)) {
      const Index cells = plan_.problem().replica_cells();
      const auto alive = static_cast<Index>(totals.population);
      all.push_back({cells, {cells - alive, alive}});
    }
    return all;
  }
  if (field_sums_) {
    prepare_fields();
    std::vector<Histogram> all = field_sums_->histogram(live ? live->box : plan_.problem().grid());
    check_faults();
    return all;
  }
  std::vector<Histogram> all = histogram_of_states(with_bonds);
  if (live) {
    Histogram& histogram = all.front();
    histogram.states[live->plane.background] -= histogram.cells - live->box.cells();
    histogram.cells = live->box.cells();
  }
  return all;
}

std::vector<Histogram> Engine::histogram_of_states(bool with_bonds) {
  const Problem& problem = plan_.problem();
  const Index states = problem.rule->states();
  const Index cells = problem.replica_cells();
  if (states == 2 && !with_bonds && !problem.replicas) {
    // A host sums totals along whole rows, which is quicker.
    const auto alive = static_cast<Index>(all_totals(false, false).front().population);
    return {{cells, {cells - alive, alive}}};
  }
  if (with_bonds) refresh_ghosts();
  for (const auto& block : blocks_)
    block->access().start_histogram(block->cells(), block->owned(), problem, with_bonds);
  std::vector<std::uint64_t> sums(problem.replica_count() * states);
  for (const auto& block : blocks_) {
    block->access().finish_histogram(std::span(sums).subspan(problem.replica_at(block->owned().low[kZ]) * states));
  }
  world_.sum(sums);
  const Index bonds = with_bonds ? count_bonds(problem) : 0;
  std::vector<Histogram> all(problem.replica_count());
  auto sum = sums.begin();
  for (Histogram& histogram : all) {
    histogram = {cells, {sum, sum + states}, bonds, static_cast<Index>(*sum)};
    histogram.states.front() = cells - std::reduce(histogram.states.begin() + 1, histogram.states.end());
    sum += states;
  }
  return all;
}

DensityMap Engine::density(const Box& window, Index longest_side, const StateWeights& weights) {
  DensityMap map(window, longest_side, weights);
  for (const auto& block : blocks_) {
    const Box part = window.intersection(block->owned());
    if (!part.empty()) block->access().add_density(block->cells(), part, map);
  }
  world_.sum(map.counts);
  return map;
}

ValueMap Engine::means(const Box& window, Index longest_side, int quantity) {
  prepare_fields();
  ValueMap map = field_sums_->means(window, longest_side, quantity);
  world_.agree([&] { check_faults(); });
  return map;
}

void Engine::inspect(const std::function<void()>& work) {
  if (field_sums_) prepare_fields();
  world_.without_deadline(work);
  world_.agree([&] { check_faults(); });
}

}  // namespace halocell::engine
