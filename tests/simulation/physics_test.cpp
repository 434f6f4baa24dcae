// Whole runs against published and exact values.
#include <cmath>
#include <numbers>

#include "compiler/ir/chance.hpp"
#include "tests/simulation/measured_run.hpp"

namespace halocell::test {
namespace {

using ::testing::Each;
using ::testing::ElementsAre;

class Physics : public MeasuredRun, public ::testing::WithParamInterface<DeviceKind> {
 protected:
  void SetUp() override {
    if (GetParam() == DeviceKind::kCuda) {
      SKIP_WITHOUT_GPU();
    }
    use(GetParam(), 1);
  }
};
INSTANTIATE_TEST_SUITE_P(Cpu, Physics, ::testing::Values(DeviceKind::kCpu));
INSTANTIATE_TEST_SUITE_P(Gpu, Physics, ::testing::Values(DeviceKind::kCuda));

TEST_P(Physics, IsingHasOnsagersMagnetisationAndEnergyAtTemperatureTwo) {
  soup("ising", "512x128", 1, {{"temperature", 2}});
  options.outputs = {.stats_every = 5, .burn_in = 200};
  const std::vector<MeanEstimate> means = go(3400).results.front().means;
  const MeanEstimate magnetisation = estimate_of(means, "magnetisation");
  EXPECT_NEAR(magnetisation.mean, 0.9113, 0.001);
  EXPECT_NEAR(magnetisation.mean, std::pow(1 - std::pow(std::sinh(1.0), -4), 0.125), 4 * *magnetisation.error);
  EXPECT_NEAR(estimate_of(means, "energy").mean, -1.745565, 0.0015);
  EXPECT_NEAR(estimate_of(means, "specific_heat").mean, 0.7249, 0.15);
  EXPECT_NEAR(estimate_of(means, "binder").mean, 2.0 / 3, 1e-4);
}

TEST_P(Physics, AtTheThresholdOfDirectedPercolationTheDensityFallsAsAPower) {
  soup("domany-kinzel", "1048576", 1, {{"p1", 0.705485}, {"p2", 0.705485}});
  options.outputs = {.stats = stats, .stats_per_decade = 2};
  go(3162);
  ASSERT_THAT(column("generation"), ElementsAre(0, 1, 3, 10, 32, 100, 316, 1000, 3162));
  const std::vector<double> density = column("density");
  EXPECT_NEAR(std::log(density[8] / density[5]) / std::log(31.62), -0.159, 0.008);
}

TEST_P(Physics, TheGasesKeepTheirMassAndMomentumExactly) {
  options.outputs = {.stats = stats, .stats_every = 7, .burn_in = 0};
  for (const char* gas : {"hpp", "fhp"}) {
    soup(gas, "131x77", 0.3);
    const Result result = go(140).results.front();
    for (const char* name : {"mass", "momentum_x", "momentum_y"}) {
      EXPECT_NE(column(name).front(), 0) << gas << " " << name;
      EXPECT_THAT(column(name), Each(column(name).front())) << gas << " " << name;
      EXPECT_EQ(estimate_of(result.means, name).error, std::nullopt) << gas << " " << name;
    }
    EXPECT_NE(column("population").front(), column("population").back()) << gas;
  }
}

TEST_P(Physics, AChanceHoldsToItsLastBinaryDigit) {
  constexpr Index kCells = Index{1} << 22;
  const auto births = [&](double chance) {
    soup("domany-kinzel", std::to_string(kCells), 1, {{"p2", chance}});
    return static_cast<double>(go(1).totals.population);
  };
  EXPECT_EQ(births(0), 0);
  EXPECT_EQ(births(1), kCells);
  for (const double chance : {0.3, 1e-4}) {
    EXPECT_NEAR(births(chance), chance * kCells, 4 * std::sqrt(chance * (1 - chance) * kCells));
  }

  // Bisecting finds the least random number of all. Its cell is born with a chance of 2^-32 more than that, and no
  // less.
  soup("domany-kinzel", "64", 1);
  const auto any_born = [&](std::uint64_t threshold) {
    request.rule_options.parameters = {{"p2", std::ldexp(static_cast<double>(threshold), -32)}};
    return go(1).totals.population > 0;
  };
  use(DeviceKind::kReference, 1);
  std::uint64_t least = 0;
  for (std::uint64_t bit = std::uint64_t{1} << 31; bit > 0; bit /= 2) least += any_born(least + bit) ? 0 : bit;
  use(GetParam(), 1);
  EXPECT_FALSE(any_born(least));
  EXPECT_TRUE(any_born(least + 1));
  EXPECT_EQ(threshold_of(0x1p-32), 1);
}

TEST_P(Physics, EachRuleGivesOneChecksumAcrossAResume) {
  const std::vector<std::pair<std::string, std::string>> rules{{"ising", "38x22"},       {"ising3d", "38x6x8"},
                                                               {"domany-kinzel", "501"}, {"forest-fire", "67x31"},
                                                               {"hpp", "67x31"},         {"fhp", "45x29"}};
  for (const auto& [rule, size] : rules) {
    soup(rule, size, 0.4);
    request.seed = 9;
    options.outputs = {};
    use(DeviceKind::kReference, 1);
    const Totals wanted = go(12).totals;
    options.outputs.checkpoint = {.path = folder / (rule + ".h5"), .resume = true};
    use(GetParam(), 2);
    go(5);
    use(GetParam(), 1);
    const Record record = go(12);
    EXPECT_EQ(record.start_generation, 5) << rule;
    EXPECT_EQ(record.totals, wanted) << rule;
  }
}

using Observables = MeasuredRun;

TEST_F(Observables, AnAlignedMagnetPaysOnlyForItsDeadEdges) {
  soup("ising", "4x6x10", 1);
  EXPECT_EQ(go(0).results.front().observables,
            (Parameters{{"energy", -3}, {"magnetisation", 1}, {"abs_magnetisation", 1}}));
  soup("ising", "4x6", 1);
  request.boundary = Sourced{"dead,torus"};
  // 42 bonds inside, and 12 with the spins down beyond the edges.
  EXPECT_EQ(go(0).results.front().observables.front().value, (12.0 - 42) / 24);
  request.soup->density = 0;
  EXPECT_EQ(go(0).results.front().observables,
            (Parameters{{"energy", -54.0 / 24}, {"magnetisation", -1}, {"abs_magnetisation", 1}}));
}

TEST_F(Observables, AParticlesMomentumPointsTheWayThatItMoves) {
  for (const int directions : {4, 6}) {
    for (int k = 0; k < directions; ++k) {
      const int state = 1 << k;
      const std::string cell = state == 32 ? "pH" : std::string(1, static_cast<char>('A' + state - 1));
      request = {.rule = Sourced{directions == 4 ? "hpp" : "fhp"},
                 .size = Sourced{"4x4"},
                 .input = folder.write("one.rle", "x = 1, y = 1\n" + cell + "!")};
      const Parameters found = go(1).results.front().observables;
      const double angle = 2 * std::numbers::pi * k / directions;
      EXPECT_EQ(found[0].value, 1);
      EXPECT_NEAR(found[1].value, std::cos(angle), 1e-15);
      EXPECT_NEAR(found[2].value, std::sin(angle), 1e-15);
    }
  }
}

using LongPhysics = MeasuredRun;

TEST_F(LongPhysics, TheBinderCumulantsOfTwoSizesCrossWithinHalfAPercentOfOnsagersTemperature) {
  use(DeviceKind::kCpu, 1);
  options.outputs = {.stats_every = 10, .burn_in = 2000};
  const auto cumulant = [&](const char* size, double temperature) {
    soup("ising", size, 1, {{"temperature", temperature}});
    request.replicas = {{"seed=1..8"}};
    double sum = 0;
    for (const Result& result : go(60'000).results) sum += estimate_of(result.means, "binder").mean;
    return sum / 8;
  };
  EXPECT_GT(cumulant("32x32", 2.258), cumulant("16x16", 2.258));
  EXPECT_LT(cumulant("32x32", 2.280), cumulant("16x16", 2.280));
}

}  // namespace
}  // namespace halocell::test
