#include "io/patterns/macrocell.hpp"
#include "tests/io/pattern_files.hpp"

namespace halocell::test {
namespace {

class MacrocellWriter : public PatternFiles {
 protected:
  MacrocellWriter() : PatternFiles("in.mc") {}

  std::string written(const Problem& problem, const TileSource& source, Index generation = 0) const {
    io::write_macrocell(folder / "out.mc", problem, generation, problem.grid(), source);
    return read_file(folder / "out.mc");
  }

  std::string written_on_plane(const CellArray& cells, const Point& corner, Index generation = 0) const {
    return written({.rule = rule, .size = cells.box().size(), .plane = Plane{corner}}, source_of(cells, *rule),
                   generation);
  }
};

TEST_F(MacrocellWriter, WritesLeavesOfBitsAroundGollysOrigin) {
  EXPECT_EQ(written_on_plane(CellArray::drawn({".o.", "..o", "ooo"}), {-1, 0, 0}, 7),
            "[M2] (halocell)\n#R B3/S23\n#G 7\n$$$$$$$*$\n$.......*$\n.*$**$\n4 0 1 2 3\n");
}

TEST_F(MacrocellWriter, WritesLeavesOfStatesAndNoNodeTwice) {
  rule = rules::parse_rule("/2/3");
  EXPECT_EQ(written_on_plane(CellArray::drawn({"o2o2"}), {0, 1, 0}),
            "[M2] (halocell)\n#R /2/3\n1 1 2 0 0\n2 1 1 0 0\n3 2 0 0 0\n4 0 0 0 3\n");
}

TEST_F(MacrocellWriter, WritesNoNodeForAnEmptyGrid) {
  const CellArray empty(Box::rectangle(0, 0, 30, 20));
  EXPECT_EQ(written({rule, empty.box().size()}, source_of(empty, *rule)), "[M2] (halocell)\n#R B3/S23:T30,20\n");
}

TEST_F(MacrocellWriter, ReadsBackRandomWindowsOfRandomGrids) {
  const std::array<RulePointer, 3> rules{rule, std::make_shared<RuleOfStates>(5), std::make_shared<RuleOfStates>(256)};
  Dice dice(24);
  for (int trial = 0; trial < 36; ++trial) {
    rule = rules[trial % 3];
    // Some are wider than the squares that are asked for at a time.
    const Index width = trial % 4 == 0 ? dice.between(4100, 4300) : dice.between(1, 90);
    CellArray grid(Box::rectangle(0, 0, width, dice.between(1, width > 90 ? 3 : 40)));
    grid.paste(CellArray::random(dice.coin() ? grid.box() : dice.box_within(grid.box()), rule->states(), dice));
    Problem problem{rule, grid.box().size()};
    if (dice.coin()) problem.plane = Plane{{dice.between(-3000, 3000), dice.between(-(Index{1} << 40), 9), 0}};
    const Box window = dice.coin() ? grid.box() : dice.box_within(grid.box());
    io::write_macrocell(folder / "out.mc", problem, 0, window, source_of(grid, *rule));

    const auto pattern = io::open_pattern(folder / "out.mc");
    const Point origin = problem.plane ? problem.plane->corner * -1 : io::golly_origin(problem.size);
    const Box around = grid.box().grown({9, 9, 0});
    EXPECT_EQ(read_cells(*pattern, *rule, around, *pattern->header().position + origin), grid.cut(window).cut(around))
        << trial;
  }
}

TEST_F(MacrocellWriter, ARegularGridTakesALineForEachLevel) {
  const std::string text =
      written({.rule = rule, .size = {4096, 64, 1}, .plane = Plane{{0, 1, 0}}}, [](const Box& box) {
        Tile tile(box, 1);
        for_each_row(box, [&](Index y, Index /*z*/) { tile.fill(box.low[kX], y, box.extent(kX), 1); });
        return tile;
      });
  EXPECT_EQ(std::ranges::count(text, '\n'), 2 + 11);
}

TEST_F(MacrocellWriter, KeepsWhatGollyLacksInComments) {
  rule = rules::find_rule("ising", {.parameters = {{"temperature", 1.25}}});
  const Problem problem{rule, sample.box().size(), parse_boundaries("dead,torus", 2), 0, 77};
  const io::PatternHeader header = open(written(problem, source_of(sample, *rule), 5))->header();
  EXPECT_EQ(header.generation, 5);
  EXPECT_EQ(header.grid.value().size, problem.size);
  EXPECT_EQ(format_boundaries(header.grid->boundaries, 2), "dead,torus");
  EXPECT_EQ(header.provenance.value().seed, 77);
  EXPECT_EQ(header.provenance->rule.parameters, rule->parameters());
}

TEST_F(MacrocellWriter, RefusesCellsBeyondTheLargestRoot) {
  EXPECT_THAT([&] { written_on_plane(sample, {io::kFarthest - 20, 0, 0}); }, is_refused_with("over 2^59"));
}

}  // namespace
}  // namespace halocell::test
