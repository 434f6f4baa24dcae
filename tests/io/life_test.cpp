#include "tests/io/pattern_files.hpp"

namespace halocell::test {
namespace {

class LifeFile : public PatternFiles {
 protected:
  LifeFile() : PatternFiles("in.lif") {}
};

TEST_F(LifeFile, JoinsBlocksInAnyOrderEvenWhereTheyOverlap) {
  expect_sample({
      "#Life 1.05\n#D sample\n#N\n#P -6 -2\n.*\n..*\n.\n************\n",
      "#Life 1.05\n#P 3 3\n*********\n#P 0 3\n*****\n#Pattern by nobody\n#P\n.*\n\n..*\n",
      "#P 0 0\n.O\n..O\n#P 0,3\nOOOOOOOOOOOO",
  });
}

TEST_F(LifeFile, ReadsCoordinatesInAnyOrderAndSpelling) {
  const auto pattern = open("#Life 1.06\n 2  1\n-1\t-1\n+0,0 # the middle\n2 1\n1, -1");
  EXPECT_EQ(pattern->header().position, Point{});
  const CellArray cells = CellArray::drawn({"o.o.", ".o..", "...o"}).shifted({-1, -1, 0});
  EXPECT_EQ(pattern->live_box(*rule), cells.box());
  EXPECT_EQ(read_cells(*pattern, *rule, cells.box()), cells);
}

TEST_F(LifeFile, TakesTheRuleFromAnyLine) {
  EXPECT_FALSE(open("#Life 1.05\n#N a name\n*")->header().rule);
  EXPECT_EQ(open("#Life 1.05\n#N\n*")->header().rule->text, "B3/S23");
  const Sourced late = *open("#Life 1.05\n*\n#R 23/36 \n")->header().rule;
  EXPECT_EQ(late.text, "23/36");
  EXPECT_THAT(late.origin, ::testing::EndsWith("in.lif:3"));
}

TEST_F(LifeFile, GivesEachBandOfAWideGridOnce) {
  const auto pattern = open("0 0\n0 5\n16777216 0\n1 0\n");
  std::vector<Box> live;
  pattern->read(*rule, {}, Box::rectangle(0, 0, 2 * kTileCells, 6),
                [&](const Tile& tile) { live.push_back(tile.live_box()); });
  EXPECT_THAT(live, ::testing::ElementsAre(Box::rectangle(0, 0, 2, 1), Box::rectangle(kTileCells, 0, 1, 1),
                                           Box::rectangle(0, 5, 1, 1)));
}

TEST_F(LifeFile, NamesTheLineOfAnError) {
  expect_refusal("#Life 1.06\n0 0\n1\n", "in.lif:3: row '' is not a whole number");
  expect_refusal("#Life 1.06\n0 0\n1.5 2\n", "in.lif:3: column '1.5'");
  expect_refusal("#Life 1.06\n0 0\n1 2 3\n", "in.lif:3: '3' is left over");
  expect_refusal("#Life 1.05\n#P 3\n*\n", "in.lif:2: #P '3' must give a column and a row");
  expect_refusal("#Life 1.05\n*\n.*A\n", "in.lif:3: 'A' has no meaning");
}

TEST_F(LifeFile, MayLieFarOutButNotSpreadPastTheLimit) {
  EXPECT_EQ(live_box_of("-1152921504606846976 5000000000"), Box::rectangle(-io::kFarthest, 5'000'000'000, 1, 1));
  expect_refusal("0 0\n0 68719476736\n", "in.lif:2: the pattern is past the limit");
  expect_refusal("9223372036854775807 0\n", "in.lif:1: column '9223372036854775807'");
  expect_refusal("0 " + std::string(100, '0') + "1", "is too long for a number");
}

}  // namespace
}  // namespace halocell::test
