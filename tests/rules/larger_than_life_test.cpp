#include "rules/strings/larger_than_life.hpp"

#include <random>

#include "base/error.hpp"
#include "compiler/bitblast/word_program.hpp"
#include "compiler/ir/lowering.hpp"
#include "rules/catalogue.hpp"
#include "tests/support/expect.hpp"

namespace halocell::test {
namespace {

constexpr std::string_view kBosco = "R5,C0,M1,S34..58,B34..45,NM";

TEST(LargerThanLife, TakesEachSpellingToGollysName) {
  for (const char* text : {"r5,c2,m1,s34..58,b34..45,nm", "R5, C1, M1, S34..58, B34..45, NM", "5,34,45,34,58"}) {
    EXPECT_EQ(rules::parse_rule(text)->name(), kBosco);
  }
  EXPECT_EQ(rules::parse_rule("R500,C256,M0,S0..1,B0..501001,NN")->states(), 256);
}

TEST(LargerThanLife, HasTheAreasOfASquareADiamondAndACircle) {
  const auto area = [](char shape) { return rules::LargerThanLife({.radius = 3, .shape = shape}).area(); };
  EXPECT_EQ(area('M'), 49);
  EXPECT_EQ(area('N'), 25);
  EXPECT_EQ(area('C'), 37);
}

TEST(LargerThanLife, NamesWhatIsWrongWithARule) {
  const std::vector<std::pair<const char*, const char*>> cases{
      {"R501,C0,M1,S1..2,B1..2,NM", "from 1 to 500"}, {"R99999999999999999999,C0,M1,S1..2,B1..2,NM", "from 1 to 500"},
      {"R2,C257,M1,S1..2,B1..2,NM", "256 states"},    {"R2,C0,M2,S1..2,B1..2,NM", "0 or 1"},
      {"R2,C0,M1,S3..2,B1..2,NM", "lower end"},       {"R2,C0,M1,S1..26,B1..2,NM", "at most 25"},
      {"R2,C0,M1,S1..2,B1..2,NX", "NC (circular)"},   {"R2,C0,S1-2,B3", "written like"}};
  for (const auto& each : cases) EXPECT_THAT([&] { rules::parse_rule(each.first); }, is_refused_with(each.second));
}

TEST(LargerThanLife, ReadsAMutatedStringBackAsItsOwnNameOrRefusesIt) {
  std::mt19937 random(6);
  int parsed = 0;
  for (int i = 0; i < 5000; ++i) {
    std::string text(kBosco);
    constexpr std::string_view kLetters = "0123456789,.RCMSBN# ";
    text.replace(random() % text.size(), random() % 2, 1, kLetters[random() % kLetters.size()]);
    try {
      const std::string name = rules::parse_rule(text)->name();
      EXPECT_EQ(rules::parse_rule(name)->name(), name);
      ++parsed;
    } catch (const InputError& error) {
      EXPECT_THAT(error.what(), ::testing::HasSubstr("rule"));
    }
  }
  EXPECT_GT(parsed, 100);
}

TEST(LargerThanLife, DecaysAsGenerationsDoesAndCountsOnlyStateOne) {
  const RulePointer rule = rules::parse_rule("R1,C4,M0,S1..1,B2..2,NN");
  const auto next = [&](std::array<State, 9> cells) { return rule->next(Neighbourhood(&cells[4], 3)); };
  EXPECT_EQ(next({1, 1, 1, 1, 0, 2, 1, 3, 1}), 1);
  EXPECT_EQ(next({0, 1, 0, 2, 1, 2, 0, 0, 0}), 1);
  EXPECT_EQ(next({0, 1, 0, 1, 1, 0, 0, 0, 0}), 2);
  EXPECT_EQ(next({0, 1, 0, 1, 2, 0, 0, 0, 0}), 3);
  EXPECT_EQ(next({0, 1, 0, 1, 3, 0, 0, 0, 0}), 0);
}

TEST(RunningSums, CostFarLessThanASquaresSide) {
  const auto gates = [](int radius) {
    const rules::LargerThanLife rule({radius, 2, true, {3, 8}, {3, 5}});
    return write_out(std::get<RowProgram>(rule.lowering().form), 4, 1).count(Operation::kGate);
  };
  EXPECT_LT(gates(16), 2 * gates(5));
  EXPECT_LT(gates(500), 15 * gates(5));
}

}  // namespace
}  // namespace halocell::test
