// The random numbers of a rule with ranges have their probabilities, and are independent. Each count must lie within
// five standard deviations, and the seeds are fixed.
#include <cmath>
#include <random>

#include "tests/simulation/field_run.hpp"

namespace halocell::test {
namespace {

constexpr Index kWidth = 1024;
constexpr Index kHeight = 512;

void expect_share(double count, double trials, double share, const std::string& what) {
  EXPECT_NEAR(count, trials * share, 5 * std::sqrt(trials * share * (1 - share)) + 1e-9) << what;
}

class WordDraws : public FieldRun {
 protected:
  using Cells = std::vector<std::uint8_t>;

  Cells drawn(const std::string& rule, Index steps, const Parameters& parameters = {}) {
    start(rule, fmt::format("{}x{}", kWidth, kHeight), parameters);
    return cells_after<std::uint8_t>(steps);
  }

  /// Of a bit of each cell, and one of the cell `apart` further on. They should have these shares.
  static void expect_independent(const Cells& a, int bit_a, double share_a, const Cells& b, int bit_b, double share_b,
                                 Index apart) {
    double sum = 0;
    const Index pairs = std::ssize(a) - apart;
    for (Index i = 0; i < pairs; ++i) sum += ((a[i] >> bit_a & 1) - share_a) * ((b[i + apart] >> bit_b & 1) - share_b);
    const double variance = static_cast<double>(pairs) * share_a * (1 - share_a) * share_b * (1 - share_b);
    EXPECT_NEAR(sum, 0, 5 * std::sqrt(variance) + 2)
        << "bits " << bit_a << " and " << bit_b << ", " << apart << " apart, at " << share_a;
  }
};
INSTANTIATE_TEST_SUITE_P(Cpu, WordDraws, ::testing::Values(DeviceKind::kCpu));
INSTANTIATE_TEST_SUITE_P(Gpu, WordDraws, ::testing::Values(DeviceKind::kCuda));

TEST_P(WordDraws, ChancesAreIndependentOfNeighboursGenerationsAndEachOther) {
  // Two sites, a second call at one site, and random().
  const std::string rule = rule_of(R"(FIELD(uint8_t, s, 0, 15); PARAMETER(double, p, 0.5); START {}
UPDATE {
  cell.s = chance(p) + 8 * (random() < p);
  for (int i = 1; i <= 2; ++i) cell.s += chance(p) << i;
})");
  for (const double p : {0.0007, 0.031, 0.0625, 0.3, 0.5, 0.531, 0.91, 0.998}) {
    const Cells first = drawn(rule, 1, {{"p", p}});
    const Cells second = drawn(rule, 2, {{"p", p}});
    for (int bit = 0; bit < 4; ++bit) {
      expect_share(static_cast<double>(std::ranges::count_if(first, [&](int s) { return (s >> bit & 1) != 0; })),
                   kWidth * kHeight, p, fmt::format("bit {} at {}", bit, p));
      expect_independent(first, bit, p, second, bit, p, 0);
      for (const Index apart : {Index{1}, Index{4}, Index{128}, kWidth})
        expect_independent(first, bit, p, first, bit, p, apart);
      for (int other = 0; other < bit; ++other) expect_independent(first, bit, p, first, other, p, 0);
    }
  }
}

// Cells of one group share their events, so a wrong law of those would show in the spread of a group's count.
TEST_P(WordDraws, AGroupsCountIsBinomialEvenWhereItsCellsHaveTwoProbabilities) {
  const std::string rule = rule_of("FIELD(bool, s, 0, 1); START {} UPDATE { cell.s = chance(x % 2 ? 0.03 : 0.012); }");
  constexpr double kMean = 64 * (0.03 + 0.012);
  constexpr double kVariance = 64 * (0.03 * 0.97 + 0.012 * 0.988);
  double squares = 0;
  double groups = 0;
  for (Index steps = 1; steps <= 12; ++steps) {
    const Cells cells = drawn(rule, steps);
    for (auto group = cells.begin(); group != cells.end(); group += 128, ++groups)
      squares += std::pow(static_cast<double>(std::count(group, group + 128, 1)) - kMean, 2);
  }
  EXPECT_NEAR(squares / groups / kVariance, 1, 5 * std::sqrt((2 + 1 / kVariance) / groups));
}

TEST_P(WordDraws, EachValueBelowABoundIsAsLikelyAndSoIsEachPairOfNeighbours) {
  for (const int bound : {3, 5, 23}) {
    const Cells cells =
        drawn(rule_of("FIELD(uint8_t, s, 0, 31); PARAMETER(int, n, 2); START {} UPDATE { cell.s = random_below(n); }"),
              1, {{"n", 1.0 * bound}});
    std::vector<double> pairs(static_cast<std::size_t>(bound) * bound);
    for (std::size_t i = 0; i < cells.size(); i += 2) ++pairs.at(cells[i] * bound + cells[i + 1]);
    for (int value = 0; value < bound; ++value)
      expect_share(static_cast<double>(std::ranges::count(cells, value)), kWidth * kHeight, 1.0 / bound,
                   fmt::format("{} of {}", value, bound));
    for (const double count : pairs)
      expect_share(count, kWidth * kHeight / 2.0, 1.0 / bound / bound, fmt::format("a pair of {}", bound));
  }
}

TEST_P(WordDraws, TheUsersIsingHasOnsagersEnergyAndMagnetisation) {
  soup(source_path("examples/rules/ising.hpp"), "256x256", 1, {{"temperature", 2}});
  options.outputs = {.stats_every = 10, .burn_in = 300};
  const std::vector<MeanEstimate> means = go(3300).results.front().means;
  EXPECT_NEAR(estimate_of(means, "energy").mean, -1.745565, 0.002);
  EXPECT_NEAR(estimate_of(means, "magnetisation").mean, 0.911319, 0.002);
}

// A grid that is half ordered and half hot ends as one or the other.
TEST_P(WordDraws, PottsOrdersJustBelowItsExactTransitionAndMeltsJustAbove) {
  for (const int q : {3, 5}) {
    std::vector<std::uint8_t> half(std::size_t{512} * 64);
    std::mt19937 random(q);
    std::generate(half.begin(), half.begin() + std::ssize(half) / 2, [&] { return random() % q; });
    for (const double share : {0.98, 1.02}) {
      start_from(npy_bytes("'|u1'", "64, 512", half), "potts",
                 {{"q", 1.0 * q}, {"temperature", share / std::log(1 + std::sqrt(q))}});
      const Cells cells = cells_after<std::uint8_t>(10000);
      const double order =
          (q * static_cast<double>(std::ranges::count(cells, 0)) / static_cast<double>(cells.size()) - 1) / (q - 1);
      EXPECT_NEAR(order, share < 1 ? 0.8 : 0, 0.2) << "q = " << q << " at " << share << " of the critical temperature";
    }
  }
}

}  // namespace
}  // namespace halocell::test
