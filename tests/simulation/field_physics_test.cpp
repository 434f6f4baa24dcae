// The built-in C++ rules against exact solutions.
#include <cmath>
#include <numbers>

#include "tests/simulation/field_run.hpp"

namespace halocell::test {
namespace {

using std::numbers::pi;
using ::testing::Each;

using FieldPhysics = FieldRun;
INSTANTIATE_TEST_SUITE_P(Cpu, FieldPhysics, ::testing::Values(DeviceKind::kCpu));
INSTANTIATE_TEST_SUITE_P(Gpu, FieldPhysics, ::testing::Values(DeviceKind::kCuda));

TEST_P(FieldPhysics, ASineWaveDecaysUnderHeatAtTheStencilsExactRate) {
  constexpr Index kWidth = 90, kHeight = 50, kSteps = 203;
  std::vector<double> wave;
  for_each_point(Box::rectangle(0, 0, kWidth, kHeight), [&](const Point& cell) {
    wave.push_back(
        std::sin(2 * pi * (2 * static_cast<double>(cell[kX]) / kWidth + static_cast<double>(cell[kY]) / kHeight)));
  });
  start_from(npy_bytes("'<f8'", "50, 90", wave), "heat", {{"diffusivity", 0.125}});
  const std::vector<float> later = cells_after<float>(kSteps);
  const double decay =
      std::pow(1 - 0.5 * (std::pow(std::sin(2 * pi / kWidth), 2) + std::pow(std::sin(pi / kHeight), 2)), kSteps);
  ASSERT_EQ(later.size(), wave.size());
  for (std::size_t i = 0; i < wave.size(); ++i) ASSERT_NEAR(later[i], decay * wave[i], 2e-6) << i;
}

TEST_P(FieldPhysics, ATaylorGreenVortexLosesEnergyAtItsViscosity) {
  for (const double viscosity : {0.02, 0.1}) {
    start("lbm-d2q9", "64x64", {{"viscosity", viscosity}, {"speed", 0.02}});
    options.outputs = {.stats = stats, .stats_every = 100};
    go(600);
    const std::vector<double> energy = column("energy");
    EXPECT_NEAR(energy[0], 0.02 * 0.02 / 4, 1e-7);
    EXPECT_NEAR(std::log(energy[1] / energy[6]) / 500 / (4 * std::pow(2 * pi / 64, 2)) / viscosity, 1, 0.005);
    EXPECT_THAT(column("density"), Each(::testing::DoubleNear(1, 3e-5)));
  }
}

TEST_P(FieldPhysics, ABeltramiFlowLosesEnergyAtItsViscosity) {
  for (const double viscosity : {0.02, 0.1}) {
    start("lbm-d3q19", "32x32x32", {{"viscosity", viscosity}, {"speed", 0.01}});
    options.outputs = {.stats = stats, .stats_every = 100};
    go(300);
    const std::vector<double> energy = column("energy");
    EXPECT_NEAR(energy[0], 1.5 * 0.01 * 0.01, 1e-7);
    EXPECT_NEAR(std::log(energy[1] / energy[3]) / 200 / (2 * std::pow(2 * pi / 32, 2)) / viscosity, 1, 0.005);
    EXPECT_THAT(column("density"), Each(::testing::DoubleNear(1, 1e-6)));
  }
}

TEST_P(FieldPhysics, GravityDrivesPoiseuillesFlowBetweenWalls) {
  constexpr double kViscosity = 0.1, kGravity = 2e-5, kGap = 24;
  for (const auto& [size, walls] : {std::pair{"4x24x3", "torus,dead,torus"}, {"4x3x24", "torus,torus,dead"}}) {
    start("lbm-d3q19", size, {{"viscosity", kViscosity}, {"speed", 0}, {"gravity", kGravity}});
    request.boundary = Sourced{walls};
    EXPECT_NEAR(observed(go(6000), "velocity_x") / (kGravity * kGap * kGap / (12 * kViscosity)), 1, 0.005) << walls;
  }
}

TEST_P(FieldPhysics, AnEpidemicFollowsItsChances) {
  soup("sir", "600x500", 0.2, {{"infection", 0.3}, {"recovery", 0.25}});
  const Record record = go(1);
  EXPECT_NEAR(observed(record, "susceptible"), 0.8 * std::pow(1 - 0.2 * 0.3, 4), 0.005);
  EXPECT_NEAR(observed(record, "recovered"), 0.2 * 0.25, 0.002);
}

TEST_P(FieldPhysics, GrayScottFindsTheSteadyStateOfItsReaction) {
  constexpr double kFeed = 0.04, kKill = 0.05;
  const double v = (kFeed + std::sqrt(kFeed * kFeed - 4 * kFeed * std::pow(kFeed + kKill, 2))) / (2 * (kFeed + kKill));
  start_from(npy_bytes("[('u', '<f4'), ('v', '<f4')]", "1, 1", std::vector{0.3F, 0.3F}), "gray-scott",
             {{"feed", kFeed}, {"kill", kKill}});
  const Record record = go(2000);
  EXPECT_NEAR(observed(record, "v"), v, 1e-5);
  EXPECT_NEAR(observed(record, "u"), (kFeed + kKill) / v, 1e-5);
}

class Discs : public FieldRun {
 protected:
  static constexpr Index kSide = 12;

  struct Cell {
    std::array<std::uint32_t, 4> id;
    std::array<float, 4> px, py, vx, vy, spin, load;
    std::array<std::uint32_t, 24> partner;
    std::array<float, 24> stretch;
  };
  struct Disc {
    double x, y, vx, vy, spin = 0;
  };

  /// With no gravity.
  void throw_discs(const std::vector<Disc>& discs, Parameters parameters) {
    std::vector<Cell> cells(kSide * kSide);
    for (std::size_t i = 0; i < discs.size(); ++i) {
      const Disc& disc = discs[i];
      Cell& cell = cells[static_cast<Index>(disc.y) * kSide + static_cast<Index>(disc.x)];
      const auto slot = std::ranges::find(cell.id, 0) - cell.id.begin();
      cell.id.at(slot) = i + 1;
      cell.px[slot] = static_cast<float>(std::fmod(disc.x, 1));
      cell.py[slot] = static_cast<float>(std::fmod(disc.y, 1));
      cell.vx[slot] = static_cast<float>(disc.vx);
      cell.vy[slot] = static_cast<float>(disc.vy);
    }
    std::string type = "[('id', '<u4', (4,))";
    for (const char* name : {"px", "py", "vx", "vy", "spin", "load"})
      type += fmt::format(", ('{}', '<f4', (4,))", name);
    parameters.push_back({"fall_speed", 0});
    start_from(npy_bytes(type + ", ('partner', '<u4', (24,)), ('stretch', '<f4', (24,))]", "12, 12", cells), "granular",
               parameters);
  }

  std::vector<Disc> two_after(Index steps) {
    std::vector<Disc> discs(2);
    const std::vector<Cell> cells = cells_after<Cell>(steps);
    for_each_point(Box::rectangle(0, 0, kSide, kSide), [&](const Point& at) {
      const Cell& cell = cells[at[kY] * kSide + at[kX]];
      for (std::size_t i = 0; i < cell.id.size() && cell.id[i] != 0; ++i) {
        discs.at(cell.id[i] - 1) = {static_cast<double>(at[kX]) + cell.px[i], static_cast<double>(at[kY]) + cell.py[i],
                                    cell.vx[i], cell.vy[i], cell.spin[i]};
      }
    });
    return discs;
  }
};
INSTANTIATE_TEST_SUITE_P(Cpu, Discs, ::testing::Values(DeviceKind::kCpu));
INSTANTIATE_TEST_SUITE_P(Gpu, Discs, ::testing::Values(DeviceKind::kCuda));

TEST_P(Discs, AHeadOnCollisionHasTheDampersRestitutionAndKeepsMomentum) {
  for (const double damping : {0.0, 0.3}) {
    throw_discs({{5.4, 6.5, 0.0015, 0}, {6.5, 6.5, -0.0005, 0}}, {{"damping", damping}, {"contact_steps", 400}});
    const std::vector<Disc> after = two_after(700);
    EXPECT_NEAR((after[1].vx - after[0].vx) / 0.002, std::exp(-pi * damping / std::sqrt(1 - damping * damping)), 0.003);
    EXPECT_NEAR(after[0].vx + after[1].vx, 0.001, 1e-8);
  }
}

TEST_P(Discs, AGlancingCollisionAcrossBlocksTradesOrbitForSpin) {
  const auto turning = [](const std::vector<Disc>& discs) {
    double sum = 0;
    for (const Disc& disc : discs) sum += disc.x * disc.vy - disc.y * disc.vx + 0.45 * 0.45 / 2 * disc.spin;
    return sum;
  };
  const std::vector<Disc> before{{5.3, 5.8, 0.002, 0}, {6.3, 6.3, 0, 0}};
  throw_discs(before, {{"contact_steps", 200}});
  use(GetParam(), 4);
  options.layout = {.split = Point{2, 2, 1}};
  const std::vector<Disc> after = two_after(500);
  EXPECT_GT(std::abs(after[0].spin), 5e-4);
  EXPECT_NEAR(after[0].spin, after[1].spin, 1e-8);
  EXPECT_NEAR(after[0].vx + after[1].vx, 0.002, 1e-8);
  EXPECT_NEAR(after[0].vy + after[1].vy, 0, 1e-8);
  EXPECT_NEAR(turning(after), turning(before), 2e-7);
}

TEST_P(Discs, AFifthInOneCellIsAnErrorThatNamesTheCell) {
  throw_discs({{6.3, 4.3, 0, 0}, {6.7, 4.3, 0, 0}, {6.3, 4.7, 0, 0}, {6.7, 4.7, 0, 0}, {5.95, 4.5, 0.1, 0}},
              {{"contact_steps", 10000}});
  EXPECT_THAT(going(3), is_refused_with("a cell is full"));
  EXPECT_THAT(going(3), is_refused_with("at (6, 4) in generation 0"));
}

TEST_P(Discs, PileUpAlikeInOneLoopAndInTwoAndNoneIsLost) {
  start("granular", "21x14", {{"fall_speed", 0.04}});
  options.outputs = {.stats = stats, .stats_every = 100};
  const Record dense = go(1500);
  EXPECT_THAT(column("discs"), Each(column("discs").front()));
  EXPECT_GT(observed(dense, "contacts"), observed(dense, "discs"));
  request.rule_options.parameters.push_back({"one_loop", 1});
  EXPECT_EQ(go(1500).totals, dense.totals);
}

}  // namespace
}  // namespace halocell::test
