#include "io/patterns/rle.hpp"

#include "tests/io/pattern_files.hpp"

namespace halocell::test {
namespace {

using namespace std::string_literals;

constexpr const char* kSample = "x = 12, y = 4, rule = B3/S23\nbo$2bo2$12o!\n";

class Rle : public PatternFiles {
 protected:
  Rle() : PatternFiles("in.rle") {}

  std::string written(const CellArray& grid, std::string_view boundaries, const Box& window) const {
    const Problem problem{rule, grid.box().size(), parse_boundaries(boundaries, 2)};
    io::write_rle(folder / "out.rle", problem, 7, window, source_of(grid, *rule));
    return read_file(folder / "out.rle");
  }
};

TEST_F(Rle, GivesTheFrameTheRuleWithItsLineAndTheCells) {
  const auto pattern = open("#N name\n#C x = 1, y = 1\n"s + kSample);
  EXPECT_EQ(pattern->header().frame, sample.box());
  EXPECT_EQ(pattern->header().rule->text, "B3/S23");
  EXPECT_THAT(pattern->header().rule->origin, ::testing::EndsWith("in.rle:3"));
  EXPECT_EQ(pattern->header().position, std::nullopt);
  EXPECT_EQ(read_cells(*pattern, *rule, sample.box()), sample);
}

TEST_F(Rle, ReadsWhatEditorsSave) {
  expect_sample({
      "\xEF\xBB\xBF"s + kSample,
      "#N crlf\r\nx = 12, y = 4, rule = B3/S23\r\nbo$2bo2$\r\n12o!\r\n",
      "#N cr\rx = 12, y = 4\rbo$2bo2$\r12o!\r",
      "#C caf\xE9 in Latin-1, caf\xC3\xA9 in UTF-8\n"s + kSample,
      "\n\n  x = 12, y = 4\n\n  bo$2bo2$12o!",
      "x  =  12 ,\ty = 4 , rule = B3/S23  \nb o $ 2b o 2$\t12o !",
      "#C " + std::string(100'000, 'c') + "\n" + kSample,
  });
}

TEST_F(Rle, KeepsLineEndsAndNoBreakSpacesWholeAcrossItsBuffers) {
  for (std::size_t padding = 65'528; padding < 65'537; ++padding) {
    const std::string comment = fmt::format("#C{:c<{}}\r\n\xC2\xA0", "", padding);
    expect_sample({comment + kSample});
    EXPECT_THAT(open(comment + kSample)->header().rule->origin, ::testing::EndsWith("in.rle:2"));
  }
}

TEST_F(Rle, ReadsWhatOtherProgramsAndPeopleWrite) {
  expect_sample({
      "bo$2bo2$12o!",
      "X=12,Y=4,RULE=b3/s23,\nBO$2BO2$12O!",
      "x = 0, y = 0\nbo$2bo2$12o!",
      "x = 12, y = 4\n#C after the header\nbo$2bo\n#C among the cells\n$$12o!",
      "x = 12, y = 4\nbo10b$bbo9b$12b$6o6o3$!",
      "x = 12, y = 4\n.A$2.A2$12A!",
      "x = 12, y = 4\nbx$2by2$12o!",
      "x = 12, y = 4\nbo$2bo2$12o",
      "x = 12, y = 4\nbo$2bo2$12o! 3 oboes\nfound by 2 robots$",
  });
}

TEST_F(Rle, JoinsACountThatALineBreakCuts) {
  expect_sample({"bo$2bo2$1\n2o!", "bo$2bo2$1\r\n2\r\no!", "bo$2bo2$12 \no!"});
}

TEST_F(Rle, ReadsAnEmptyPattern) {
  EXPECT_TRUE(open("x = 0, y = 0, rule = B3/S23\n!\n")->live_box(*rule).empty());
  EXPECT_TRUE(open("x = 3, y = 3\n3b$3b!")->live_box(*rule).empty());
}

TEST_F(Rle, KeepsCommasInARuleAndTakesXlifesRuleLine) {
  EXPECT_EQ(open("x = 1, y = 1, rule = B3/S23:T64,32 \r\no!")->header().rule->text, "B3/S23:T64,32");
  EXPECT_EQ(open("x=1,y=1,rule=MAPARYBFw==:T9,9,\no!")->header().rule->text, "MAPARYBFw==:T9,9");
  EXPECT_EQ(open("#r 23/36\nx = 1, y = 1\no!")->header().rule->text, "23/36");
  EXPECT_FALSE(open("#R -1 -1\nx = 1, y = 1\no!")->header().rule);
}

TEST_F(Rle, PassesOverOtherProgramsKeysOnEitherSideOfTheRule) {
  for (const std::string name : {"B36/S23", "MAP ARYBFw==", "R2,C0,M1,S5..9,B4..7,NM:T30,20", "Brian's Brain"}) {
    for (const std::string& line :
         {"x=12, y=4, h=-1, v=-1, rule=" + name, "x = 12, y = 4, rule = " + name + ", Skip = 10, fps = 3",
          "x = 12 rule = " + name + " max_gen = 5 by = A. N/A y = 4"}) {
      const io::PatternHeader header = open(line + "\nbo$2bo2$12o!")->header();
      EXPECT_EQ(header.rule.value().text, name) << line;
      EXPECT_EQ(header.frame, sample.box()) << line;
    }
  }
  expect_sample({"x = 12, y = 4, colour = red, rate = 2.5\nbo$2bo2$12o!"});
  expect_refusal("x = 1, y = 1, ruel = HighLife\no!", "in.rle:1: the header");
  expect_refusal("x = 1, y = 1, law = B36/S23\no!", "in.rle:1: the header");
}

TEST_F(Rle, TakesALongRuleWholeOrNotAtAll) {
  const std::string name(60'000, 'n');
  EXPECT_EQ(open("x = 1, y = 1, rule = " + name + "\no!")->header().rule->text, name);
  expect_refusal("x = 1, y = 1, rule = " + name + name + "\no!", "in.rle:1: the header is past the limit of 65536");
}

TEST_F(Rle, TakesThePositionAndGenerationFromCxrle) {
  const io::PatternHeader header = open("#CXRLE Pos=-7000,12 Gen=5000000001\n"s + kSample)->header();
  EXPECT_EQ(header.position, (Point{-7000, 12, 0}));
  EXPECT_EQ(header.generation, 5'000'000'001);
  EXPECT_EQ(open("#CXRLE Gen=3\n"s + kSample)->header().position, std::nullopt);
  expect_refusal("#N name\n#CXRLE Pos=1\n"s + kSample, "in.rle:2: Pos ''");
  expect_refusal("#CXRLE Pos=0,0 Gen=-1\n"s + kSample, "in.rle:1: Gen '-1'");
}

TEST_F(Rle, ReadsTheLettersOfManyStates) {
  rule = std::make_shared<RuleOfStates>(256);
  EXPECT_THAT(states_in("x = 7, y = 1\nA.BX2pAyO!"), ::testing::ElementsAre(1, 0, 2, 24, 25, 25, 255));
  EXPECT_THAT(states_in("x = 3, y = 1\nA2q\r\nB!"), ::testing::ElementsAre(1, 50, 50));
  expect_refusal("x = 3, y = 1\na.c!", "'a' has no meaning in RLE, whose states are b and o, or capital letters");
  expect_refusal("yP!", "state 256 is beyond");
}

TEST_F(Rle, GivesOnlyTheWantedCellsAfterMovingThem) {
  const Box wanted = Box::rectangle(32, -4, 5, 3);
  EXPECT_EQ(read_cells(*open(kSample), *rule, wanted, {30, -5, 0}), sample.shifted({30, -5, 0}).cut(wanted));
}

TEST_F(Rle, KnowsGzipByItsContentAndNotByItsName) {
  EXPECT_EQ(cells_in(folder.write("packed.rle.gz", gzipped(kSample))), sample);
  EXPECT_EQ(cells_in(folder.write("packed.rle", gzipped(kSample))), sample);
  EXPECT_EQ(cells_in(folder.write("plain.rle.gz", kSample)), sample);
}

TEST_F(Rle, RefusesDamagedGzipEvenPastThePatternsEnd) {
  std::string packed = gzipped(kSample + std::string(1'000'000, ' '));
  expect_refusal(packed.substr(0, packed.size() - 20), "in.rle: unexpected end of file");
  packed[packed.size() - 6] ^= 1;
  expect_refusal(packed, "in.rle: incorrect data check");
}

TEST_F(Rle, NamesTheFileAndLineOfAnError) {
  expect_refusal("#C\r\nx = 3, y = 3\r\nbo$\r\n2b*!", "in.rle:4: '*' has no meaning");
  expect_refusal("x = 3, y = 1\n\nAC\n!", "in.rle:3: state 3 is beyond B3/S23");
  expect_refusal("x = 3, y = 1\nA\nB\nA!", "in.rle:3: the letters B and O are states");
  expect_refusal("x = 3, y = 1\n0o!", "in.rle:2: a count is 0");
  expect_refusal("x = 3, y = 1\n1 2o!", "in.rle:2: two counts");
  expect_refusal("x = 3, y = 1\no2", "in.rle:2: the file ends after a count");
  expect_refusal("\nx = 3\no!", "in.rle:2: the header 'x = 3'");
  expect_refusal("x = 3, y = 1, rules = B2/S\no!", "in.rle:1: the header");
  expect_refusal("x = -3, y = 1\no!", "in.rle:1: x '-3'");
  expect_refusal("x = 3, y = 3\n", "no cells follow the header");
}

TEST_F(Rle, RefusesWhatIsNotRleAtAll) {
  for (const char* text : {"", "#C only a comment\n", "!Name: Glider\n", "bob\nbbo\n"}) {
    expect_refusal(text, "there is no pattern here");
  }
  expect_refusal("\xFF\xFEx\0 \0=\0"s, "UTF-16");
  expect_refusal("PK\3\4", "is a zip or .npz archive");
  expect_refusal("GIF89a", "is a GIF picture");
  EXPECT_THAT([&] { io::open_pattern(folder / "missing.rle"); }, is_refused_with("missing.rle: No such file"));
  EXPECT_THAT([&] { io::open_pattern(folder / "."); }, is_refused_with("must be an ordinary file"));
}

TEST_F(Rle, CountsPast32BitsWithoutVisitingEachCell) {
  const auto pattern = open("x = 3, y = 1\n4294967296$4294967299o!");
  EXPECT_EQ(pattern->live_box(*rule), Box::rectangle(0, 4'294'967'296, 4'294'967'299, 1));
  EXPECT_EQ(read_cells(*pattern, *rule, Box::rectangle(4'294'967'290, 4'294'967'296, 20, 1)).population(), 9);
}

TEST_F(Rle, RefusesCountsAndSumsPastTheLimit) {
  expect_refusal(std::string(100, '9') + "o!", "in.rle:1: a count is past the limit");
  expect_refusal("68719476736bo!", "the pattern is past the limit");
  expect_refusal("68719476736$$o!", "the pattern is past the limit");
}

TEST_F(Rle, WritesTheLiveBoxInGollysCoordinates) {
  const CellArray grid = sample.shifted({3, 1, 0}).cut(Box::rectangle(0, 0, 21, 8));
  EXPECT_EQ(written(grid, "torus", grid.box()),
            "#CXRLE Pos=-7,-3 Gen=7\nx = 12, y = 4, rule = B3/S23:T21,8\nbo$2bo2$12o!\n");
  EXPECT_EQ(written(grid, "dead", Box::rectangle(5, 0, 2, 8)),
            "#CXRLE Pos=-5,-2 Gen=7\nx = 2, y = 3, rule = B3/S23:P21,8\no2$2o!\n");
  EXPECT_EQ(written(grid, "torus", Box::rectangle(0, 0, 2, 2)),
            "#CXRLE Pos=0,0 Gen=7\nx = 0, y = 0, rule = B3/S23:T21,8\n!\n");
}

TEST_F(Rle, KeepsAGridThatGollyLacksInAComment) {
  const io::PatternHeader header = open(written(sample, "dead,torus", sample.box()))->header();
  EXPECT_EQ(header.rule->text, "B3/S23");
  ASSERT_TRUE(header.grid);
  EXPECT_EQ(header.grid->size, sample.box().size());
  EXPECT_EQ(format_boundaries(header.grid->boundaries, 2), "dead,torus");
}

TEST_F(Rle, ReadsBackRandomGridsFromLinesOfAtMost70Characters) {
  const std::array<RulePointer, 3> rules{rule, std::make_shared<ScrambleRule>(), std::make_shared<RuleOfStates>(256)};
  Dice dice(1);
  for (int trial = 0; trial < 45; ++trial) {
    rule = rules[trial % 3];
    CellArray grid(Box::rectangle(0, 0, dice.between(1, 150), dice.between(1, 20)));
    for (int patch = 0; patch < 2; ++patch)
      grid.paste(CellArray::random(dice.box_within(grid.box()), rule->states(), dice));
    const std::string text = written(grid, "torus", grid.box());
    for (const std::string& line : split(text, "\n")) EXPECT_LE(line.size(), 70);
    const auto pattern = open(text);
    const Point offset = *pattern->header().position + io::golly_origin(grid.box().size());
    EXPECT_EQ(read_cells(*pattern, *rule, grid.box(), offset), grid) << trial;
    EXPECT_EQ(pattern->live_box(*rule), pattern->header().frame) << trial;
  }
}

TEST_F(Rle, CarriesRunsAcrossTheTilesOfVeryLongRows) {
  const Problem problem{rule, {2 * kTileCells, 3, 1}};
  const std::string cells = "o16777210b20o2$b33554431o!\n";
  const auto pattern = open(cells);
  io::write_rle(folder / "out.rle", problem, 0, problem.grid(), [&](const Box& box) {
    Tile tile(box, 1);
    pattern->read(*rule, {}, problem.grid(), [&](const Tile& part) {
      if (part.box() == box) tile.add(part);
    });
    return tile;
  });
  EXPECT_THAT(read_file(folder / "out.rle"), ::testing::EndsWith("\n" + cells));
}

TEST(GollyGrid, ASuffixGivesATorusOrAPlane) {
  const io::RuleAndSuffix parts = io::part_rule({"B3/S23 : T640,480", "in.rle:1"});
  EXPECT_EQ(parts.rule.text, "B3/S23");
  EXPECT_EQ(parts.suffix->origin, "in.rle:1");
  EXPECT_FALSE(io::part_rule({"B3/S23"}).suffix);
  const io::Grid torus = io::parse_grid_suffix(parts.suffix->text);
  EXPECT_EQ(torus.size, (Point{640, 480, 1}));
  EXPECT_EQ(torus.boundaries, all_axes(Boundary::kTorus));
  EXPECT_EQ(io::format_grid_suffix(io::parse_grid_suffix("p30")), ":P30,30");
  EXPECT_EQ(io::format_grid_suffix(io::parse_grid_suffix("T2000000001,1")), std::nullopt);
}

TEST(GollyGrid, OtherSurfacesAreSpelledAsGollyDoes) {
  for (const auto& [given, spelled] : {std::pair{"k40", ":K40,40*"},
                                       {"K40*-7,20", ":K40*+1,20"},
                                       {"K41*+1,20", ":K41*,20"},
                                       {"C40,20", ":C40,20"},
                                       {"S30", ":S30"},
                                       {"T40+45,20", ":T40+5,20"},
                                       {"T40,20-20", ":T40,20"},
                                       {"P20,0", ":P20,0"}})
    EXPECT_EQ(io::format_grid_suffix(io::parse_grid_suffix(given)), spelled);
  for (const char* surface : {"dead,twist", "torus,twist:3", "torus,shift:40", "torus,dead", "reflect"})
    EXPECT_EQ(io::format_grid_suffix({{40, 20, 1}, parse_boundaries(surface, 2)}), std::nullopt) << surface;
}

TEST(GollyGrid, SurfacesThatGollyLacksAreRefusedWithTheCause) {
  for (const auto& bad : {std::pair{"K40*,20*", "one twisted side"},
                          {"T40*,20", "only a Klein bottle"},
                          {"S30,20", "is square"},
                          {"T40+5,20+1", "only one side"},
                          {"K40*,20-2", "takes a shift"},
                          {"T0+1,20", "can be endless"},
                          {"C20,0", "can be endless"}}) {
    EXPECT_THAT([&] { io::parse_grid_suffix(bad.first); }, is_refused_with(bad.second));
  }
  for (const char* suffix : {"", "T", "X4,4", "T4,4,4", "P-4,4", "T4x4", "T68719476737,1"}) {
    EXPECT_THAT([&] { io::parse_grid_suffix(suffix); }, is_refused_with("must be like T640,480")) << suffix;
  }
}

}  // namespace
}  // namespace halocell::test
