#include "tests/io/pattern_files.hpp"

namespace halocell::test {
namespace {

using ::testing::ElementsAre;

constexpr const char* kHistoryTable =
    "#GAME Rules table\n#RULE 1,0,1,0,0,0,1,0,0,0,0,0,0,2,2,1,1,2,2,2,2,2,0,2,2,2,1,2,2,2,2,2";

class Mcell : public PatternFiles {
 protected:
  Mcell() : PatternFiles("in.mcl") {}

  io::PatternHeader header_of(const std::string& lines) const {
    return open("#MCell 4.20\n" + lines + "\n#L A")->header();
  }
  std::string rule_of(const std::string& lines) const { return header_of(lines).rule.value().text; }
};

TEST_F(Mcell, ReadsRunsAcrossItsLinesOfCells) {
  expect_sample({
      "#MCell 2.0\n#D A 3A$\n#SPEED 10\n#L .A$..A$$12A\n",
      "#MCell 2.0\n#L .A$2.\n#D between\n#L\n#L A2$1\n#L 2A$\n#DIV #SYSTEM,act=1\n",
      "#l .a$2.a2$12a",
  });
}

TEST_F(Mcell, ABoardIsAPlaneUnlessItWraps) {
  EXPECT_FALSE(header_of("#WRAP 1").grid);
  const io::Grid plane = header_of("#BOARD 300x200").grid.value();
  EXPECT_EQ(plane.size, (Point{300, 200, 1}));
  EXPECT_EQ(plane.boundaries, all_axes(Boundary::kDead));
  EXPECT_EQ(open("#L A\n#WRAP 1\n#BOARD 9 X 9")->header().grid->boundaries, all_axes(Boundary::kTorus));
}

TEST_F(Mcell, PassesOnTheRulesThatGollySpellsAlike) {
  EXPECT_FALSE(header_of("#GAME Life").rule);
  EXPECT_EQ(rule_of("#RULE 23/36"), "23/36");
  EXPECT_EQ(rule_of("#GAME Generations\n#RULE /2/3"), "/2/3");
  EXPECT_EQ(rule_of("#GAME Larger than Life\n#RULE R5,C0,M1,\n#RULE S34..58,B34..45,NM"),
            "R5,C0,M1,S34..58,B34..45,NM");
  EXPECT_EQ(rule_of("#GAME Rules table\n#GOLLY Codd\n#RULE 1,0,0,1"), "Codd");
  EXPECT_EQ(rule_of("#GAME Rules table\n#RULE WireWorld"), "WireWorld");
}

TEST_F(Mcell, PassesOnTheRulesOfItsWeightedAndCyclicGames) {
  EXPECT_EQ(rule_of("#GAME Weighted Life\n#RULE NW1,NN1,NE1,WW1,ME0,EE1,SW1,SS1,SE1,HI0,RS1\n#RULE 2,RB3"),
            "NW1,NN1,NE1,WW1,ME0,EE1,SW1,SS1,SE1,HI0,RS12,RB3");
  EXPECT_EQ(rule_of("#GAME weighted generations\n#RULE WeightedGen,C2,SW0;1,RB3"), "WeightedGen,C2,SW0;1,RB3");
  EXPECT_EQ(rule_of("#GAME Cyclic CA\n#RULE R1/T3/C3/NM"), "R1/T3/C3/NM");
  EXPECT_TRUE(header_of("#GAME Weighted Life").foreign_rule);
}

TEST_F(Mcell, KnowsTheTablesThatHaveNames) {
  EXPECT_EQ(rule_of("#GAME Rules table\n#RULE 1,0,0,0,0,0,1,0,0,0,0,0,0,0,0,1,1"), "B3/S23");
  EXPECT_EQ(rule_of(kHistoryTable), "LifeHistory");
  EXPECT_EQ(rule_of("#GAME Rules table\n#RULE 1,0,0,0,0,0,0,0,0,0,0,0,0,2,2,2,2,2,2,2,2,2,0,3,3,3,3,3,3,3,3,3,\n"
                    "#RULE 0,3,1,1,3,3,3,3,3,3"),
            "WireWorld");
}

TEST_F(Mcell, RenumbersTheStatesOfTheLongerHistoryTable) {
  rule = std::make_shared<RuleOfStates>(7);
  EXPECT_THAT(states_in(std::string(kHistoryTable) + "\n#L ABCDE"), ElementsAre(1, 2, 3, 4, 5));
  EXPECT_THAT(states_in(std::string(kHistoryTable) + ",\n#RULE 0,4,4\n#L ABCEH"), ElementsAre(1, 2, 5, 3, 4));
}

TEST_F(Mcell, NeverTakesAnotherGamesRuleForOneOfOurs) {
  for (const std::string game : {"Vote for Life", "Rules table", "Cyclic CA"}) {
    const io::PatternHeader header = header_of(fmt::format("#GAME {}\n#RULE 23/3", game));
    EXPECT_FALSE(header.rule);
    EXPECT_THAT(header.foreign_rule.value(), ::testing::HasSubstr(game));
  }
}

TEST_F(Mcell, ReadsTheLettersOfManyStates) {
  rule = std::make_shared<RuleOfStates>(256);
  EXPECT_THAT(states_in("#L A.X2aAj\n#L O"), ElementsAre(1, 0, 24, 25, 25, 255));
  expect_refusal("#L jP", "state 256 is beyond");
  expect_refusal("#L aa", "'a' has no meaning in MCell, whose states are capital letters");
}

TEST_F(Mcell, TakesDeclaredColoursForAgesUnderATwoStateRuleOnly) {
  EXPECT_THAT(states_in("#CCOLORS 9\n#L AH.C"), ElementsAre(1, 1, 0, 1));
  expect_refusal("#CCOLORS 9\n#L AI", "in.mcl:2: state 9 is beyond B3/S23");
  expect_refusal("#L AB", "in.mcl:1: state 2 is beyond B3/S23");
  EXPECT_THAT(states_in("#GAME Weighted Life\n#L AX.aB"), ElementsAre(1, 1, 0, 1));
  rule = std::make_shared<RuleOfStates>(3);
  expect_refusal("#GAME Weighted Life\n#L AC", "state 3 is beyond");
  expect_refusal("#CCOLORS 9\n#L AC", "state 3 is beyond");
}

TEST_F(Mcell, NamesTheLineOfAnError) {
  expect_refusal("#MCell 4\n#BOARD 100\n", "in.mcl:2: #BOARD '100'");
  expect_refusal("#MCell 4\n#WRAP yes\n", "in.mcl:2: #WRAP 'yes'");
  expect_refusal("#MCell 4\n#L 3A$\n3A\n", "in.mcl:3: this line does not start with '#'");
  expect_refusal("#MCell 4\n#L 3A*\n", "in.mcl:2: '*' has no meaning");
  expect_refusal("#MCell 4\n#L 3A$12", "the file ends after a count");
  expect_refusal("#MCell 4\n#L 99999999999999999999A", "in.mcl:2: a count is past the limit");
}

}  // namespace
}  // namespace halocell::test
