// Known constants come back from timings that were made with them.
#include "model/fit.hpp"

#include <cmath>

#include "model/automaton/step_estimate.hpp"
#include "model/automaton/sweep_design.hpp"
#include "rules/catalogue.hpp"
#include "tests/model/jobs.hpp"

namespace halocell::test {
namespace {

using namespace model;

/// Off by up to `share`, in no order, and the same on every platform.
double disturbed(double seconds, double share, std::size_t index) {
  return seconds * (1 + share * std::sin(static_cast<double>(index * index)));
}

std::vector<Timing> timings_of(const Link& link, double noise = 0) {
  std::vector<Timing> timings;
  for (Index bytes = 112; bytes < 16 << 20; bytes *= 2) {
    const auto amount = static_cast<double>(bytes);
    timings.push_back({amount, disturbed(link.seconds(amount), noise, timings.size())});
  }
  return timings;
}

TEST(FitLine, RecoversALineOverFiveDecades) {
  for (const double noise : {0.0, 0.03}) {
    const Line line = fit_line(timings_of(plain_link(2e-6, 5e9), noise));
    EXPECT_NEAR(line.fixed_seconds / 2e-6, 1, noise + 1e-9);
    EXPECT_NEAR(line.seconds_each * 5e9, 1, noise + 1e-9);
  }
}

TEST(FitLine, GivesNeitherTermASignThatItCannotHave) {
  const Line steep = fit_line(std::vector<Timing>{{1, 1}, {2, 4}, {3, 9}});
  EXPECT_EQ(steep.fixed_seconds, 0);
  EXPECT_GT(steep.seconds_each, 0);
  const Line falling = fit_line(std::vector<Timing>{{1, 2.1}, {2, 2}, {3, 1.9}});
  EXPECT_NEAR(falling.fixed_seconds, 2, 0.02);
  EXPECT_GT(falling.seconds_each, 0);
}

TEST(SolveFor, FindsAConstantThatTheTimeRisesOrFallsWith) {
  double constant = 1;
  solve_for(
      constant, [&] { return 3 + 2 * constant; }, 17);
  EXPECT_NEAR(constant, 7, 1e-4);
  solve_for(
      constant, [&] { return 3 + 2 / constant; }, 7);
  EXPECT_NEAR(constant, 0.5, 1e-5);
}

TEST(Quantile, InterpolatesBetweenSortedValues) {
  EXPECT_EQ(quantile({}, 0.5), 0);
  EXPECT_EQ(quantile({7}, 0.9), 7);
  EXPECT_EQ(quantile({4, 1, 3, 2}, 0.5), 2.5);
  EXPECT_EQ(quantile({4, 1, 3, 2}, 1), 4);
  EXPECT_DOUBLE_EQ(quantile({0, 10}, 0.9), 9);
}

class FitConstants : public ::testing::TestWithParam<DeviceKind> {
 protected:
  FitConstants() {
    Constants& c = truth.constants;
    // A GPU's gate rate is timed, and not fitted.
    if (truth.is_gpu())
      c.lone_warp_factor *= 2, c.finish_blocks *= 2, c.load_gates *= 3;
    else
      c.gates_per_second *= 0.6;
    c.load_gates *= 1.5, c.row_seconds *= 2;
  }

  std::vector<Observation> observe(std::size_t count, std::uint64_t seed, double noise) const {
    static const std::vector<RulePointer> rules{rules::parse_rule("B12/S34V"), rules::parse_rule("Life"),
                                                rules::parse_rule("B25/S1467")};
    const std::vector<Allocation> allocations{
        {.ranks_per_node = 1}, {.ranks_per_node = 1, .threads = 1}, {.ranks_per_node = 1, .threads = 4, .slices = 2}};
    std::vector<Observation> observations;
    for (SweepJob& each :
         design_sweep(truth, {count, seed, rules, allocations, 900, truth.is_gpu() ? 140'000 : 30'000})) {
      each.job.problem.steps = steps_lasting(truth, each.job, 0.05);
      const RunWork work = count_run(plan_for(truth, each.job), each.job);
      observations.push_back({work, disturbed(estimate_steps(truth, work).seconds(), noise, observations.size())});
    }
    return observations;
  }

  /// The 90th percentile, over runs that the fit never saw.
  double unseen_error() const {
    std::vector<double> errors;
    for (const Observation& each : observe(30, 99, 0)) {
      errors.push_back(std::abs(estimate_steps(fitted, each.work).seconds() / each.step_seconds - 1));
    }
    return quantile(errors, 0.9);
  }

  Machine truth = GetParam() == DeviceKind::kCuda ? h100() : cpu_node();
  Machine fitted = truth;
};

TEST_P(FitConstants, RecoverTheCostsAndForecastUnseenRuns) {
  EXPECT_GT(unseen_error(), 0.3);
  for (const double residual : fit_constants(fitted, observe(50, 1, 0))) EXPECT_LT(std::abs(residual), 0.02);
  EXPECT_NEAR(fitted.constants.gates_per_second / truth.constants.gates_per_second, 1, 0.05);
  EXPECT_NEAR(fitted.constants.load_gates / truth.constants.load_gates, 1, 0.25);
  EXPECT_LT(unseen_error(), 0.01);
}

TEST_P(FitConstants, AreNoMoreThanTwelve) {
  const auto is_fitted = [](const ConstantName& constant) {
    return constant.origin(GetParam()) == ConstantName::kFitted && constant.nominal(GetParam()) > 0;
  };
  EXPECT_LE(std::ranges::count_if(constant_names(), is_fitted), 12);
}

TEST_P(FitConstants, AreNotDraggedByNoiseOrByADisturbedRun) {
  std::vector<Observation> observations = observe(50, 1, 0.03);
  observations[7].step_seconds *= 5;
  EXPECT_LT(fit_constants(fitted, observations)[7], -0.7);
  EXPECT_LT(unseen_error(), 0.06);
}

TEST_P(FitConstants, StayFitForAProfileWhateverTheTimings) {
  std::vector<Observation> observations = observe(16, 1, 0);
  for (std::size_t i = 0; i < observations.size(); ++i) observations[i].step_seconds *= i % 2 == 0 ? 0.01 : 100;
  const Constants before = fitted.constants;
  fit_constants(fitted, observations);
  for (const ConstantName& constant : constant_names()) {
    const double value = fitted.constants.*constant.member;
    if (constant.origin(GetParam()) == ConstantName::kTimed || constant.nominal(GetParam()) == 0) {
      EXPECT_EQ(value, before.*constant.member) << constant.name;
    } else {
      EXPECT_GT(value, 0) << constant.name;
      EXPECT_NO_THROW(check_constant(constant.name, value));
    }
  }
}

INSTANTIATE_TEST_SUITE_P(, FitConstants, ::testing::Values(DeviceKind::kCuda, DeviceKind::kCpu),
                         [](const auto& each) { return std::string(name_of(each.param)); });

}  // namespace
}  // namespace halocell::test
