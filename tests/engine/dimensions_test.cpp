// Grids of one and of three dimensions, on every back end.
#include <algorithm>
#include <string>

#include "rules/catalogue.hpp"
#include "tests/engine/rig.hpp"
#include "tests/support/expect.hpp"

namespace halocell::test {
namespace {

using ::testing::Values;

class LinesAndSolids : public ::testing::TestWithParam<DeviceKind> {
 protected:
  void SetUp() override {
    if (GetParam() == DeviceKind::kCuda) {
      SKIP_WITHOUT_GPU();
    }
  }

  /// A kernel costs a compilation for each rule, so only the reference device takes them all.
  static void expect_naive_cells(std::vector<NaiveRule> rules) {
    if (GetParam() != DeviceKind::kReference) rules.resize(2);
    for (const int slices : {1, 2, 3, 8}) {
      const Rig rig(GetParam(), slices);
      for (std::size_t i = 0; i < rules.size(); ++i) rig.expect_naive_cells(rules[i], slices + 100 * i);
    }
  }

  /// Against one block on the reference device.
  static void expect_one_checksum(const Problem& problem, Index steps, Index deep) {
    const auto totals = [&](const Rig& rig, const Layout& layout) {
      const auto engine = rig.simulate(problem, layout);
      engine->seed({0.4, 11});
      engine->advance(steps);
      return engine->totals();
    };
    const Totals expected = totals(Rig(DeviceKind::kReference, 1), {});
    EXPECT_GT(expected.population, 0);
    for (const int slices : {1, 2, 3, 8}) {
      const Rig rig(GetParam(), slices);
      for (const Point& split : rig.splits(problem.dimensions())) {
        for (const Index depth : {Index{1}, deep}) {
          EXPECT_EQ(totals(rig, {.split = split, .halo_depth = depth}), expected)
              << format_extents(split, kAxes) << " at depth " << depth;
        }
      }
    }
  }
};

std::string device_name(const ::testing::TestParamInfo<DeviceKind>& tested) {
  return std::string(name_of(tested.param));
}

INSTANTIATE_TEST_SUITE_P(Host, LinesAndSolids, Values(DeviceKind::kReference, DeviceKind::kCpu), device_name);
INSTANTIATE_TEST_SUITE_P(Gpu, LinesAndSolids, Values(DeviceKind::kCuda), device_name);

// OEIS A051023.
TEST_P(LinesAndSolids, Rule30HasItsCentreColumn) {
  const Rig rig(GetParam(), 2);
  const auto engine = rig.simulate({rules::parse_rule("W30"), {101, 1, 1}, all_axes(Boundary::kDead)}, {});
  Tile centre(Box::rectangle(50, 0, 1, 1), 1);
  centre.fill(50, 0, 1, 1);
  engine->write(centre);
  std::string column;
  for (int generation = 0; generation < 40; ++generation) {
    column += std::to_string(engine->read(0, centre.box()).at(50, 0));
    engine->advance(1);
  }
  EXPECT_EQ(column, "1101110011000101100100111010111001110101");
}

// Bays found that under this rule two layers of Conway's glider move as one does in Life.
TEST_P(LinesAndSolids, AGliderCrossesEdgesOfBlocksAndOfTheTorusInEachPlane) {
  constexpr Index kSide = 13;
  const Rig rig(GetParam(), 8);
  const Problem problem{rules::parse_rule("3D5..7/6"), {kSide, kSide, kSide}};
  for (int across = 0; across < kAxes; ++across) {
    const auto glider = [&](Index moved) {
      CellArray cells(problem.grid());
      for (const Point& flat : {Point{1, 0}, Point{2, 1}, Point{0, 2}, Point{1, 2}, Point{2, 2}}) {
        for (const Index layer : {6, 7}) {
          Point cell{layer, (flat[kX] + moved) % kSide, (flat[kY] + moved) % kSide};
          std::rotate(cell.begin(), cell.begin() + across, cell.end());
          cells.set(cell, 1);
        }
      }
      return cells;
    };
    const auto engine = rig.simulate(problem, {.split = Point{2, 2, 2}, .halo_depth = 2});
    engine->write(glider(0).tile(problem.grid(), 1));
    for (Index moved = 5; moved <= 15; moved += 5) {
      engine->advance(20);
      expect_cells(*engine, glider(moved));
    }
  }
}

TEST_P(LinesAndSolids, ALineGivesTheNaiveCells) { expect_naive_cells(naive_line_rules()); }

TEST_P(LinesAndSolids, ASolidGivesTheNaiveCellsOnEverySplit) { expect_naive_cells(naive_solid_rules()); }

TEST_P(LinesAndSolids, ASoupHasOneChecksumOnAnySplitAndDepth) {
  for (const Boundary boundary : {Boundary::kTorus, Boundary::kDead}) {
    expect_one_checksum({rules::parse_rule("W45"), {9001, 1, 1}, all_axes(boundary)}, 50, 37);
    expect_one_checksum({rules::parse_rule(naive_solid_rules().front().name), {37, 15, 14}, all_axes(boundary)}, 4, 3);
  }
}

}  // namespace
}  // namespace halocell::test
