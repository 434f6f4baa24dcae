#include <cmath>
#include <random>

#include "simulation/observers/error_bars.hpp"
#include "simulation/outputs/output_request.hpp"
#include "tests/simulation/measured_run.hpp"

namespace halocell::test {
namespace {

const std::vector<Observable> kObservables{
    {"x",
     {},
     false,
     {{"variance", [](const Moments& moments, double /*cells*/) { return moments[1] - moments[0] * moments[0]; }}}},
    {"minus_x", {}}};

void add(Index x, simulation::RunningMeans& means) { means.add(std::array{real(x), -real(x)}); }

std::vector<MeanEstimate> estimates(const std::vector<simulation::RunningMeans>& chains) {
  std::vector<const simulation::RunningMeans*> pointers(chains.size());
  std::ranges::transform(chains, pointers.begin(), [](const simulation::RunningMeans& chain) { return &chain; });
  return simulation::estimates_of(pointers, kObservables, {});
}

/// With a mean of 0 once its start has faded, and this autocorrelation time.
simulation::RunningMeans chain_of(Index samples, double time, std::mt19937_64& random, double start = 0) {
  const double kept = (2 * time - 1) / (2 * time + 1);
  std::normal_distribution<double> noise(0, 1000);
  simulation::RunningMeans means(2);
  double value = start + noise(random);
  for (Index i = 0; i < samples; ++i) {
    value = kept * value + std::sqrt(1 - kept * kept) * noise(random);
    add(std::llround(value), means);
  }
  return means;
}

TEST(RunningMeans, OfAFewSamplesAreTheTextbooks) {
  simulation::RunningMeans means(2);
  EXPECT_TRUE(estimates({means}).empty());
  add(1, means);
  EXPECT_EQ(estimate_of(estimates({means}), "x").error, std::nullopt);
  for (const Index value : {2, 3, 6}) add(value, means);
  const std::vector<MeanEstimate> all = estimates({means});
  EXPECT_EQ(estimate_of(all, "x").mean, 3);
  EXPECT_EQ(estimate_of(all, "x").withheld, Withheld::kTooShort);
  EXPECT_EQ(estimate_of(all, "minus_x", 3).mean, -63);
  EXPECT_EQ(estimate_of(all, "x", 4).mean, 348.5);
  EXPECT_EQ(estimate_of(all, "variance").mean, 3.5);
}

TEST(RunningMeans, AllowForCorrelationInBoundedMemory) {
  constexpr Index kTosses = 4000;
  constexpr Index kRepeats = 50;
  std::mt19937_64 random(1);
  simulation::RunningMeans means(2);
  Index sum = 0;
  for (Index toss = 0; toss < kTosses; ++toss) {
    const Index value = random() % 2 == 0 ? 1 : -1;
    for (Index i = 0; i < kRepeats; ++i) add(value, means);
    sum += value;
    ASSERT_LE(means.sums().size(), 2 * simulation::RunningMeans::kMaxBlocks);
  }
  const MeanEstimate estimate = estimate_of(estimates({means}), "minus_x");
  EXPECT_DOUBLE_EQ(estimate.mean, -static_cast<double>(sum) / kTosses);
  EXPECT_NEAR(*estimate.error * std::sqrt(kTosses), 1, 0.3);
  EXPECT_THAT([&] { means.restore(3, {}); }, is_refused_with("0 sums for 3 samples"));
}

TEST(ErrorBars, AShortRunSaysHowLongOneWouldDo) {
  std::mt19937_64 random(2);
  const MeanEstimate brief = estimate_of(estimates({chain_of(1000, 10, random)}), "x");
  EXPECT_EQ(std::tie(brief.error, brief.withheld), std::tuple(std::nullopt, Withheld::kTooShort));
  constexpr int kRuns = 20;
  double time = 0;
  double error = 0;
  for (int run = 0; run < kRuns; ++run) {
    const MeanEstimate enough = estimate_of(estimates({chain_of(*brief.steps_needed, 10, random)}), "x");
    time += enough.autocorrelation_steps.value() / kRuns;
    error += enough.error.value() / kRuns;
  }
  EXPECT_NEAR(time, 10, 2.5);
  EXPECT_NEAR(error / (1000 * std::sqrt(20.0 / static_cast<double>(*brief.steps_needed))), 1, 0.15);
}

TEST(ErrorBars, AChainThatNeverMovesOrMovesOnceHasNone) {
  simulation::RunningMeans stuck(2);
  simulation::RunningMeans absorbed(2);
  for (int i = 0; i < 5000; ++i) {
    add(7, stuck);
    add(i < 2 ? 7 : 0, absorbed);
  }
  for (const MeanEstimate& estimate : estimates({stuck})) EXPECT_EQ(estimate.withheld, Withheld::kNeverMoved);
  simulation::RunningMeans elsewhere(2);
  for (int i = 0; i < 5000; ++i) add(9, elsewhere);
  EXPECT_EQ(estimate_of(estimates({stuck, elsewhere}), "x").withheld, Withheld::kNeverMoved);
  for (const MeanEstimate& estimate : estimates({absorbed})) EXPECT_FALSE(estimate.error);
}

TEST(ErrorBars, ShortChainsHaveOneTogetherUnlessTheyStillDrift) {
  std::mt19937_64 random(3);
  std::vector<simulation::RunningMeans> settled;
  std::vector<simulation::RunningMeans> drifting;
  for (int i = 0; i < 40; ++i) {
    settled.push_back(chain_of(500, 5, random));
    drifting.push_back(chain_of(500, 5, random, 15000));
  }
  EXPECT_NEAR(*estimate_of(estimates(settled), "x").error / (1000 * std::sqrt(10.0 / 20000)), 1, 0.3);
  EXPECT_EQ(estimate_of(estimates(drifting), "x").withheld, Withheld::kDrifting);
}

TEST(Trigger, ALogarithmicOneHasEachStepOnceAndEveryPowerOfTen) {
  const api::Trigger trigger = api::Trigger::per_decade(10);
  std::vector<Index> steps;
  for (Index step = 0; step <= 20; step = trigger.after(step)) steps.push_back(step);
  EXPECT_THAT(steps, ::testing::ElementsAre(0, 1, 2, 3, 4, 5, 6, 8, 10, 13, 16, 20));
  for (Index power = 10; power < kMaxGenerations / 10; power *= 10) EXPECT_TRUE(trigger.has(power)) << power;
  EXPECT_FALSE(trigger.has(7));
  EXPECT_GT(trigger.after(kMaxGenerations), kMaxGenerations);
}

}  // namespace
}  // namespace halocell::test
