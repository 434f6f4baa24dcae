// Where cuts go and when they move, on made-up devices and times.
#include "simulation/balance/balancer.hpp"

#include "rules/catalogue.hpp"
#include "tests/support/cell_array.hpp"
#include "tests/support/expect.hpp"

namespace halocell::test {
namespace {

using simulation::CutLimits;
using ::testing::ElementsAre;

/// Devices on a grid of which only one box is computed.
struct Cluster {
  explicit Cluster(const Point& blocks, const Point& size = {4096, 4096, 1})
      : problem{rules::parse_rule(size[kZ] > 1 ? "3D4,5/5" : "Life"), size},
        partition(problem, blocks),
        active(problem.grid()),
        slowness(partition.blocks(), 1) {}

  double work_of(Index block) const { return real(partition.box(block).intersection(active).cells()); }

  simulation::WorkMap map() const {
    std::vector<simulation::WorkProfile> profiles(partition.blocks());
    for (Index block = 0; block < partition.blocks(); ++block) {
      const Box box = partition.box(block);
      for (int axis = 0; axis < kAxes && work_of(block) > 0; ++axis) {
        const Box part = box.intersection(active);
        const double thickness = real(box.extent(axis)) / simulation::kWorkSlabs;
        for (int slab = 0; slab < simulation::kWorkSlabs; ++slab) {
          const double low = real(box.low[axis]) + slab * thickness;
          const double within = std::min(low + thickness, real(part.high[axis])) - std::max(low, real(part.low[axis]));
          profiles[block][axis][slab] = work_of(block) * std::max(within, 0.0) / real(part.extent(axis));
        }
      }
    }
    return {partition, profiles};
  }

  double busiest() const {
    double most = 0;
    for (Index block = 0; block < partition.blocks(); ++block) most = std::max(most, slowness[block] * work_of(block));
    return most;
  }
  void cut(const Cuts& cuts) { partition = Partition(problem, partition.split(), cuts); }
  /// How many times quicker it is with the chosen cuts.
  double speed_up(const CutLimits& limits = {}) {
    const double before = busiest();
    cut(simulation::choose_cuts(problem, map(), slowness, limits));
    return before / busiest();
  }

  /// Steps as a run does, and gives the time. `change` comes before each stretch.
  double run(double generations, const std::function<void(double done)>& change = {}) {
    double seconds = 0;
    for (double done = 0; done < generations;) {
      if (change) change(done);
      const double each = kFixedSeconds + kCellSeconds * busiest() + (moves % 2 == 1 ? harm_seconds : 0);
      const double count = std::ceil(balancer.stretch_seconds() / each);
      simulation::Stretch stretch{static_cast<Index>(count), count * each};
      for (Index block = 0; block < partition.blocks(); ++block)
        stretch.devices.push_back(
            {count * (kFixedSeconds + kCellSeconds * slowness[block] * work_of(block)), work_of(block)});
      done += count;
      seconds += stretch.seconds;
      if (!balancer.take(stretch)) continue;
      const auto move = balancer.decide(problem, map(), {generations - done, move_seconds, {.thinnest = {8, 8, 1}}});
      if (!move) continue;
      balancer.moved(partition, *move, move_seconds);
      cut(move->cuts);
      seconds += move_seconds;
      ++moves;
    }
    return seconds;
  }

  static constexpr double kCellSeconds = 1e-9;
  static constexpr double kFixedSeconds = 1e-5;

  Problem problem;
  Partition partition;
  Box active;
  std::vector<double> slowness;
  simulation::Balancer balancer;
  double move_seconds = 0.05;
  /// What every other move adds to a generation, unseen by the devices' timers.
  double harm_seconds = 0;
  int moves = 0;
};

TEST(CutChoice, GivesASlowDeviceLessAlongOneAxisOrTwo) {
  Cluster rows({1, 4, 1});
  rows.slowness[1] = 5;
  EXPECT_NEAR(rows.speed_up(), 4, 0.01);
  EXPECT_THAT(rows.partition.cuts()[kY], ElementsAre(1280, 1536, 2816));
  Cluster squares({2, 2, 1});
  squares.slowness[1] = 5;
  EXPECT_GT(squares.speed_up(), 2.55);  // The best has sides in the ratio of 1 to the root of 5, and 2.62.
}

TEST(CutChoice, SharesOutWorkThatLiesInAPartOfOneBlock) {
  for (const Point& split : {Point{1, 8, 1}, Point{8, 1, 1}, Point{2, 4, 1}, Point{4, 2, 1}, Point{2, 2, 2}}) {
    for (const Index corner : {0, 1600, 3776}) {
      Cluster cluster(split, {4096, 4096, split[kZ] > 1 ? 4096 : 1});
      cluster.active = Box::of_size({320, 320, 320}).shifted({corner, corner, 0}).intersection(cluster.problem.grid());
      EXPECT_GT(cluster.speed_up(), 7.5) << format_extents(split, kAxes) << " from " << corner;
    }
  }
}

TEST(CutChoice, KeepsItsLimitsAndNeverDoesHarm) {
  for (std::uint64_t seed = 0; seed < 20; ++seed) {
    Dice dice(seed);
    Cluster cluster({dice.between(1, 3), dice.between(2, 4), 1}, {4128, dice.between(2000, 3000), 1});
    if (dice.coin()) cluster.active = dice.box_within(cluster.problem.grid());
    for (double& each : cluster.slowness) each = real(dice.between(1, 4));
    CutLimits limits{.grain = {8, 1, 1}, .thinnest = {100, dice.between(1, 200), 1}};
    limits.most_cells.assign(cluster.slowness.size(), 1.5 * real(cluster.partition.largest().cells()));
    EXPECT_GT(cluster.speed_up(limits), 0.95) << seed;  // Slabs blur the work's edges.
    EXPECT_LE(real(cluster.partition.largest().cells()), limits.most_cells.front()) << seed;
    for (const int axis : {kX, kY}) EXPECT_GE(cluster.partition.thinnest(axis), limits.thinnest[axis]) << seed;
    for (const Index cut : cluster.partition.cuts()[kX]) EXPECT_EQ(cut % 8, 0) << seed;
  }
}

TEST(Balancer, MovesOnceForASlowDeviceAndBackWhenItRecovers) {
  Cluster cluster({1, 4, 1});
  cluster.slowness[2] = 5;
  const double unbalanced = 2000 * Cluster::kCellSeconds * cluster.busiest();
  EXPECT_LT(cluster.run(2000), unbalanced / 3);
  EXPECT_EQ(cluster.moves, 1);
  cluster.slowness[2] = 1;
  cluster.run(10000);
  EXPECT_EQ(cluster.moves, 2);
  EXPECT_THAT(cluster.partition.cuts()[kY], ElementsAre(1024, 2048, 3072));
}

TEST(Balancer, StaysWhereAMoveWouldNotPay) {
  const auto moves = [](double slowness, double generations, double move_seconds, Index in_turn = 1) {
    Cluster cluster({1, 4, 1});
    cluster.slowness[0] = slowness;
    cluster.move_seconds = move_seconds;
    cluster.balancer = simulation::Balancer(in_turn);
    cluster.run(generations);
    return cluster.moves;
  };
  EXPECT_EQ(moves(5, 1000, 1), 1);
  EXPECT_EQ(moves(5, 1000, 10), 0);
  EXPECT_EQ(moves(5, 40, 0.001), 0);
  EXPECT_EQ(moves(1.1, 1e5, 0.001), 0);
  EXPECT_EQ(moves(5, 1000, 1, 4), 0);
}

TEST(Balancer, TakesNoNoticeOfNoise) {
  for (std::uint64_t seed = 0; seed < 5; ++seed) {
    Dice dice(seed);
    Cluster cluster({1, 4, 1});
    // In each stretch another device is held up, by as much as three times.
    std::size_t unlucky = 0;
    cluster.run(1e4, [&](double /*done*/) {
      for (double& each : cluster.slowness) each = real(dice.between(90, 110)) / 100;
      unlucky = (unlucky + dice.between(1, 3)) % 4;
      cluster.slowness[unlucky] *= real(dice.between(1, 3));
    });
    EXPECT_EQ(cluster.moves, 0) << seed;
  }
}

TEST(Balancer, TiresOfDevicesThatAreSlowInTurn) {
  Cluster cluster({1, 2, 1});
  cluster.run(1e5, [&](double done) {
    cluster.slowness = {1, 1};
    cluster.slowness[static_cast<Index>(done / 300) % 2] = 3;
  });
  EXPECT_LE(cluster.moves, 8);
}

TEST(Balancer, TakesBackAMoveThatDidHarm) {
  Cluster cluster({1, 4, 1});
  cluster.slowness[0] = 2;
  cluster.harm_seconds = 0.01;
  cluster.run(1000);
  EXPECT_EQ(cluster.moves, 2);
  EXPECT_THAT(cluster.partition.cuts()[kY], ElementsAre(1024, 2048, 3072));
}

TEST(Balancer, FollowsAFireFromACorner) {
  for (const Point& split : {Point{1, 8, 1}, Point{2, 4, 1}}) {
    const auto seconds = [&](double move_seconds) {
      Cluster cluster(split, {16384, 16384, 1});
      cluster.move_seconds = move_seconds;
      return cluster.run(8000, [&](double done) {
        const auto side = static_cast<Index>(100 + done / 2);
        cluster.active = Box::rectangle(0, 0, side, side);
      });
    };
    EXPECT_GT(seconds(1e9) / seconds(0.05), 2.5) << format_extents(split, 2);
  }
}

}  // namespace
}  // namespace halocell::test
