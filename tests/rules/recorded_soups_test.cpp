// Soups of our own, against what Golly 5.1 makes of them in two generations on a torus.
#include <gtest/gtest.h>

#include <random>

#include "rules/catalogue.hpp"

namespace halocell::test {
namespace {

constexpr int kSoupWidth = 64;
constexpr int kSoupHeight = 48;

using Soup = std::array<std::array<State, kSoupWidth>, kSoupHeight>;

struct Recorded {
  const char* rule;
  int population;
  /// Of state * column * row, which count from 1 in the live cells' box.
  int sum;
};

class Parity final : public Site {
 public:
  explicit Parity(int coordinate_sum) : sum_(coordinate_sum) {}
  std::uint32_t random(const Offset& /*offset*/) const override { return 0; }
  bool odd(const Offset& offset) const override { return (sum_ + offset.x + offset.y) % 2 != 0; }
  bool inside(const Offset& /*offset*/) const override { return true; }

 private:
  int sum_;
};

Soup soup_for(const Rule& rule, bool favours_state_1) {
  std::minstd_rand random(1);
  Soup soup{};
  for (auto& row : soup) {
    for (State& cell : row) {
      const auto eighth = random() % 8;
      cell = eighth < 3 ? 0 : eighth < 5 && favours_state_1 ? 1 : random() % rule.states();
    }
  }
  return soup;
}

Soup stepped_on_torus(const Rule& rule, const Soup& soup) {
  const int side = 2 * rule.reach() + 1;
  std::vector<State> around(static_cast<std::size_t>(side) * side);
  Soup next{};
  for (int y = 0; y < kSoupHeight; ++y) {
    for (int x = 0; x < kSoupWidth; ++x) {
      for (int i = 0; i < side * side; ++i) {
        around[i] = soup[(y + kSoupHeight + i / side - rule.reach()) % kSoupHeight]
                        [(x + kSoupWidth + i % side - rule.reach()) % kSoupWidth];
      }
      const Parity site(x + y);
      next[y][x] = rule.next(Neighbourhood(&around[around.size() / 2], side, 0, &site));
    }
  }
  return next;
}

void expect_as_recorded(const std::vector<Recorded>& all, bool favours_state_1 = true) {
  for (const Recorded& recorded : all) {
    const RulePointer rule = rules::parse_rule(recorded.rule);
    const Soup end = stepped_on_torus(*rule, stepped_on_torus(*rule, soup_for(*rule, favours_state_1)));
    std::vector<Offset> live;
    for (int i = 0; i < kSoupWidth * kSoupHeight; ++i) {
      if (end[i / kSoupWidth][i % kSoupWidth] != 0) live.push_back({i % kSoupWidth, i / kSoupWidth});
    }
    ASSERT_EQ(std::ssize(live), recorded.population) << recorded.rule;
    const Offset corner{std::ranges::min(live).x, live.front().y};
    int sum = 0;
    for (const Offset& cell : live) sum += end[cell.y][cell.x] * (cell.x - corner.x + 1) * (cell.y - corner.y + 1);
    EXPECT_EQ(sum, recorded.sum) << recorded.rule;
  }
}

TEST(RecordedSoups, OfEachWideNeighbourhood) {
  expect_as_recorded({
      {"R2,C0,S6-9,11,B7-8,12", 1027, 786392},
      {"R3,C4,S5-9,B8-10,NN", 2031, 2882088},
      {"R3,C0,S12-18,B14-17,NC", 552, 469891},
      {"R3,C0,S9-13,B10-12,N2", 646, 548884},
      {"R3,C0,S8-11,B9,11,NB", 690, 547755},
      {"R3,C0,S8-11,B9,11,ND", 831, 677758},
      {"R4,C0,S5-7,B6,N+", 767, 645854},
      {"R4,C3,S,B4-6,NX", 1307, 1730733},
      {"R2,C0,S0,5-7,B6-7,N*", 968, 805597},
      {"R3,C0,S8-11,B9-10,N#", 892, 713940},
      {"R3,C0,S12-17,B14-16,NH", 535, 479875},
      {"R3,C0,S6-8,B7-8,NA", 1009, 805787},
      {"R3,C0,S3-4,B4,N3", 995, 803364},
      {"R2,C0,S12-17,B14-16,NL", 639, 504490},
      {"R1,C3,M1,S4..7,B3..4,NL", 1654, 1703119},
      {"R2,C0,S30-44,B22-31,NG", 778, 707213},
      {"R2,C0,M1,S30..44,B22..31,NG", 770, 702816},
      {"R2,C0,S3-5,B4,N@C9131E", 1137, 894451},
      {"R2,C0,S3-5,B4,N@C9131EL", 1185, 915799},
      {"R1,C0,S4-9,B5-7,NW12A40B321", 827, 638070},
      {"R1,C0,M1,S9..40,B8..20,NW0810088A850A011020L", 992, 789548},
      {"R1,C4,S9-20,B10-17,NW123401323,0213", 1847, 2760784},
  });
}

TEST(RecordedSoups, OfHistorySuperAndInvestigator) {
  expect_as_recorded({
      {"LifeHistory", 2290, 4405988},
      {"B2/S34HHistory", 2447, 4501790},
      {"B2-a/S12History", 2095, 4311428},
      {"B013468/S0248History", 2953, 4919343},
      {"LifeSuper", 2083, 6776673},
      {"B13/S012VSuper", 2547, 9000770},
      {"B124/S13Super", 2558, 5906632},
      {"LifeInvestigator", 1703, 9727630},
      {"B24/S135HInvestigator", 1944, 9913432},
  });
}

TEST(RecordedSoups, OfVonNeumannsRules) {
  expect_as_recorded({{"JvN29", 1976, 21881761}, {"Nobili32", 1944, 23084734}, {"Hutton32", 1914, 23957359}}, false);
}

}  // namespace
}  // namespace halocell::test
