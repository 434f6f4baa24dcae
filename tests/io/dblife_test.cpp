#include "tests/io/pattern_files.hpp"

namespace halocell::test {
namespace {

class Dblife : public PatternFiles {
 protected:
  Dblife() : PatternFiles("in.l") {}
};

TEST_F(Dblife, ReadsCountsWithOrWithoutItsCommands) {
  expect_sample({
      "! \"main\" (cells 14 length 4 width 12 generation 0)\n! sample\n2k6h@!\n.O\n2.O\n.\n12O\n",
      "12k@!\n.O\n..O\n\n6O6O\n",
      "! no commands, and a late count\n.O\n..O\n.\n12O\n",
      "! a count at once\n1.O\n2.O\n.\n12O\n",
  });
  EXPECT_THAT(states_in("! this is no RLE\n3O"), ::testing::ElementsAre(1, 1, 1));
}

TEST_F(Dblife, LiesWhereGollyPutsIt) { EXPECT_EQ(live_box_of("! x\n5k9h@!\n3.2O\n"), Box::rectangle(3, 1, 2, 1)); }

TEST_F(Dblife, CountsPast32BitsWithoutVisitingEachCell) {
  EXPECT_EQ(live_box_of("! x\n5000000000.5000000000O"), Box::rectangle(5'000'000'000, 0, 5'000'000'000, 1));
}

TEST_F(Dblife, NamesTheLineOfAnError) {
  expect_refusal("! x\n.O\n3.O12\nO\n", "in.l:3: no '.' or 'O' follows a count");
  expect_refusal("! x\n1 .O\n2 ..O\n", "in.l:2: no '.' or 'O' follows a count");
  expect_refusal("! x\n.O0O\n", "in.l:2: a count is 0");
  expect_refusal("! x\n1k@!\n3O\n5j@!\n3O\n", "in.l:4: dbLife's commands are read only before the first row");
  expect_refusal("! x\n3O\nhello\n", "in.l:3: 'h' has no meaning");
  expect_refusal("! x\n" + std::string(100, '9') + "O", "in.l:2: a count is past the limit");
  expect_refusal("! x\n68719476736.O", "in.l:2: the pattern is past the limit");
  expect_refusal("! x\n1k@!\n", "there is no pattern here");
}

}  // namespace
}  // namespace halocell::test
