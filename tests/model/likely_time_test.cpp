// The likely time of a run that skips, on laps whose future is known.
#include "model/likely_time.hpp"

#include <gtest/gtest.h>

namespace halocell::test {
namespace {

using model::Lap;
using model::likely_step_seconds;

TEST(LikelyTime, KeepsThePaceOfTheLastLapUnlessThatIsSlowing) {
  EXPECT_DOUBLE_EQ(likely_step_seconds(std::vector<Lap>{{100, 1}}, 1000, 1e6, 2), 10);
  EXPECT_DOUBLE_EQ(likely_step_seconds(std::vector<Lap>{{100, 5}, {200, 6}}, 1000, 1e6, 2), 14);
}

TEST(LikelyTime, OfAGrowingFrontRisesUntilTheRunIsDense) {
  // Generation g takes 2 g seconds.
  const std::vector<Lap> laps{{10, 100}, {20, 400}, {40, 1600}};
  EXPECT_NEAR(likely_step_seconds(laps, 1000, 1e9, 2), 1e6, 1e-3);
  EXPECT_NEAR(likely_step_seconds(laps, 1000, 200 * 1000, 2), 100 * 100 + 200 * 900, 1e-3);
  EXPECT_NEAR(likely_step_seconds(laps, 40, 1e9, 2), 1600, 1e-9);
}

}  // namespace
}  // namespace halocell::test
