// The errors that are quoted for the Ising model, against the scatter between many seeds.
#include <cmath>

#include "tests/simulation/measured_run.hpp"

namespace halocell::test {
namespace {

class Coverage : public MeasuredRun {
 protected:
  struct Count {
    int quoted = 0;
    int within_one = 0;
    int beyond_three = 0;
  };

  static constexpr int kSeeds = 64;

  /// Over the means that users quote, each held against that of all the seeds.
  Count count(const std::string& size, double temperature, Index samples, Index every) {
    use(DeviceKind::kCpu, 1);
    soup("ising", size, 1, {{"temperature", temperature}});
    request.replicas = {{fmt::format("seed=1..{}", kSeeds)}};
    options.outputs = {.stats_every = every, .burn_in = 300 * every};
    record = go((300 + samples) * every);
    Count all;
    for (const char* name : {"energy", "abs_magnetisation", "susceptibility", "binder"}) {
      for (const Result& result : record.results) {
        const MeanEstimate estimate = estimate_of(result.means, name);
        if (!estimate.error) continue;
        const double off = std::abs(estimate.mean - estimate_of(record.pools.at(0).means, name).mean) / *estimate.error;
        all = {all.quoted + 1, all.within_one + (off < 1 ? 1 : 0), all.beyond_three + (off > 3 ? 1 : 0)};
      }
    }
    return all;
  }

  static void expect_usual_coverage(const Count& all) {
    EXPECT_GT(all.quoted, 0.9 * 4 * kSeeds);
    EXPECT_NEAR(1.0 * all.within_one / all.quoted, 0.68, 0.12);
    EXPECT_LT(all.beyond_three, 0.03 * all.quoted);
  }

  Record record;
};

TEST_F(Coverage, HoldsAwayFromTheCriticalPoint) {
  expect_usual_coverage(count("16x16", 3.5, 2000, 1));
  const MeanEstimate energy = estimate_of(record.pools.at(0).means, "energy");
  EXPECT_NEAR(energy.mean, -0.660122, 3 * *energy.error) << "Onsager's";
  EXPECT_LT(*energy.error, 4e-4);
}

TEST_F(Coverage, HoldsAtTheCriticalPoint) { expect_usual_coverage(count("8x8", 2.269, 2000, 2)); }

TEST_F(Coverage, AShortRunAtTheCriticalPointQuotesNextToNone) {
  EXPECT_LT(count("32x32", 2.269, 500, 1).quoted, 3);
  EXPECT_GT(estimate_of(record.results.front().means, "binder").steps_needed, 5000);
}

}  // namespace
}  // namespace halocell::test
