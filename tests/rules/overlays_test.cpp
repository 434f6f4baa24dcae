// The suffixes History, Super and Investigator.
#include <random>

#include "compiler/ir/lowering.hpp"
#include "compiler/logic/circuit_cost.hpp"
#include "rules/catalogue.hpp"
#include "tests/support/expect.hpp"

namespace halocell::test {
namespace {

int next_under(std::string_view rule, std::array<State, 9> cells) {
  return rules::parse_rule(rule)->next(Neighbourhood(&cells[4], 3));
}

TEST(Overlays, TakeEachSpellingToGollysName) {
  for (const auto& [text, name] : {std::pair("23/3history", "LifeHistory"),
                                   {"life super", "LifeSuper"},
                                   {"LifeHInvestigator", "B3/S23HInvestigator"},
                                   {"b2ceikns12HISTORY", "B2-a/S12History"},
                                   {"MAPN7cXeQ==Super", "MAPN7cXeQSuper"}}) {
    EXPECT_EQ(rules::parse_rule(text)->name(), name);
  }
}

TEST(Overlays, HaveAColourForEachState) {
  for (const auto& [name, states] : {std::pair("LifeHistory", 7), {"LifeSuper", 26}, {"LifeInvestigator", 21}}) {
    EXPECT_EQ(rules::parse_rule(name)->states(), states);
    EXPECT_EQ(std::ssize(rules::parse_rule(name)->colours()), states);
  }
}

TEST(Overlays, NameWhatIsWrongWithARule) {
  const std::vector<std::pair<const char*, const char*>> cases{{"345/2/4History", "History goes only with two states"},
                                                               {"B03/S23Super", "with B0 only if"},
                                                               {"B9/S2History", "has only 8"},
                                                               {"History", "unknown rule"},
                                                               {"LifeHistoryHistory", "unknown rule"}};
  for (const auto& each : cases) EXPECT_THAT([&] { rules::parse_rule(each.first); }, is_refused_with(each.second));
}

TEST(Overlays, AwayFromWallsTheOddStatesFollowThePlainRule) {
  std::mt19937 random(3);
  const RulePointer plain = rules::parse_rule("B2-a3/S12e4");
  for (const char* name : {"B2-a3/S12e4History", "B2-a3/S12e4Super"}) {
    const RulePointer rule = rules::parse_rule(name);
    for (int trial = 0; trial < 2000; ++trial) {
      std::array<State, 9> cells{};
      std::array<State, 9> alive{};
      for (std::size_t i = 0; i < cells.size(); ++i) {
        const auto state = static_cast<State>(random() % rule->states());
        cells[i] = state == 6 ? 0 : state;
        alive[i] = state % 2;
      }
      ASSERT_EQ(rule->next(Neighbourhood(&cells[4], 3)) % 2, plain->next(Neighbourhood(&alive[4], 3))) << name;
    }
  }
}

TEST(Overlays, AWallKillsButLetsCellsBeBorn) {
  EXPECT_EQ(next_under("LifeHistory", {1, 1, 0, 0, 3, 0, 0, 0, 6}), 4);
  EXPECT_EQ(next_under("LifeHistory", {1, 1, 5, 0, 4, 0, 0, 0, 6}), 3);
  EXPECT_EQ(next_under("LifeHistory", {1, 1, 1, 0, 6, 0, 0, 0, 0}), 6);
  EXPECT_EQ(next_under("LifeSuper", {1, 1, 1, 0, 18, 0, 0, 0, 6}), 0);
}

TEST(Overlays, InSuperANewCellTakesAfterItsParents) {
  const std::vector<std::array<State, 4>> cases{{9, 9, 9, 9},     {11, 7, 11, 11}, {9, 11, 9, 1},    {9, 3, 9, 1},
                                                {21, 21, 21, 21}, {21, 3, 21, 21}, {21, 15, 21, 13}, {21, 7, 21, 13},
                                                {7, 7, 7, 13},    {21, 15, 3, 1},  {21, 5, 21, 1},   {21, 9, 21, 1}};
  for (const auto& [a, b, c, child] : cases)
    EXPECT_EQ(next_under("LifeSuper", {a, b, c, 0, 0, 0, 0, 0, 0}), child) << +a << " " << +b << " " << +c;
}

TEST(Overlays, HistoryAddsFewGatesToAnyRule) {
  for (const std::string plain : {"B3/S23", "B2/S34H", "B13/S012V", "B2-a/S12"}) {
    const RuleCost before = cost_of(rules::parse_rule(plain)->lowering().circuit());
    const RuleCost after = cost_of(rules::parse_rule(plain + "History")->lowering().circuit());
    EXPECT_LE(after.gates, before.gates + 12) << plain;
    EXPECT_EQ(after.shifted_signals, before.shifted_signals + 1) << plain;
  }
}

}  // namespace
}  // namespace halocell::test
