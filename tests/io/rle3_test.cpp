#include "io/patterns/rle.hpp"
#include "tests/io/pattern_files.hpp"

namespace halocell::test {
namespace {

class Rle3 : public PatternFiles {
 protected:
  Rle3() : PatternFiles("in.rle3") {
    rule = rules::parse_rule("3D4,5/5");
    sample = CellArray(Box::of_size({3, 3, 4}));
    for (const Point& cell : {Point{1, 0, 0}, Point{0, 2, 0}, Point{1, 2, 0}, Point{2, 1, 3}}) sample.set(cell, 1);
  }

  const std::string text =
      "3D version=1 size=9 pos=1,2,3 gen=7\n"
      R"(#C halocell {"rule":"3D4,5/5","generation":7,"population":4})"
      "\nx=3 y=3 z=4 rule=3D4,5/5\nbo2$2o3/$2bo!\n";
};

TEST_F(Rle3, ItsFirstLineGivesTheGridThePlaceAndTheGeneration) {
  const io::PatternHeader header = open(text)->header();
  EXPECT_EQ(header.dimensions, 3);
  EXPECT_EQ(header.rule->text, "3D4,5/5");
  EXPECT_EQ(header.grid->size, (Point{9, 9, 9}));
  EXPECT_EQ(*header.position + io::golly_origin(header.grid->size), (Point{1, 2, 3}));
  EXPECT_EQ(header.generation, 7);
}

TEST_F(Rle3, IsReadAsPeopleSaveAndTypeIt) {
  expect_sample({text, gzipped(text),
                 "\xEF\xBB\xBF\r\n# note\r\n3d size = 9 pos = 1, 2, 3 colour=red\r\n\r\n# more\r\nbo2$2o\r\n3/$2bo!",
                 "3D\nbo$$oo///$bbo!", "x = 3, y = 3, z = 4, rule = 3D4,5/5\nbo2$2o$/2/$2bo"});
}

TEST_F(Rle3, GivesAnyBoxOfItsCells) {
  Dice dice(1);
  const CellArray moved = sample.shifted({30, -1, 5});
  for (int trial = 0; trial < 30; ++trial) {
    const Box wanted = dice.box_within(moved.box().grown({1, 1, 1}));
    EXPECT_EQ(read_cells(*open(text), *rule, wanted, moved.box().low), moved.cut(wanted));
  }
}

TEST_F(Rle3, RefusalsNameTheCause) {
  expect_refusal("3D version=2\no!", "in.rle3:1: version '2' of RLE3 is unknown");
  expect_refusal("3D size=9 pos=1,2\no!", "pos must be three numbers");
  expect_refusal("3D size=0\no!", "size '0'");
  expect_refusal("3D size=9\n68719476736/o!", "past the limit");
  expect_refusal("x = 1, y = 1\no/o!", "'/'");
}

TEST_F(Rle3, IsWrittenWithoutTheEmptyEndsOfRowsAndSlices) {
  const Problem problem{rule, {9, 9, 9}};
  const CellArray cells = sample.shifted({1, 2, 3});
  io::write_rle(folder / "out.rle3", problem, 7, problem.grid(), source_of(cells, *rule));
  EXPECT_EQ(read_file(folder / "out.rle3"), text);
}

}  // namespace
}  // namespace halocell::test
