// The arithmetic of a division's forecast, from timings that the tests make up, and from those that are built in.
#include "model/presets.hpp"
#include "tests/support/scratch_files.hpp"
#include "tests/workloads/on_each_backend.hpp"
#include "workloads/divide/timings.hpp"

namespace halocell::test {
namespace {

namespace division = workloads::division;

class DivisionForecast : public ::testing::Test {
 protected:
  /// A number of 32 words takes three quarters as long as one of 64.
  void tune(int length_class, const division::Config& winner = {division::scheme::kJebelean, 4, 16}) const {
    division::keep({workloads::TimedDevice::of(model::machine_preset("h100-infiniband")->device),
                    {.length_class = length_class},
                    winner,
                    {{{1e3, 1e-5}, {64e6, 1e-3}}},
                    {{{32, 0.75e-9}, {64, 1e-9}}}});
  }

  static api::DivisionPredictionSpec spec_of(std::int64_t count, std::int64_t words) {
    return {.run = {.random = count, .bits = 64 * words, .layout = {.machine = "h100-infiniband"}}};
  }
  static api::DivisionForecast row_of(const api::DivisionPredictionSpec& spec) {
    return api::predict_divide(spec).rows.at(0);
  }

  ScratchFiles files_;
  VariableOverride cache_{"HALOCELL_CACHE", files_ / "cache"};
};

TEST_F(DivisionForecast, InterpolatesByTheLength) {
  tune(3);
  const api::DivisionForecast row = row_of(spec_of(8'000'000, 48));  // As 7e6 numbers of 64.
  EXPECT_NEAR(row.divide_seconds, 1e-5 + 7 * 0.99e-3, 1e-6);
  EXPECT_EQ(row.grade, "calibrated");
  EXPECT_GT(row.total_seconds, row.divide_seconds);
}

TEST_F(DivisionForecast, IsAnEstimateForWhatWasNotTimed) {
  tune(3);
  api::DivisionPredictionSpec spec = spec_of(8'000'000, 64);
  const double tuned = row_of(spec).divide_seconds;
  spec.run.variant = api::DivisionVariant::kTakahashi;
  EXPECT_EQ(row_of(spec).grade, "estimated");
  EXPECT_GT(row_of(spec).divide_seconds, tuned);

  spec.run.variant = api::DivisionVariant::kAuto;
  spec.run.layout.machine = "h200-infiniband";
  const api::DivisionForecast untimed = row_of(spec);
  EXPECT_EQ(untimed.grade, "estimated");
  EXPECT_GT(untimed.divide_seconds, real(untimed.bytes_per_device) / 5e12);  // Above the card's data sheet.
}

TEST_F(DivisionForecast, KeepsToSerialUnlessItWouldLeaveLanesIdle) {
  for (const int length_class : {3, division::kHugeClass}) tune(length_class, {division::scheme::kSerial, 1, 16});
  EXPECT_EQ(row_of(spec_of(1'000'000, 64)).grade, "calibrated");
  EXPECT_EQ(row_of(spec_of(1, 1'000'000)).grade, "calibrated");
  EXPECT_EQ(row_of(spec_of(1, 64)).grade, "estimated");
}

TEST_F(DivisionForecast, HasEveryKindBuiltInForTheH100) {
  const std::vector<std::uint64_t> divisors(1);
  for (const int word : {32, 64}) {
    for (const bool is_varying : {false, true}) {
      for (Index words = 3; words < 10'000; words *= 2) {
        api::DivisionPredictionSpec spec = spec_of(100'000'000 / words, words);
        spec.run.word = word;
        spec.run.bits = word * words;
        if (is_varying) spec.run.divisor_array = divisors;
        const api::DivisionForecast row = row_of(spec);
        EXPECT_EQ(row.grade, "calibrated") << words;
        EXPECT_GT(row.divide_seconds, real(row.bytes_per_device) / 3.35e12) << words;  // The card's data sheet.
      }
    }
  }
}

TEST_F(DivisionForecast, SharesAHugeNumberAmongNodes) {
  tune(division::kHugeClass);
  api::DivisionPredictionSpec spec = spec_of(1, Index{1} << 34);
  spec.nodes = {1, 8};
  spec.gpus_per_node = 1;
  const std::vector<api::DivisionForecast> rows = api::predict_divide(spec).rows;
  EXPECT_FALSE(rows.at(0).fits);
  EXPECT_TRUE(rows.at(1).fits);
  // Each part is then read twice, and written once.
  EXPECT_GT(rows[1].divide_seconds, 1.5 * rows[0].divide_seconds / 8);
  EXPECT_LT(rows[1].divide_seconds, 1.5 * rows[0].divide_seconds / 7);
  EXPECT_EQ(rows[1].grade, "estimated");
}

TEST_F(DivisionForecast, RefusesAnArrayOfUnevenNumbers) {
  const std::vector<std::uint32_t> words(7);
  EXPECT_THAT(
      [&] {
        row_of({.run = {.array = api::LongIntegers{std::span(words), 2}}});
      },
      is_bad_input_with("7 words do not make 2 numbers"));
}

}  // namespace
}  // namespace halocell::test
