#include "rules/catalogue.hpp"
#include "tests/support/expect.hpp"
#include "tests/support/naive_mcell_rule.hpp"

namespace halocell::test {
namespace {

const std::string kPlaces = "NW1,NN2,NE1,WW2,ME0,EE2,SW1,SS2,SE1";

TEST(McellStrings, TakeEachSpellingToOneName) {
  for (const auto& [text, name] : std::vector<std::pair<std::string, std::string>>{
           {"se1, ss2, sw1, ee2, ww2, ne1, nn2, nw1, rb4, rs5, rs3, rs3,", kPlaces + ",HI0,RS3,RS5,RB4"},
           {kPlaces + ",HI2,RB1", kPlaces + ",HI0,RB1"},
           {"weightedgen, c3, sw0;2;1;0;0, rb5;4", "WeightedGen,C3,SW0;2;1,PW1;1;1;1;1;1;1;1,RS,RB4;5"},
           {"r2 / c5 / t4 / gh", "R2/T4/C5/NM/GH"}}) {
    EXPECT_EQ(rules::parse_rule(text)->name(), name);
    EXPECT_EQ(rules::parse_rule(name)->name(), name);
  }
}

TEST(McellStrings, AreRefusedWithTheirFault) {
  std::string many_sums = kPlaces;
  for (int sum = 0; sum < 600; ++sum) many_sums += fmt::format(",RS{}", sum);
  for (const auto& each : std::vector<std::pair<std::string, std::string>>{
           {"NW1,NN2,RS3", "it needs one NE with a number"},
           {kPlaces + ",NW2", "it needs one NW"},
           {kPlaces + ",HI257", "HI takes whole numbers from 0 to 256, not '257'"},
           {kPlaces + ",RS2,3", "'3' has no letters before it"},
           {kPlaces + ",RB0", "no birth at a sum of 0"},
           {kPlaces + ",RX2", "'RX' has no meaning"},
           {many_sums, "past the limit of 512 sums"},
           {"WeightedGen,C4,SW0;1;2,RB3", "each of its 4 states"},
           {"WeightedGen,C2,SW0;1,PW1;1;1,RB3", "each of the 8 neighbours"},
           {"WeightedGen,C2,SW0;99999999999", "SW takes whole numbers from -32 to 32"},
           {"WeightedGen,C33,SW0", "C takes whole numbers from 2 to 32"},
           {"R11/T3/C3/NM", "R takes whole numbers from 1 to 10"},
           {"R1/T9/C3/NM", "T takes whole numbers from 1 to 8"},
           {"R1/T3/NM", "it needs one C"},
           {"R1/T3/C3/NM/NN", "not both"},
           {"R1/T3/C3/GH1", "GH takes no number"}}) {
    EXPECT_THAT([&] { rules::parse_rule(each.first); }, is_refused_with(each.second));
  }
}

TEST(McellStrings, MeanWhatTheirDefinitionsSay) {
  constexpr int kRadius = 4;
  constexpr int kSide = 2 * kRadius + 1;
  Dice dice(5);
  for (int trial = 0; trial < 90; ++trial) {
    const auto states = static_cast<int>(dice.between(2, trial % 5 != 0 ? 5 : trial % 3 == 1 ? 32 : 256));
    const auto radius = static_cast<int>(dice.between(1, kRadius));
    const auto threshold = static_cast<int>(dice.between(1, Index{4} * radius));
    const char shape = dice.coin() ? 'M' : 'N';
    const NaiveMcellRule naive = trial % 3 == 0   ? random_weighted_life(states, dice)
                                 : trial % 3 == 1 ? random_weighted_generations(states, dice)
                                                  : naive_cyclic(radius, threshold, states, shape, dice.coin());
    const RulePointer rule = rules::parse_rule(naive.name);
    ASSERT_EQ(rule->states(), states) << naive.name;
    for (int sample = 0; sample < 40; ++sample) {
      const std::vector<int> drawn = random_numbers(Index{kSide} * kSide, 0, dice.coin() ? 1 : states - 1, dice);
      const std::vector<State> cells(drawn.begin(), drawn.end());
      const Neighbourhood around(&cells[cells.size() / 2], kSide);
      ASSERT_EQ(rule->next(around), naive.next([&](int dx, int dy) { return around(dx, dy); })) << naive.name;
    }
  }
}

}  // namespace
}  // namespace halocell::test
