#include <set>

#include "rules/catalogue.hpp"
#include "tests/engine/naive_seams.hpp"
#include "tests/support/expect.hpp"

namespace halocell::test {
namespace {

using ::testing::TestParamInfo;
using ::testing::Values;

class OnEveryBackend : public ::testing::TestWithParam<DeviceKind> {
 protected:
  void SetUp() override {
    if (on_gpu()) {
      SKIP_WITHOUT_GPU();
    }
  }
  static bool on_gpu() { return GetParam() == DeviceKind::kCuda; }
};

std::string backend_name(const TestParamInfo<DeviceKind>& tested) { return std::string(name_of(tested.param)); }

INSTANTIATE_TEST_SUITE_P(Host, OnEveryBackend, Values(DeviceKind::kCpu, DeviceKind::kReference), backend_name);
INSTANTIATE_TEST_SUITE_P(Gpu, OnEveryBackend, Values(DeviceKind::kCuda), backend_name);

Problem life(Index width, Index height, Boundary boundary = Boundary::kTorus) {
  return {rules::parse_rule("Life"), {width, height, 1}, all_axes(boundary)};
}

/// It heads down and to the right, a cell every 4 generations.
NaiveGrid glider_at(Index x, Index y, Index width, Index height) {
  NaiveGrid grid{width, height};
  for (const Point& cell : {Point{1, 0}, Point{2, 1}, Point{0, 2}, Point{1, 2}, Point{2, 2}}) {
    grid.at((x + cell[kX]) % width, (y + cell[kY]) % height) = 1;
  }
  return grid;
}

Totals soup_totals(const Rig& rig, const Problem& problem, const Layout& layout, Index steps, bool graphs = true) {
  const auto engine = rig.simulate(problem, layout, graphs);
  engine->seed({0.4, 11});
  engine->advance(steps);
  return engine->totals();
}

TEST(NaiveGrid, TurnsABlinkerAndLosesOneThatCrossesADeadEdge) {
  const NaiveGrid across = NaiveGrid::drawn({".ooo.", ".....", ".....", "....."});
  EXPECT_EQ(across.stepped("B3/S23", 1), NaiveGrid::drawn({"..o..", "..o..", ".....", "..o.."}));
  EXPECT_EQ(across.stepped("B3/S23", 2, true, false).population(), 0);
}

TEST_P(OnEveryBackend, OneBlockGivesTheNaiveCells) {
  Rig(GetParam(), 1).expect_naive_cells({.count = 30, .rules = on_gpu() ? 3 : 5});
}

TEST_P(OnEveryBackend, AnySplitAndDepthGiveTheNaiveCells) {
  for (const int slices : {2, 3, 4, 6, 9}) {
    Rig(GetParam(), slices).expect_naive_cells({.count = 10, .rules = on_gpu() ? 3 : 5});
  }
}

TEST_P(OnEveryBackend, TwistedAndShiftedEdgesGiveTheNaiveCells) {
  for (const int slices : {1, 2, 4, 6}) expect_naive_surfaces(Rig(GetParam(), slices), slices);
}

TEST_P(OnEveryBackend, RowsLongerThanATileOrAWarpGiveTheNaiveCells) {
  Rig(GetParam(), 2).expect_naive_cells({.count = 4, .rules = 2, .widest = 15000, .tallest = 8});
}

TEST_P(OnEveryBackend, EveryGridOfUpToThreeCellsASideGivesTheNaiveCells) {
  const Rig rig(GetParam(), 1);
  for (Index config = 0; config < 9; ++config) {
    for (const bool wraps : {true, false}) {
      const NaiveGrid start = NaiveGrid::random(1 + config % 3, 1 + config / 3, config);
      const Boundaries boundaries = all_axes(wraps ? Boundary::kTorus : Boundary::kDead);
      const auto engine = rig.simulate({rules::parse_rule("B017/S1"), {start.width, start.height, 1}, boundaries}, {});
      write_cells(*engine, start);
      engine->advance(5);
      expect_cells(*engine, start.stepped("B017/S1", 5, wraps, wraps));
    }
  }
}

TEST_P(OnEveryBackend, AGliderCrossesCornersOfBlocksAndOfTheTorus) {
  const Rig rig(GetParam(), 4);
  const auto engine = rig.simulate(life(70, 70), {.split = Point{2, 2, 1}, .halo_depth = 3});
  write_cells(*engine, glider_at(0, 0, 70, 70));
  for (Index moved = 17; moved <= 85; moved += 17) {
    engine->advance(Index{4} * 17);
    expect_cells(*engine, glider_at(moved, moved, 70, 70));
  }
}

TEST_P(OnEveryBackend, CellsWrittenBetweenStepsReachTheNeighbours) {
  const Rig rig(GetParam(), 2);
  const auto engine = rig.simulate(life(50, 41), {.halo_depth = 4});
  for (const std::uint64_t seed : {1, 2}) {
    const NaiveGrid start = NaiveGrid::random(50, 41, seed);
    write_cells(*engine, start);
    engine->advance(7);
    expect_cells(*engine, start.stepped("B3/S23", 7));
  }
}

TEST_P(OnEveryBackend, ASoupHasOneChecksumOnAnySlicesWithGraphsOrWithout) {
  const Problem problem = on_gpu() ? life(4099, 2053) : life(203, 101);
  const Index steps = on_gpu() ? 1001 : 37;
  const Totals expected = soup_totals(Rig(DeviceKind::kCpu, 1), problem, {}, steps);
  EXPECT_GT(expected.population, 0);
  for (const int slices : {1, 2, 3, 6, 8}) {
    const Rig rig(GetParam(), slices);
    for (const bool graphs : {true, false}) {
      EXPECT_EQ(soup_totals(rig, problem, {}, steps, graphs), expected) << slices << " slices, graphs " << graphs;
    }
  }
}

TEST_P(OnEveryBackend, TheChecksumTellsAMovedPatternFromTheOriginal) {
  const Rig rig(GetParam(), 1);
  const auto engine = rig.simulate(life(200, 20), {});
  std::set<std::uint64_t> checksums;
  for (const Point& corner : {Point{0, 0}, Point{1, 0}, Point{0, 1}, Point{32, 0}, Point{64, 0}, Point{128, 0}}) {
    write_cells(*engine, glider_at(corner[kX], corner[kY], 200, 20));
    EXPECT_TRUE(checksums.insert(engine->totals().checksum).second);
  }
}

TEST_P(OnEveryBackend, EachDevicesPhasesAddUpToTheSteppingTime) {
  const Rig rig(GetParam(), 2);
  for (const bool overlap : {true, false}) {
    const auto engine = rig.simulate(life(300, 200), {.halo_depth = 4, .overlap = overlap});
    engine->seed({});
    engine->advance(20);
    const double whole = engine->step_seconds();
    ASSERT_EQ(engine->phase_times().size(), 2);
    for (const PhaseTimes& times : engine->phase_times()) {
      EXPECT_GE(times.timed_rounds, 1);
      EXPECT_NEAR(times.interior_seconds + times.boundary_seconds + times.packing_seconds + times.waiting_seconds,
                  whole, 0.01 * whole);
    }
  }
}

TEST_P(OnEveryBackend, ProgressNeverGoesBackOrPastTheEnd) {
  const Rig rig(GetParam(), 1);
  std::vector<Index> heard;
  rig.simulate(life(64, 64), {.halo_depth = 3})->advance(50, [&](Index done) { heard.push_back(done); });
  ASSERT_EQ(heard.size(), 17);
  EXPECT_TRUE(std::ranges::is_sorted(heard));
  EXPECT_GT(heard.back(), 0);
  EXPECT_LE(heard.back(), 50);
}

// Grids that a naive model can follow are too small for these configs to be chosen.
TEST(GpuSimulation, InterleavedWordsGiveTheNaiveCells) {
  SKIP_WITHOUT_GPU();
  const Rig rig(DeviceKind::kCuda, 2);
  for (const int interleave : {2, 4}) {
    rig.expect_naive_cells(
        {.count = 8, .rules = 2, .widest = 9000, .tallest = 16, .config = KernelConfig{interleave, 4, 4, 128}});
  }
}

TEST(LongSimulation, ThousandsOfDrawsGiveTheNaiveCells) {
  for (int slices = 1; slices <= 12; ++slices) {
    Rig(DeviceKind::kCpu, slices).expect_naive_cells({.count = 150, .widest = 400, .first_seed = 1000});
    Rig(DeviceKind::kReference, slices).expect_naive_cells({.count = 30, .first_seed = 2000});
  }
}

}  // namespace
}  // namespace halocell::test
