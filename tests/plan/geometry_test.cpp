// Boxes, problems, partitions and tiles: the arithmetic that plans are made from.
#include "plan/density.hpp"
#include "plan/layout.hpp"
#include "plan/partition.hpp"
#include "plan/tile.hpp"
#include "rules/catalogue.hpp"
#include "tests/support/cell_array.hpp"
#include "tests/support/expect.hpp"

namespace halocell::test {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;

Problem life_on(Index width, Index height, std::string_view boundaries = "torus") {
  return {rules::parse_rule("Life"), {width, height, 1}, parse_boundaries(boundaries, 2)};
}

void count_cells(CellArray& counts, const Box& box) {
  for_each_cell(box, [&](Index x, Index y) { counts.set(x, y, counts.at(x, y) + 1); });
}

TEST(Box, RoundingTreatsNegativeValuesAsMathematicsDoes) {
  EXPECT_EQ(round_down(-1, 32), -32);
  EXPECT_EQ(round_down(-32, 32), -32);
  EXPECT_EQ(round_up(-31, 32), 0);
  EXPECT_EQ(round_up(33, 32), 64);
  EXPECT_EQ(ceil_div(-33, 32), -1);
}

TEST(Box, DisjointBoxesShareNoCells) {
  const Box common = Box::rectangle(0, 0, 2, 2).intersection(Box::rectangle(5, 5, 2, 2));
  EXPECT_TRUE(common.empty());
  EXPECT_EQ(common.cells(), 0);
  EXPECT_EQ(Box::rectangle(0, 0, 4, 4).intersection(Box::rectangle(3, -1, 4, 3)), Box::rectangle(3, 0, 1, 2));
}

TEST(Box, AnEmptyBoxAddsNothingToAHullAndLiesInAnyBox) {
  const Box box = Box::rectangle(5, 5, 2, 2);
  EXPECT_EQ(box.hull({}), box);
  EXPECT_EQ(Box{}.hull(box), box);
  EXPECT_EQ(box.hull(Box::rectangle(-1, 6, 1, 4)), Box::rectangle(-1, 5, 8, 5));
  EXPECT_TRUE(box.contains({}));
  EXPECT_FALSE(box.contains(box.shifted({1, 0, 0})));
}

TEST(Partition, TakesCutsAlongSomeAxesAndCutsTheOthersEvenly) {
  const Partition partition(life_on(20, 9), {3, 2, 1}, {{{2, 15}, {}, {}}});
  EXPECT_EQ(partition.box(0), Box::rectangle(0, 0, 2, 5));
  EXPECT_EQ(partition.box(5), Box::rectangle(15, 5, 5, 4));
  EXPECT_EQ(partition.largest(), Box::rectangle(2, 0, 13, 5));
  EXPECT_EQ(partition.thinnest(kX), 2);
  EXPECT_THAT(partition.blocks_meeting(Box::rectangle(2, 4, 14, 1)), ElementsAre(1, 2));
}

TEST(Partition, RefusesCutsThatLeaveABlockEmptyOrDoNotSuitTheSplit) {
  for (const std::vector<Index>& cuts : {std::vector<Index>{4}, {0, 4}, {4, 4}, {9, 4}, {4, 20}, {1, 2, 3}}) {
    EXPECT_THAT([&] { Partition(life_on(20, 9), {3, 1, 1}, {cuts}); }, is_refused_with("into 3 blocks"));
  }
}

TEST(Patch, WidensToWholeRunsAnchoredAtZero) {
  const Patch patch(Box::rectangle(-1, 7, 66, 3), {.planes = 2, .interleave = 2});
  EXPECT_EQ(patch.box(), Box::rectangle(-64, 7, 192, 3));
  EXPECT_EQ(patch.row_words(), 6);
  EXPECT_EQ(patch.bytes(), 6 * 3 * 2 * 4);
}

TEST(Problem, LimitsAreInclusiveAndNamed) {
  EXPECT_NO_THROW(check_limits(life_on(kLongestSide, kMaxCells / kLongestSide)));
  EXPECT_THAT([] { check_limits(life_on(kLongestSide, kMaxCells / kLongestSide + 1)); }, is_refused_with("2^54"));
  EXPECT_THAT([] { check_limits(life_on(kLongestSide, kLongestSide)); }, is_refused_with("2^54"));
  EXPECT_THAT([] { check_limits(life_on(kLongestSide + 1, 1)); }, is_refused_with("2^36"));
  EXPECT_THAT([] { check_limits(life_on(4, 0)); }, is_refused_with("not 4x0"));
  Problem problem = life_on(1, 1);
  for (const Index steps : {Index{-1}, kMaxGenerations + 1}) {
    problem.steps = steps;
    EXPECT_THAT([&] { check_limits(problem); }, is_refused_with("steps must be between 0 and 2^61"));
  }
}

TEST(Problem, ExtentsReadBackAndBadOnesAreQuoted) {
  EXPECT_EQ(parse_extents(" 640 X 480", 2, "size"), (Point{640, 480, 1}));
  EXPECT_EQ(format_extents({640, 480, 1}, 2), "640x480");
  for (const std::string text :
       {"", "4x", "4x4x4", "0x4", "4x-4", "1.5x4", "68719476737x1", "99999999999999999999x1"}) {
    EXPECT_THAT([&] { parse_extents(text, 2, "size"); }, is_refused_with("size '" + text + "'"));
  }
}

TEST(Problem, BoundariesAreGivenForAllAxesOrForEach) {
  EXPECT_EQ(format_boundaries(parse_boundaries("Dead, dead", 2), 2), "dead");
  EXPECT_EQ(format_boundaries(parse_boundaries("torus,dead", 2), 2), "torus,dead");
  EXPECT_TRUE(life_on(4, 4, "torus,dead").has_dead_edge());
  EXPECT_FALSE(life_on(4, 4).has_dead_edge());
  EXPECT_THAT([] { parse_boundaries("torus,klein", 2); }, is_refused_with("'klein' is not one of torus, dead"));
  EXPECT_THAT([] { parse_boundaries("dead,dead,dead", 2); }, is_refused_with("each of 2 axes"));
}

TEST(Partition, NumbersBlocksAlongRowsAndPutsTheThickOnesFirst) {
  const Partition partition(life_on(10, 5), {3, 2, 1});
  EXPECT_EQ(partition.box(0), Box::rectangle(0, 0, 4, 3));
  EXPECT_EQ(partition.box(2), Box::rectangle(7, 0, 3, 3));
  EXPECT_EQ(partition.box(4), Box::rectangle(4, 3, 3, 2));
  EXPECT_THAT(partition.blocks_meeting(Box::rectangle(6, 2, 99, 2)), ElementsAre(1, 2, 4, 5));
  EXPECT_THAT(partition.blocks_meeting(Box::rectangle(10, 0, 1, 1)), IsEmpty());
}

TEST(Partition, CoversTheGridOnceWithBlocksThatDifferByOneCellAtMost) {
  Dice dice(1);
  for (int trial = 0; trial < 100; ++trial) {
    const Point size{dice.between(1, 30), dice.between(1, 30), 1};
    const Partition partition(life_on(size[kX], size[kY]), {dice.between(1, size[kX]), dice.between(1, size[kY]), 1});
    CellArray owners(Box::of_size(size));
    Index cells = 0;
    for (Index block = 0; block < partition.blocks(); ++block) {
      const Box box = partition.box(block);
      count_cells(owners, box);
      cells += box.cells();
      ASSERT_THAT(partition.blocks_meeting(box), ElementsAre(block));
      for (const int axis : {kX, kY}) ASSERT_THAT(box.extent(axis) - partition.thinnest(axis), ::testing::AnyOf(0, 1));
    }
    ASSERT_EQ(cells, owners.box().cells()) << trial;
    ASSERT_EQ(owners.population(), cells) << trial;
  }
}

TEST(Partition, ACornerBlockHasEightNeighboursOnATorusAndThreeWithinDeadEdges) {
  const auto owners = [](std::string_view boundaries) {
    std::vector<Index> found;
    for (const HaloPiece& piece : Partition(life_on(9, 9, boundaries), {3, 3, 1}).halo(0, {1, 1, 0})) {
      found.push_back(piece.owner);
    }
    return found;
  };
  EXPECT_THAT(owners("torus"), ElementsAre(8, 6, 7, 2, 1, 5, 3, 4));
  EXPECT_THAT(owners("dead"), ElementsAre(1, 3, 4));
  EXPECT_THAT(owners("torus,dead"), ElementsAre(2, 1, 5, 3, 4));
}

TEST(Partition, AHaloCoversTheLiveMarginOnceFromItsOwnersHoweverFarItReaches) {
  Dice dice(2);
  for (int trial = 0; trial < 200; ++trial) {
    SCOPED_TRACE(trial);
    const Point size{dice.between(1, 12), dice.between(1, 12), 1};
    const Problem problem =
        life_on(size[kX], size[kY], std::array{"torus", "dead", "torus,dead", "dead,torus"}[trial % 4]);
    const Partition partition(problem, {dice.between(1, size[kX]), dice.between(1, size[kY]), 1});
    const Index block = dice.between(0, partition.blocks() - 1);
    const Point margin = problem.reach(dice.between(1, 14));
    const Box around = partition.box(block).grown(margin);
    const std::vector<HaloPiece> halo = partition.halo(block, margin);
    ASSERT_LE(std::ssize(halo), partition.most_halo_pieces(margin));

    CellArray covered(around);
    count_cells(covered, partition.box(block));
    for (const HaloPiece& piece : halo) {
      ASSERT_TRUE(around.contains(piece.box) && !piece.box.empty());
      ASSERT_TRUE(partition.box(piece.owner).contains(piece.box.shifted(piece.shift)));
      ASSERT_TRUE(piece.shift[kX] % size[kX] == 0 && piece.shift[kY] % size[kY] == 0);
      count_cells(covered, piece.box);
    }
    CellArray wanted(around);
    count_cells(wanted, around.intersection(problem.live_box()));
    ASSERT_EQ(covered, wanted);
  }
}

TEST(DensityMap, ScalesToFitAndJudgesEdgePixelsByTheCellsThatTheyHave) {
  DensityMap map(Box::rectangle(100, 200, 10, 4), 4);
  EXPECT_EQ(map.scale, 3);
  EXPECT_EQ(map.width, 4);
  EXPECT_EQ(map.height, 2);
  EXPECT_EQ(map.pixels_of(Box::rectangle(102, 203, 5, 1)), Box::rectangle(0, 1, 3, 1));
  std::ranges::fill(map.counts, 1);
  EXPECT_DOUBLE_EQ(map.density(0, 0), 1.0 / 9);
  EXPECT_DOUBLE_EQ(map.density(3, 1), 1);
}

TEST(Tile, FillsARunAcrossWordsAndFindsItsEnds) {
  Tile tile(Box::rectangle(-5, 3, 110, 2), 2);
  EXPECT_TRUE(tile.live_box().empty());
  tile.fill(-2, 4, 70, 2);
  tile.fill(68, 4, 1, 3);
  EXPECT_EQ(tile.live_box(), Box::rectangle(-2, 4, 71, 1));
  EXPECT_EQ(tile.at(67, 4), 2);
  EXPECT_EQ(tile.run_end(-5, 3), 105);
  EXPECT_EQ(tile.run_end(-5, 4), -2);
  EXPECT_EQ(tile.run_end(-2, 4), 68);
  EXPECT_EQ(tile.run_end(69, 4), 105);
}

TEST(Tile, RowsRunsAndPartsAgreeWithPlainCells) {
  Dice dice(3);
  for (int trial = 0; trial < 50; ++trial) {
    SCOPED_TRACE(trial);
    const int planes = 1 + trial % 3;
    const Box box = dice.box_within(Box::rectangle(-100, -4, 200, 8));
    const CellArray part = CellArray::random(dice.box_within(box), 1 << planes, dice);
    const CellArray cells = part.cut(box);
    Tile tile(box, planes);
    tile.add(part.tile(part.box(), planes));
    ASSERT_THAT(tile.words(), ::testing::ElementsAreArray(cells.packed(tile.patch())));
    ASSERT_EQ(tile.live_box(), cells.live_box());
    for_each_cell(box, [&](Index x, Index y) {
      Index end = x;
      while (end < box.high[kX] && cells.at(end, y) == cells.at(x, y)) ++end;
      ASSERT_EQ(tile.run_end(x, y), end);
    });

    Tile copy(box, planes);
    std::vector<State> row(box.extent(kX));
    for (Index y = box.low[kY]; y < box.high[kY]; ++y) {
      tile.read_row(y, row);
      copy.write_row(y, row);
    }
    ASSERT_EQ(cells_of(copy), cells);
  }
}

TEST(Splits, OfASolidCutAcrossZFirstAndThenAcrossY) {
  const Problem cube{.size = {512, 512, 512}};
  EXPECT_EQ(possible_splits(cube, 2).front(), (Point{1, 1, 2}));
  EXPECT_EQ(possible_splits(cube, 4).front(), (Point{1, 1, 4}));
  EXPECT_EQ(possible_splits(cube, 32).front(), (Point{1, 4, 8}));
  EXPECT_EQ(possible_splits({.size = {512, 512, 8}}, 4).front(), (Point{1, 4, 1}));
}

TEST(Bands, CoverABoxInReadingOrderInBoundedPieces) {
  for (const Box& whole :
       {Box::rectangle(3, -7, 5, 5), Box::rectangle(-9, 1, 10'000, 5'000), Box::rectangle(1, 1, 1, 2'000'000),
        Box::rectangle(5, 5, 2 * kTileCells + 1, 2), Box{{1, 2, 3}, {300, 400, 500}}, Box{{1, 2, -3}, {5000, 4000, 0}},
        Box::of_size({2, 3, 400'000})}) {
    Index cells_before = 0;
    for_each_band(whole, [&](const Box& band) {
      EXPECT_EQ(whole.index_of(band.low), cells_before);
      EXPECT_TRUE(band.extent(kX) == whole.extent(kX) || band.extent(kY) == 1);
      EXPECT_TRUE(band.extent(kY) == whole.extent(kY) || band.extent(kZ) == 1);
      EXPECT_LE(band.cells(), kTileCells);
      EXPECT_LE(band.extent(kY) * band.extent(kZ), kTileCells / kWordBits);
      EXPECT_EQ(band_at(whole, band.high[kX] - 1, band.high[kY] - 1, band.high[kZ] - 1), band);
      cells_before += band.cells();
    });
    EXPECT_EQ(cells_before, whole.cells());
  }
}

}  // namespace
}  // namespace halocell::test
