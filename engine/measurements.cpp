// The part of Simulation that sums its cells up.
#include <numeric>

#include "engine/simulation.hpp"
#include "engine/tile_sums.hpp"

namespace halocell {
namespace {

Index count_bonds(const Problem& problem) {
  const Index cells = problem.replica_cells();
  Index bonds = 0;
  for (int axis = 0; axis < problem.dimensions(); ++axis) {
    bonds += cells + (problem.boundaries[axis] == Boundary::kDead ? cells / problem.size[axis] : 0);
  }
  return bonds;
}

}  // namespace

std::vector<Tally> Simulation::tallies(bool with_checksum, bool by_replica) {
  constexpr Index kWords = sizeof(kernel::Totals) / sizeof(std::uint64_t);
  for (const auto& block : blocks_) {
    block->access().start_tally(block->cells(), block->owned(), with_checksum, by_replica);
  }
  std::vector<Tally> all(by_replica ? plan_.problem().replica_count() : 1);
  std::vector<std::uint64_t> sums(all.size() * kWords);
  for (const auto& block : blocks_) {
    block->access().finish_tally(std::span(sums).subspan(by_replica ? block->owned().low[kZ] * kWords : 0));
  }
  world_.sum(sums);
  for (std::size_t i = 0; i < all.size(); ++i) {
    const std::uint64_t* sum = &sums[i * kWords];
    all[i] = {sum[0], kernel::Totals{sum[0], sum[1], sum[2]}.checksum()};
  }
  return all;
}

Index Simulation::population() {
  if (plan_.problem().plane) return histogram(false).front().population();
  return static_cast<Index>(tallies(false, false).front().population);
}

Tally Simulation::tally() {
  const std::optional<LiveBox> live = live_box();
  if (!live) return tallies(true, false).front();
  Tally sum;
  for_each_own_tile(live->box, [&](const Tile& tile) {
    const Tile moved = tile.shifted(live->box.low * -1);
    sum = sum + tally_of(moved, moved.box());
  });
  sum_over_ranks({&sum, 1}, world_);
  return sum;
}

std::vector<Tally> Simulation::replica_tallies() {
  return plan_.problem().replicas ? tallies(true, true) : std::vector{tally()};
}

std::vector<Histogram> Simulation::histogram(bool with_bonds) {
  const std::optional<LiveBox> live = live_box();
  if (field_sums_) {
    refresh_ghosts();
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

std::vector<Histogram> Simulation::histogram_of_states(bool with_bonds) {
  const Problem& problem = plan_.problem();
  const Index states = problem.rule->states();
  const Index cells = problem.replica_cells();
  if (states == 2 && !with_bonds && !problem.replicas) {
    // A host sums a tally along whole rows, which is quicker.
    const auto alive = static_cast<Index>(tallies(false, false).front().population);
    return {{cells, {cells - alive, alive}}};
  }
  if (with_bonds) refresh_ghosts();
  for (const auto& block : blocks_)
    block->access().start_histogram(block->cells(), block->owned(), problem, with_bonds);
  std::vector<std::uint64_t> sums(problem.replica_count() * states);
  for (const auto& block : blocks_) {
    block->access().finish_histogram(std::span(sums).subspan(problem.replicas ? block->owned().low[kZ] * states : 0));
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

DensityMap Simulation::density(const Box& window, Index longest_side, const StateWeights& weights) {
  DensityMap map(window, longest_side, weights);
  for (const auto& block : blocks_) {
    const Box part = window.intersection(block->owned());
    if (!part.empty()) block->access().add_density(block->cells(), part, map);
  }
  world_.sum(map.counts);
  return map;
}

ValueMap Simulation::means(const Box& window, Index longest_side, int quantity) {
  refresh_ghosts();
  ValueMap map = field_sums_->means(window, longest_side, quantity);
  world_.agree([&] { check_faults(); });
  return map;
}

}  // namespace halocell
