// The program on grids of one and of three dimensions: their files, flags and checkpoints.
#include <nlohmann/json.hpp>
#include <png.h>

#include <string>

#include "tests/support/naive_rule.hpp"
#include "tests/support/npy_bytes.hpp"
#include "tests/system/program.hpp"

namespace halocell::test {
namespace {

using ::testing::HasSubstr;

/// A .npy file of uint8, as NumPy writes it.
std::string npy_of(const CellArray& cells, int dimensions) {
  const auto [width, height, depth] = cells.box().size();
  const std::string config = dimensions == 1   ? fmt::format("{},", width)
                             : dimensions == 2 ? fmt::format("{}, {}", height, width)
                                               : fmt::format("{}, {}, {}", depth, height, width);
  std::string bytes = std::string("\x93NUMPY\1\0v\0", 10) +
                      fmt::format("{:<117}\n", "{'descr': '|u1', 'fortran_order': False, 'shape': (" + config + "), }");
  for_each_point(cells.box(), [&](const Point& cell) { bytes += static_cast<char>(cells.at(cell)); });
  return bytes;
}

class Dimensions : public ProgramTest {
 protected:
  Dimensions() {
    write("line.npy", npy_of(line, 1));
    write("solid.npy", npy_of(solid, 3));
  }

  nlohmann::json run(const std::string& flags, const Launch& launch = {}) const {
    return halocell("run --backend reference --threads 1 --json " + flags, launch).json();
  }

  /// Its lit pixels.
  CellArray picture(const std::string& name) const {
    png_image image{};
    image.version = PNG_IMAGE_VERSION;
    EXPECT_NE(png_image_begin_read_from_file(&image, path(name).c_str()), 0);
    CellArray cells(Box::rectangle(0, 0, image.width, image.height));
    std::vector<png_byte> pixels(cells.box().cells());
    EXPECT_NE(png_image_finish_read(&image, nullptr, pixels.data(), 0, nullptr), 0);
    for_each_point(cells.box(), [&](const Point& at) { cells.set(at, pixels[cells.box().index_of(at)] != 0 ? 1 : 0); });
    return cells;
  }

  Dice dice{1};
  const CellArray line = CellArray::random(Box::of_size({301, 1, 1}), 2, dice);
  const CellArray solid = CellArray::random(Box::of_size({43, 11, 9}), 2, dice);
  const NaiveRule line_rule = naive_line_rules().front();
  const NaiveRule solid_rule = naive_solid_rules().front();
  const std::string from_line = "--rule W30 --input line.npy ";
  const std::string from_solid = "--rule " + solid_rule.name + " --input solid.npy ";
};

TEST_F(Dimensions, ASolidResumesOnAnyLayoutAndOnRanks) {
  const std::string job = from_solid + "--boundary torus,dead,torus --checkpoint c.h5 --resume ";
  run(job + "--steps 2 --slices 8 --split 2x2x2");
  run(job + "--steps 3 --slices 3 --split 3x1x1");
  run(job + "--steps 5 --slices 2 --split 2x1x2 --halo-depth 2", {.ranks = 2});
  const auto record = run(job + "--steps 7 --split 1x1x3 --output end.npy --output end.h5", {.ranks = 3});
  const CellArray end = solid_rule.stepped(solid, {Boundary::kTorus, Boundary::kDead, Boundary::kTorus}, 7);
  EXPECT_EQ(record.at("start_generation"), 5);
  EXPECT_EQ(record.at("population"), end.population());
  EXPECT_EQ(without_npy_comment(read("end.npy")), npy_of(end, 3));
  EXPECT_EQ(run("--input end.h5 --steps 0").at("checksum"), record.at("checksum"));
}

TEST_F(Dimensions, ALineResumesOnAnyLayoutWithItsStatistics) {
  const std::string job = from_line + "--checkpoint c.h5 --resume --stats s.csv --stats-every 50 ";
  run(job + "--steps 20 --slices 8");
  run(job + "--steps 50 --slices 3 --split 3 --output end.npy");
  const CellArray end = line_rule.stepped(line, all_axes(Boundary::kTorus), 50);
  EXPECT_EQ(without_npy_comment(read("end.npy")), npy_of(end, 1));
  EXPECT_THAT(read("s.csv"), HasSubstr(fmt::format("\n50,{},", end.population())));
}

TEST_F(Dimensions, FilesOfManyBandsKeepTheirChecksum) {
  for (const std::string problem : {"--rule W30 --size 70000001", "--rule 3D4,5/5 --size 5x700x900"}) {
    const auto soup = run(problem + " --soup 0.5 --steps 0 --slices 3 --output many.h5");
    EXPECT_EQ(run("--input many.h5 --steps 0 --slices 2").at("checksum"), soup.at("checksum")) << problem;
  }
}

TEST_F(Dimensions, AWindowNamesEachAxisOrGoesThroughAllSlices) {
  run(from_solid + "--steps 0 --output whole.h5");
  // The second is read from the file alone.
  for (const std::string& start : {from_solid + "--slices 8 --split 2x2x2 ", std::string("--input whole.h5 ")}) {
    run(start + "--steps 0 --window 33,2,1,9,7,5 --output part.npy --output part.png");
    const Box part{{33, 2, 1}, {42, 9, 6}};
    EXPECT_EQ(without_npy_comment(read("part.npy")), npy_of(solid.cut(part), 3));
    EXPECT_EQ(picture("part.png").shifted({33, 2, 3}), solid.cut(part.slice(3)));
    run(start + "--steps 0 --window 33,2,9,7 --output part.npy");
    EXPECT_EQ(without_npy_comment(read("part.npy")), npy_of(solid.cut({{33, 2, 0}, {42, 9, 9}}), 3));
  }
  for (const std::string window : {"40,100", "40,0,100,1"}) {
    run(from_line + "--steps 0 --output part.npy --window " + window);
    EXPECT_EQ(without_npy_comment(read("part.npy")), npy_of(line.cut(Box::rectangle(40, 0, 100, 1)), 1));
  }
}

TEST_F(Dimensions, APictureShowsTheMiddleSlice) {
  run(from_solid + "--steps 0 --slices 2 --output middle.png");
  EXPECT_EQ(picture("middle.png").shifted({0, 0, 4}), solid.cut(solid.box().slice(4)));
}

TEST_F(Dimensions, APatternIsCentredAlongTheAxesThatAtLeavesOut) {
  const Box grid = Box::of_size({50, 20, 30});
  run(from_solid + "--steps 0 --output whole.h5");
  for (const auto& [at, corner] : {std::pair("", Point{4, 5, 11}), std::pair("--at 1,2", Point{1, 2, 11}),
                                   std::pair("--at 1,2,3", Point{1, 2, 3})}) {
    for (const std::string& start : {from_solid, std::string("--input whole.h5 ")}) {
      run(start + "--size 50x20x30 --steps 0 --output placed.npy " + at);
      EXPECT_EQ(without_npy_comment(read("placed.npy")), npy_of(solid.shifted(corner).cut(grid), 3)) << start << at;
    }
  }
  write("cell.rle", "x = 1, y = 3, rule = W30\n2$o!\n");
  run("--input cell.rle --size 9 --at 7 --steps 0 --output placed.npy");
  EXPECT_EQ(without_npy_comment(read("placed.npy")), npy_of(CellArray::drawn({".......o."}), 1));
}

TEST_F(Dimensions, ALineIsOneRowOfRle) {
  write("cell.rle", "#CXRLE Pos=0,-7\nx = 1, y = 1, rule = W30\no!\n");
  const auto record = run("--input cell.rle --size 7 --boundary dead --steps 3 --output row.rle");
  EXPECT_THAT(read("row.rle"), ::testing::AllOf(::testing::StartsWith("#CXRLE Pos=-3,0 Gen=3\n"),
                                                ::testing::EndsWith("\nx = 7, y = 1, rule = W30:P7,0\n2ob4o!\n")));
  const auto again = run("--input row.rle --steps 0");
  for (const char* key : {"checksum", "size", "boundary", "generation"}) EXPECT_EQ(again.at(key), record.at(key));
}

TEST_F(Dimensions, ASolidKeepsItsPlaceAndGridInRle3) {
  for (const std::string grid : {"--size 50x50x50", "--size 60x12x20 --boundary torus,dead,torus"}) {
    const auto record = run(from_solid + grid + " --at 3,0,5 --steps 1 --slices 2 --output out.rle3");
    EXPECT_EQ(occurrences(read("out.rle3"), "halocell-grid"), grid.ends_with("x50") ? 0 : 1);
    const auto again = run("--input out.rle3 --steps 0 --slices 8 --split 2x2x2");
    for (const char* key : {"checksum", "rule", "size", "boundary", "generation"})
      EXPECT_EQ(again.at(key), record.at(key));
  }
}

TEST_F(Dimensions, AMismatchOfDimensionsIsNamed) {
  write("flat.rle", "x = 3, y = 3\nbo$2bo$3o!\n");
  write("flat.npy", npy_of(solid.cut(Box::rectangle(0, 0, 4, 4)), 2));
  run(from_line + "--steps 0 --output line.h5");
  const std::vector<std::pair<std::string, std::string>> cases{
      {"--input solid.npy", "solid.npy is three-dimensional, and the rule B3/S23 is two-dimensional: give --rule"},
      {"--input line.h5 --rule Life", "line.h5 is one-dimensional"},
      {"--input flat.npy --rule W30", "flat.npy is two-dimensional, and the rule W30 is one-dimensional"},
      {"--input flat.rle --rule 3D4,5/5", "flat.rle is two-dimensional"},
      {"--input flat.rle --rule W30", "its live cells span 3 rows"},
      {"--soup 0.5 --rule 3D4,5/5", "give --size WxHxD"},
      {"--soup 0.5 --rule 3D4,5/5:T30,30", "is flat"},
      {"--soup 0.5 --rule W30 --size 30x30", "must be 1 number"},
      {from_solid + "--at 3", "--at needs a number for each axis"},
      {from_solid + "--at 0,0,1", "span 43x11x9 from (0, 0, 1)"},
      {from_solid + "--window 1,2", "for each axis"},
      {from_solid + "--window 0,0,8,1,1,2", "does not lie within the grid of 43x11x9"},
      {from_solid + "--output out.rle", "its name must end in .rle3"},
      {from_line + "--output out.rle3", "cannot hold a one-dimensional pattern"},
      {from_line + "--window 0,0,5,5", "does not lie within"}};
  for (const auto& [flags, words] : cases) expect_refusal("run --backend reference --steps 1 " + flags, words);
}

}  // namespace
}  // namespace halocell::test
