// An unbounded pattern's results depend on no grid, on no layout, and on no way that its steps are cut into runs.
#include "tests/simulation/field_run.hpp"

namespace halocell::test {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

const std::string kPentomino = "x = 3, y = 3, rule = B3/S23\nb2o$2o$bo!\n";
const std::string kGlider = "#CXRLE Pos=-5,7\nx = 3, y = 3\nbo$2bo$3o!\n";

class Unbounded : public FieldRun {
 protected:
  void from(const std::string& pattern) { request = {.input = folder.write("start.rle", pattern)}; }
  std::string written(const std::string& name, Index steps) {
    options.outputs.files = {folder / name};
    go(steps);
    return read_file(folder / name);
  }
  /// On a torus with room for the fastest growth of a pattern of this size.
  void on_torus(Point size, int dimensions, Index steps) {
    request.size = Sourced{format_extents(size + Point{steps, steps, steps} * 2, dimensions)};
  }
  static auto results_of(const Record& record) {
    return std::tuple(record.generation, record.totals.population, record.totals.checksum, record.live->box.size(),
                      record.live->plane.corner, record.live->plane.background);
  }
};
INSTANTIATE_TEST_SUITE_P(Cpu, Unbounded, ::testing::Values(DeviceKind::kCpu));
INSTANTIATE_TEST_SUITE_P(Gpu, Unbounded, ::testing::Values(DeviceKind::kCuda));

TEST_P(Unbounded, TheRPentominoEndsAsInGollyThroughEveryKindOfFile) {
  from(kPentomino);
  const Record whole = go(1103);
  EXPECT_EQ(whole.totals.population, 116);
  EXPECT_THAT(whole.live->box.size(), ElementsAre(501, 525, 1));
  for (const char* name : {"mid.rle", "mid.npy", "mid.h5"}) {
    from(kPentomino);
    written(name, 100);
    request = {.input = folder / name};
    options.outputs = {};
    EXPECT_EQ(results_of(go(1003)), results_of(whole)) << name;
  }
}

TEST_P(Unbounded, RaisedStepsOnAnotherLayoutGiveTheRowsOfAnUnbrokenRun) {
  from(kPentomino);
  options.outputs = {.stats = stats, .burn_in = 10};
  const Record whole = go(300);
  const std::string rows = read_file(stats);
  options.outputs.checkpoint = resumable;
  go(40);
  use(GetParam(), 4);
  EXPECT_EQ(results_of(go(300)), results_of(whole));
  EXPECT_EQ(read_file(stats), rows);
  EXPECT_NEAR(column("density").front(), 5.0 / 9, 1e-8);
}

TEST_P(Unbounded, AGliderKeepsItsChecksumAndMovesOnThePlane) {
  from(kGlider);
  const Record start = go(0);
  EXPECT_EQ(go(400).totals, start.totals);
  EXPECT_EQ(written("end.rle", 400), "#CXRLE Pos=95,107 Gen=400\nx = 3, y = 3, rule = B3/S23\nbo$2bo$3o!\n");
  options.outputs = {.stops = {.longest_period = 8}};
  EXPECT_FALSE(go(20).endings.front());
  from("x = 3, y = 1\n3o!");
  EXPECT_EQ(go(20).endings.front()->period, 2);
}

TEST_P(Unbounded, AGliderTakesItsSmallGridWithIt) {
  from(kGlider);
  options.outputs.stops.when = {"population > 5"};
  options.outputs.stats_every = 1000;
  const Record record = go(20'000);
  EXPECT_THAT(record.live->plane.corner, ElementsAre(4995, 5007, 0));
  EXPECT_EQ(record.totals, go(0).totals);
  EXPECT_GT(record.following->moves, 1);
  EXPECT_LT(record.bytes_per_device, GetParam() == DeviceKind::kCpu ? 50'000 : 2'000'000);
  // The last grid has room for only the steps that were left, and the largest takes two bits for each cell.
  EXPECT_GT(record.following->cell_updates / 20'000, real(record.problem.grid().cells()) / 2);
  EXPECT_LT(record.following->cell_updates / 20'000, 4 * real(record.bytes_per_device));
}

TEST_P(Unbounded, ItsGridShrinksWhenItDoes) {
  from("x = 9000, y = 2001\no8998bo2000$4500b3o!");
  const Record record = go(3000);
  EXPECT_EQ(record.totals.population, 3);
  EXPECT_LT(record.problem.grid().cells(), 9000 * 2001 / 4);
}

// The first two rules grow at the speed of light, and the others have a background that flashes.
TEST_P(Unbounded, GrowsOnAnyLayoutAsOnALargeTorus) {
  const Index scale = GetParam() == DeviceKind::kCpu ? 1 : 8;
  const std::vector<std::tuple<std::string, int, Index>> cases{
      {"x = 3, y = 2, rule = 12/1/4\nA.B$2A!", 2, 150 * scale},
      {"3D version=1\nx=2 y=2 z=2 rule=3D1,2/1\n2o$2o/o$o!", 3, std::min<Index>(24 * scale, 90)},
      {"x = 3, y = 2, rule = B03/S23\nobo$2o!", 2, 600 * scale},
      {"x = 3, y = 1, rule = W45\nobo!", 1, 2500 * scale * scale}};
  for (const auto& [pattern, dimensions, steps] : cases) {
    from(pattern);
    options.layout = {};
    use(GetParam(), 1);
    on_torus({4, 4, 4}, dimensions, steps);
    const Record torus = go(steps);
    request.size.reset();
    const Record plain = go(steps);
    EXPECT_EQ(plain.totals.population, torus.totals.population) << pattern;
    EXPECT_GT(plain.following.value_or(Following{}).moves, 0) << pattern;
    use(GetParam(), 4);
    EXPECT_EQ(results_of(go(steps)), results_of(plain)) << pattern;
    options.layout = {.split = Point{4, 1, 1}, .halo_depth = 3};
    EXPECT_EQ(results_of(go(steps)), results_of(plain)) << pattern;
  }
}

// The second has a background that flashes, and the third one that fills once and for all.
TEST_P(Unbounded, SkipsThroughItsMoves) {
  for (const std::string& pattern : {kPentomino, std::string("x = 3, y = 2, rule = B03/S23\nobo$2o!"),
                                     std::string("x = 3, y = 3, rule = B0123478/S01234678\nb2o$2o$bo!")}) {
    from(pattern);
    options.engine.skips = engine::Skips::kNever;
    use(GetParam(), 1);
    const Index steps = GetParam() == DeviceKind::kCpu ? 1501 : 9001;
    const Record dense = go(steps);
    options.engine.skips = engine::Skips::kEagerly;
    for (const int slices : {1, 3}) {
      use(GetParam(), slices);
      const Record sparse = go(steps);
      EXPECT_EQ(results_of(sparse), results_of(dense)) << pattern;
      EXPECT_TRUE(pattern != kPentomino || sparse.computed_share() < 0.8);
    }
  }
}

TEST_P(Unbounded, APatternMayHaveFewerCellsThanThereAreBlocks) {
  from("x = 1, y = 1\no!");
  use(GetParam(), 7);
  EXPECT_EQ(go(0).totals.population, 1);
}

TEST_P(Unbounded, APictureOfSpaceAndTimeShowsTheSpaceBeyondItsGrid) {
  const Index steps = GetParam() == DeviceKind::kCpu ? 6000 : 60'000;
  options.outputs.picture_size = 64;
  from("x = 1, y = 1, rule = W57\no!");
  const std::string picture = written("plane.png", steps);
  on_torus({1, 1, 1}, 1, steps);
  EXPECT_TRUE(picture == written("torus.png", steps));
}

TEST_P(Unbounded, AWindowStartsAtTheLiveCellsAndMayReachBeyondThem) {
  from(kGlider);
  written("start.h5", 0);
  options.outputs.window = {1, 1, 4, 3};
  const auto wanted = ElementsAre(0, 1, 0, 0, 1, 1, 0, 0, 0, 0, 0, 0);
  EXPECT_THAT(npy_items<char>(written("part.npy", 0)), wanted);
  request = {.input = folder / "start.h5"};
  EXPECT_THAT(npy_items<char>(written("part.npy", 0)), wanted);
}

TEST_P(Unbounded, APatternThatHasDiedIsOneDeadCell) {
  from("#CXRLE Pos=900,900\nx = 1, y = 1\no!");
  options.outputs.checkpoint = resumable;
  EXPECT_THAT(npy_items<char>(written("end.npy", 1)), ElementsAre(0));
  EXPECT_EQ(go(5).totals, Totals{});
}

TEST_P(Unbounded, ABackgroundThatFlashesGoesOnInAnyDimension) {
  for (const std::string pattern :
       {"x = 3, y = 2, rule = B013/S23\nobo$2o!", "x = 3, y = 1, rule = W57\nobo!",
        "x = 3, y = 2, rule = 23/013/3\nA.B$2A!", "3D version=1\nx=2 y=2 z=2 rule=3D4..7/4\n2o$2o/o$o!"}) {
    from(pattern);
    options.outputs = {};
    const Record whole = go(12);
    for (const char* name : {"mid.npy", "mid.h5"}) {
      from(pattern);
      written(name, 5);
      request = {.input = folder / name};
      options.outputs = {};
      EXPECT_EQ(results_of(go(7)), results_of(whole)) << pattern << name;
    }
  }
}

TEST_P(Unbounded, ASolidKeepsItsPlaceThroughRle3) {
  from("3D version=1\nx=2 y=2 z=2 rule=3D4..7/4\n2o$2o/o$o!");
  const Record whole = go(9);
  written("mid.rle3", 4);
  request = {.input = folder / "mid.rle3"};
  EXPECT_EQ(results_of(go(5)), results_of(whole));
}

TEST_P(Unbounded, ARuleInCppIsMeasuredWithinTheBox) {
  from(kGlider);
  request.rule = Sourced{source_path("examples/rules/life.hpp")};
  use(GetParam(), 2);
  const Record record = go(4000);
  EXPECT_THAT(record.live->plane.corner, ElementsAre(995, 1007, 0));
  EXPECT_DOUBLE_EQ(record.results.front().observables.front().value, 5.0 / 9);
}

TEST_P(Unbounded, FieldsOfAnyWidthMoveWithTheirPattern) {
  from("x = 1, y = 1\no!");
  request.rule =
      Sourced{rule_of("FIELD(uint8_t, n); FIELD(double, age);"
                      "UPDATE { cell.n = at(-1, -1).n; cell.age = at(-1, -1).age + cell.n; }"
                      "TOTAL(oldest) { return cell.age; }")};
  use(GetParam(), 2);
  const Record record = go(2000);
  EXPECT_THAT(record.live->plane.corner, ElementsAre(2000, 2000, 0));
  EXPECT_EQ(observed(record, "oldest"), 2000);
}

TEST_P(Unbounded, WhatWouldDependOnTheGridIsRefusedWithASize) {
  from("x = 8, y = 1\n8o!");
  request.rule = Sourced{"domany-kinzel"};
  EXPECT_THAT(going(100), is_refused_with("give --size. 208 leaves room"));
  request.rule = Sourced{folder.write("wind.hpp", "FIELD(int, n); UPDATE { cell.n *= x; }")};
  EXPECT_THAT(going(1), is_refused_with("reads a cell's place"));
  request.rule = Sourced{folder.write("age.hpp", "FIELD(int, n); UPDATE { for (int x = 0; x < 2; ++x) ++cell.n; }")};
  EXPECT_THAT(going(1), is_refused_with("empty space does not stay at 0"));
}

TEST_P(Unbounded, AnOldTorusCanBeSetFree) {
  from("#CXRLE Pos=-1,-1\nx = 3, y = 3, rule = B3/S23:T5,5\nbo$2bo$3o!");
  request.boundary = Sourced{"unbounded"};
  EXPECT_THAT(written("end.rle", 40), HasSubstr("Pos=9,9 Gen=40\nx = 3, y = 3, rule = B3/S23\n"));
}

TEST_P(Unbounded, TheFirstReleasesCheckpointGoesOnPastItsGrid) {
  from(kPentomino);
  const Record whole = go(200);
  std::filesystem::copy(source_path("tests/data/unbounded-v1.h5"), resumable.path);
  options.outputs.checkpoint = resumable;
  const Record resumed = go(200);
  EXPECT_EQ(resumed.start_generation, 20);
  EXPECT_EQ(results_of(resumed), results_of(whole));
}

}  // namespace
}  // namespace halocell::test
