// Analyses against their definitions: on random cells, splits and edges, with arrays so small that blocks have pieces.
#include <numeric>

#include "engine/analysis/clusters.hpp"
#include "engine/analysis/correlation.hpp"
#include "engine/analysis/replica_means.hpp"
#include "rules/catalogue.hpp"
#include "tests/engine/rig.hpp"
#include "tests/support/expect.hpp"
#include "tests/support/naive_analyses.hpp"
#include "tests/support/random_cuts.hpp"

namespace halocell::test {
namespace {

using engine::Quantity;
using engine::ReplicaGroup;

/// Random cells on an engine, and the same values for each replica.
struct Drawn {
  Drawn(DeviceKind kind, std::uint64_t seed)
      : dice(seed), rig(kind, static_cast<int>(kind == DeviceKind::kCuda ? 4 : dice.between(1, 6))) {
    constexpr std::array kRules{"W30", "345/2/5", "3D4,5/5"};
    Problem problem{rules::parse_rule(kRules[seed % 3])};
    const int dimensions = problem.dimensions();
    const bool has_replicas = dice.coin();
    std::vector<Point> splits = rig.splits(has_replicas ? kAxes : dimensions);
    std::erase_if(splits, [&](const Point& each) { return dimensions == 1 && each[kY] > 1; });
    const Point split = splits[dice.between(0, std::ssize(splits) - 1)];
    for (int axis = 0; axis < dimensions; ++axis) {
      problem.size[axis] = split[axis] + dice.between(0, axis == kX && dice.coin() ? 420 / dimensions / dimensions : 7);
      problem.boundaries[axis] = dice.between(0, 2) > 0 ? Boundary::kTorus : Boundary::kDead;
    }
    if (has_replicas) problem.set_replicas(std::vector(split[kZ] + dice.between(0, 3), Replica{problem.rule}));
    const Cuts cuts = dice.coin() ? random_cuts(problem, split, dice) : Cuts{};
    engine = rig.simulate(problem, {.split = split, .halo_depth = 1, .cuts = cuts});
    sampler.emplace(*engine, dice.between(problem.grid().cells() / 20 + 1, problem.grid().cells()));
    quantity.index = dice.coin() ? Quantity::kState : 1;
    fill(problem);
  }

  void fill(const Problem& problem) {
    CellArray cells(problem.grid());
    const Index percent = dice.between(10, 100);
    for (Index number = 0; number < problem.replica_count(); ++number) {
      const Box box = problem.replica_box(number);
      replicas.push_back({box.size(), {problem.wraps(kX), problem.wraps(kY), problem.wraps(kZ)}, {}});
      for_each_point(box, [&](const Point& cell) {
        const Index state = dice.between(1, 100) <= percent ? dice.between(0, problem.rule->states() - 1) : 0;
        cells.set(cell, static_cast<State>(state));
        replicas.back().values.push_back(real(quantity.index < 0 || state == 1 ? state : 0));
      });
      if (number < 2) groups.emplace_back();
      groups[number % 2].push_back(number);
    }
    engine->write(cells.tile(problem.grid(), problem.format().planes));
  }

  std::vector<double> values_of(const ReplicaGroup& group) const {
    std::vector<double> all;
    for (const Index number : group)
      all.insert(all.end(), replicas[number].values.begin(), replicas[number].values.end());
    return all;
  }

  Dice dice;
  Rig rig;
  std::unique_ptr<engine::Engine> engine;
  std::optional<engine::Sampler> sampler;
  Quantity quantity;
  std::vector<NaiveValues> replicas;
  std::vector<ReplicaGroup> groups;
};

class Analysed : public ::testing::TestWithParam<DeviceKind> {
 protected:
  void SetUp() override {
    if (GetParam() == DeviceKind::kCuda) {
      SKIP_WITHOUT_GPU();
    }
  }

  static void for_each_draw(const std::function<void(Drawn&)>& check) {
    for (std::uint64_t seed = 0; seed < (GetParam() == DeviceKind::kReference ? 150U : 9U); ++seed) {
      SCOPED_TRACE(fmt::format("seed {}", seed));
      Drawn drawn(GetParam(), seed);
      drawn.engine->inspect([&] { check(drawn); });
    }
  }
};
INSTANTIATE_TEST_SUITE_P(Reference, Analysed, ::testing::Values(DeviceKind::kReference));
INSTANTIATE_TEST_SUITE_P(Cpu, Analysed, ::testing::Values(DeviceKind::kCpu));
INSTANTIATE_TEST_SUITE_P(Gpu, Analysed, ::testing::Values(DeviceKind::kCuda));

TEST_P(Analysed, MeansAreThoseOfTheReplicas) {
  for_each_draw([](Drawn& drawn) {
    const Box whole = drawn.engine->plan().problem().replica_box(0);
    const Box box = drawn.dice.box_within(whole);
    std::vector<double> expected;
    for_each_point(box, [&](const Point& cell) {
      double sum = 0;
      for (const NaiveValues& replica : drawn.replicas) sum += replica.values[whole.index_of(cell)];
      expected.push_back(sum / real(std::ssize(drawn.replicas)));
    });
    EXPECT_EQ(engine::replica_means(*drawn.sampler, drawn.quantity, box), expected);
  });
}

TEST_P(Analysed, ExtremesAndBinsTakeInEveryValue) {
  for_each_draw([](Drawn& drawn) {
    const auto ranges = engine::extremes(*drawn.sampler, drawn.quantity, drawn.groups);
    const auto counts = engine::count_in_bins(*drawn.sampler, drawn.quantity, drawn.groups,
                                              std::vector(drawn.groups.size(), std::vector{0.5, 1.0, 1.5, 3.0}));
    for (std::size_t i = 0; i < drawn.groups.size(); ++i) {
      const std::vector<double> values = drawn.values_of(drawn.groups[i]);
      const auto at = [&](double value) { return static_cast<std::uint64_t>(std::ranges::count(values, value)); };
      EXPECT_EQ(ranges[i].low, std::ranges::min(values));
      EXPECT_EQ(ranges[i].high, std::ranges::max(values));
      EXPECT_TRUE(ranges[i].are_whole && ranges[i].are_finite);
      EXPECT_THAT(counts[i], ::testing::ElementsAre(at(0), 0, at(1), at(2) + at(3), at(4), 0));
    }
  });
}

void expect_pairs(const Drawn& drawn, const ReplicaGroup& group, int axis,
                  const std::vector<engine::Correlation>& found) {
  const std::vector<double> values = drawn.values_of(group);
  const double mean = std::reduce(values.begin(), values.end()) / real(std::ssize(values));
  const Index farthest = std::ssize(found) - 1;
  for (const Index distance : {Index{0}, farthest / 3, farthest / 2, farthest}) {
    NaiveValues::Pairs pairs;
    for (const Index number : group) drawn.replicas[number].add_pairs(axis, distance, mean, pairs);
    EXPECT_EQ(found[distance].pairs, pairs.count);
    EXPECT_EQ(found[distance].equal_pairs, pairs.equal);
    EXPECT_NEAR(found[distance].covariance, pairs.products / real(pairs.count), 1e-11);
  }
}

TEST_P(Analysed, CorrelationsReachAcrossBlocksAndRoundATorus) {
  for_each_draw([](Drawn& drawn) {
    const auto ranges = engine::extremes(*drawn.sampler, drawn.quantity, drawn.groups);
    for (int axis = 0; axis < drawn.engine->plan().problem().dimensions(); ++axis) {
      const Index farthest = drawn.dice.between(0, drawn.replicas.front().size[axis] - 1);
      const auto all = engine::correlations(*drawn.sampler, drawn.quantity, drawn.groups, ranges, axis, farthest);
      for (std::size_t i = 0; i < all.size(); ++i) expect_pairs(drawn, drawn.groups[i], axis, all[i]);
    }
  });
}

TEST_P(Analysed, ClustersAreThoseOfAFloodFill) {
  for_each_draw([](Drawn& drawn) {
    for (const bool diagonals : {false, true}) {
      const bool zeros = drawn.dice.coin();
      const auto all = engine::cluster_sizes(*drawn.sampler, drawn.quantity, drawn.groups, {diagonals, zeros}, 2);
      for (std::size_t i = 0; i < all.size(); ++i) {
        engine::ClusterSizes expected;
        for (const Index number : drawn.groups[i]) drawn.replicas[number].add_clusters(diagonals, zeros, expected);
        EXPECT_EQ(all[i], expected) << "diagonals " << diagonals;
      }
    }
  });
}

// With 10 values and 26 neighbours, each value is close to percolating, so clusters wind through every part.
TEST(Labelling, ThreadsShareALargeBox) {
  const Box grid = Box::of_size({70, 65, 61});
  NaiveValues cells{grid.size(), {true, false, true}, {}};
  Dice dice(1);
  for_each_point(grid, [&](const Point& /*cell*/) { cells.values.push_back(real(dice.between(0, 9))); });
  engine::ClusterSizes expected;
  cells.add_clusters(true, false, expected);
  const engine::Labelled found =
      engine::Labeller(grid, cells.wraps, {.diagonals = true}).label(cells.values, grid, grid, 3);
  EXPECT_EQ(found.closed, expected);
  EXPECT_TRUE(found.open.empty());
}

}  // namespace
}  // namespace halocell::test
