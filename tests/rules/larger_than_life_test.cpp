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

TEST(LargerThanLife, SortsAndJoinsTheListsOfHrot) {
  for (const auto& [text, name] : {std::pair("r2, c2, s9,6-7,8, 11, b8,7-8,nm", "R2,C0,S6-9,11,B7-8"),
                                   {"R2,C3,S,B,", "R2,C3,S,B"},
                                   {"R2,C0,S0-8,3,B,N+", "R2,C0,S0-8,B,N+"},
                                   {"R1,C0,S2,B3,N@5ah", "R1,C0,S2,B3,N@5AH"}}) {
    EXPECT_EQ(rules::parse_rule(text)->name(), name);
  }
}

TEST(LargerThanLife, HasTheAreaOfEachShape) {
  const std::string letters = "MNC2BD+X*#HA3LG";
  const std::array counts{48, 24, 36, 28, 24, 24, 12, 12, 24, 24, 36, 18, 9, 72, 256};
  for (std::size_t i = 0; i < counts.size(); ++i)
    EXPECT_EQ(rules::WideNeighbourhood(letters.substr(i, 1), 3, 2).largest_count(), counts[i]) << letters[i];
}

TEST(LargerThanLife, NamesWhatIsWrongWithARule) {
  const std::vector<std::pair<const char*, const char*>> cases{
      {"R501,C0,M1,S1..2,B1..2,NM", "from 1 to 500"},
      {"R99999999999999999999,C0,M1,S1..2,B1..2,NM", "from 1 to 500"},
      {"R2,C257,M1,S1..2,B1..2,NM", "256 states"},
      {"R2,C0,M2,S1..2,B1..2,NM", "0 or 1"},
      {"R2,C0,M1,S3..2,B1..2,NM", "lower end"},
      {"R2,C0,M1,S1..26,B1..2,NM", "at most 25"},
      {"R2,C0,M1,S1..2,B1..2,NZ", "must be NM, NN"},
      {"R2,C0,S1..2,B3", "',' is missing before '..2,B3'"},
      {"R2,C0,S1 2,B3", "',' is missing"},
      {"R2,C0,S1-,B3", "a number is missing"},
      {"R2,C0,S1", "'B' is missing at the end"},
      {"R2,C0,S25,B3", "at most 24"},
      {"R2,C0,S2,B3,N", "must be NM"},
      {"R251,C0,S2,B3,NL", "from 1 to 250"},
      {"R51,C0,S2,B3,NG", "from 1 to 50"},
      {"R2,C0,S2,B3,N@FF", "has 2 digits, but needs 6"},
      {"R1,C0,S2,B3,N@FG", "'G', which is no hexadecimal"},
      {"R1,C0,S2,B3,NW1111", "needs 9 or 18"},
      {"R1,C3,S2,B3,NW111101111,01", "3 states, but weights for 2"}};
  for (const auto& each : cases) EXPECT_THAT([&] { rules::parse_rule(each.first); }, is_refused_with(each.second));
}

TEST(LargerThanLife, ReadsAMutatedStringBackAsItsOwnNameOrRefusesIt) {
  std::mt19937 random(6);
  int parsed = 0;
  for (int i = 0; i < 5000; ++i) {
    std::string text(i % 2 == 0 ? kBosco : "R1,C3,S2-3,5,B3,NW12A40B321,012L");
    constexpr std::string_view kLetters = "0123456789,.-RCMSBNW@# ";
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

TEST(LargerThanLife, AnHrotRuleLowersToWhatItsTwinDoes) {
  for (const auto& [hrot, twin] :
       {std::pair("R5,C2,S33-40,41-57,B34-45", kBosco), {"R60,C5,S3-9,B4,NC", "R60,C5,M0,S3..9,B4..4,NC"}}) {
    const RowProgram ours = std::get<RowProgram>(rules::parse_rule(hrot)->lowering().form);
    const RowProgram theirs = std::get<RowProgram>(rules::parse_rule(twin)->lowering().form);
    EXPECT_TRUE(ours.operations == theirs.operations) << hrot;
    EXPECT_EQ(ours.outputs, theirs.outputs) << hrot;
  }
}

TEST(LargerThanLife, ANeighbourhoodOfTooManyScatteredCellsIsLeftToTheReference) {
  for (const char* text : {"R25,C0,S2,B3,NG", "R50,C0,S2,B3,NG", "R200,C0,S2,B3,NB"})
    EXPECT_THAT([&] { rules::parse_rule(text)->lowering(); }, is_refused_with("Only --backend reference can run it"));
}

TEST(RunningSums, CostFarLessThanASquaresSide) {
  const auto gates = [](int radius) {
    const RulePointer rule = rules::parse_rule(fmt::format("{},3,5,3,8", radius));
    return write_out(std::get<RowProgram>(rule->lowering().form), 4, 1).count(Operation::kGate);
  };
  EXPECT_LT(gates(16), 2 * gates(5));
  EXPECT_LT(gates(500), 15 * gates(5));
}

TEST(RunningSums, ReadNoWordBeyondTheNextOnEitherSide) {
  for (const int radius : {5, 16, 31}) {
    const RulePointer rule = rules::parse_rule(fmt::format("{},3,5,3,8", radius));
    std::set<int> words;
    for (const Operation& operation : write_out(std::get<RowProgram>(rule->lowering().form), 2, 1).operations) {
      if (operation.kind == Operation::kPlane) words.insert(operation.offset.x);
    }
    EXPECT_EQ(words, (std::set{-1, 0, 1, 2})) << radius;
  }
}

}  // namespace
}  // namespace halocell::test
