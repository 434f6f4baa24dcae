// Klein bottles, spheres, shifted tori, tubes and strips, from a request to its files.
#include "tests/engine/naive_seams.hpp"
#include "tests/simulation/field_run.hpp"

namespace halocell::test {
namespace {

using ::testing::HasSubstr;

class Surfaces : public FieldRun {
 protected:
  void from(const std::string& pattern) { request = {.input = folder.write("start.rle", pattern)}; }
  std::string rle_after(Index steps) {
    options.outputs.files = {folder / "end.rle"};
    go(steps);
    return read_file(folder / "end.rle");
  }
  void keep_another_checkpoint() {
    options.outputs.checkpoint = {.path = folder / fmt::format("{}.h5", ++checkpoints), .resume = true};
  }
  static std::string pentomino(const std::string& rule) { return "x = 3, y = 3, rule = " + rule + "\nb2o$2o$bo!\n"; }

  template <class Item>
  void expect_cells_to_move(const std::string& field, const std::string& type) {
    constexpr Point kSize{41, 41, 1};
    constexpr Point kFrom{2, -1, 0};
    const Box grid = Box::of_size(kSize);
    std::vector<Item> first(grid.cells());
    for (Index i = 0; i < grid.cells(); ++i) first[i] = static_cast<Item>(i * i / 7 % 13);
    const std::string rule = rule_of("RADIUS(2);\nFIELD(" + field + ");\nUPDATE { cell.u = at(2, -1).u; }\n");
    for (const char* surface : kSurfaces) {
      std::vector<Item> expected = first;
      for (int step = 0; step < 5; ++step) {
        const std::vector<Item> before = expected;
        for_each_point(grid, [&](const Point& cell) {
          const std::optional<Point> shown = shown_at(cell + kFrom, kSize, parse_boundaries(surface, 2));
          expected[grid.index_of(cell)] = shown ? before[grid.index_of(*shown)] : 0;
        });
      }
      start_from(npy_bytes(type, "41, 41", first), rule);
      request.boundary = Sourced{surface};
      EXPECT_EQ(cells_after<Item>(5), expected) << field << " on " << surface;
    }
  }

  int checkpoints = 0;
};
INSTANTIATE_TEST_SUITE_P(Cpu, Surfaces, ::testing::Values(DeviceKind::kCpu));
INSTANTIATE_TEST_SUITE_P(Gpu, Surfaces, ::testing::Values(DeviceKind::kCuda));

TEST_P(Surfaces, CarryTheCellsOfACppRuleAcrossTheirSeams) {
  use(GetParam(), 4);
  options.layout.split = Point{2, 2, 1};
  expect_cells_to_move<float>("float, u", "'<f4'");
  expect_cells_to_move<std::uint8_t>("uint8_t, u", "'|u1'");
  expect_cells_to_move<std::uint8_t>("uint8_t, u, 0, 12", "'|u1'");
}

TEST_P(Surfaces, GiveEveryKindOfRuleTheReferenceCellsAcrossAResume) {
  for (const char* rule : {"R3,C0,M1,S14..25,B14..19,NM", "345/2/4", "forest-fire"}) {
    for (const char* surface : {"sphere", "twist:1,torus", "torus,shift:9"}) {
      soup(rule, "70x70", 0.4);
      request.boundary = Sourced{surface};
      options = {};
      use(DeviceKind::kReference, 1);
      const Totals expected = go(12).totals;
      keep_another_checkpoint();
      use(GetParam(), 1);
      go(5);
      use(GetParam(), 4);
      options.layout = {.split = Point{2, 2, 1}, .halo_depth = 4};
      EXPECT_EQ(go(12).totals, expected) << rule << " on " << surface;
    }
  }
}

// The populations are Golly's.
TEST_P(Surfaces, AreGollysAndComeBackFromEveryKindOfFile) {
  const std::vector<std::pair<std::string, Index>> cases{
      {"K20*,15", 7},  {"K20,15*", 29}, {"K20*+1,15", 7}, {"K15,20*+1", 6}, {"C20,15", 57}, {"S19", 6},
      {"T20+3,15", 7}, {"T20,15-4", 7}, {"T0,15", 73},    {"T15,0", 12},    {"P0,15", 48},  {"P15,0", 6}};
  for (const auto& [suffix, population] : cases) {
    from(pentomino("B3/S23:" + suffix));
    options.outputs = {};
    EXPECT_EQ(go(80).totals.population, population) << suffix;
    const std::string whole = rle_after(80);
    EXPECT_THAT(whole, HasSubstr("B3/S23:" + suffix + "\n"));
    for (const char* name : {"mid.rle", "mid.npy", "mid.h5"}) {
      from(pentomino("B3/S23:" + suffix));
      options.outputs.files = {folder / name};
      go(50);
      request = {.input = folder / name};
      EXPECT_EQ(rle_after(30), whole) << suffix << " through " << name;
    }
  }
}

TEST_P(Surfaces, TubesAndStripsGrowAsOnALongGrid) {
  const Index steps = GetParam() == DeviceKind::kCpu ? 900 : 4000;
  for (const std::string rule : {"B3/S23", "B2/S34H", "B1/S1"}) {
    for (const char* suffix : {":T{},37", ":T37,{}", ":P{},37", ":P37,{}"}) {
      options = {};
      use(GetParam(), 1);
      from(pentomino(rule + fmt::format(fmt::runtime(suffix), 2 * steps + 8)));
      const Record bounded = go(steps);
      from(pentomino(rule + fmt::format(fmt::runtime(suffix), 0)));
      const Record plain = go(steps);
      EXPECT_EQ(plain.totals.population, bounded.totals.population) << rule << suffix;
      options.engine.skips = engine::Skips::kEagerly;
      keep_another_checkpoint();
      go(steps / 3);
      use(GetParam(), 3);
      EXPECT_EQ(go(steps).totals, plain.totals) << rule << suffix;
    }
  }
}

TEST_P(Surfaces, ATubeCentresItsPatternAndKeepsItsEdgesWhenThatDies) {
  from(pentomino("B3/S23:T0,9"));
  EXPECT_THAT(rle_after(0), HasSubstr("Pos=-1,-1 "));
  from("x = 1, y = 1\no!");
  request.boundary = Sourced{"unbounded,torus:9"};
  EXPECT_THAT(rle_after(3), HasSubstr("B3/S23:T0,9\n"));
  EXPECT_EQ(go(3).live->box.size(), (Point{1, 9, 1}));
}

TEST_P(Surfaces, KeepEvenCellsEvenThroughFiles) {
  from(pentomino("R1,C2,S2-4,B3,NL:T0,14"));
  const std::string whole = rle_after(9);
  options.outputs.files = {folder / "mid.npy"};
  go(4);
  request = {.input = folder / "mid.npy"};
  EXPECT_EQ(rle_after(5), whole);
  // Half of this side is odd, and so is Golly's place of its first cell.
  from("#CXRLE Pos=0,0\n" + pentomino("M0,8,4,3,2,5,9,7,1,6,10,11,12,13,14,15:T42,42"));
  const auto cells = [&] { return split(trimmed(rle_after(5)), "\n").back(); };
  const std::string on_its_own = cells();
  request.size = Sourced{"64x64"};
  EXPECT_EQ(cells(), on_its_own);
}

TEST_P(Surfaces, ThatCannotWorkAreRefusedWithTheCause) {
  const std::vector<std::array<const char*, 4>> cases{
      {"Life", "8x9", "sphere", "both axes of a square"},
      {"Life", "8x8", "shift:1", "the other axis must be a torus"},
      {"Life", "8x8", "twist,reflect", "a torus, dead or a twist"},
      {"Life", "8x8", "torus,shift:0.5", "whole number of cells"},
      {"W30", "8", "twist", "two dimensions"},
      {"ising", "8x8", "twist", "phases, colours, blocks"},
      {"R5,C0,M1,S34..58,B34..45,NM", "4x9", "twist", "reaches further"}};
  for (const auto& [rule, size, surface, cause] : cases) {
    soup(rule, size, 0.5);
    request.boundary = Sourced{surface};
    EXPECT_THAT(going(1), is_refused_with(cause));
  }
  from(pentomino("B03/S23:P0,20"));
  EXPECT_THAT(going(1), is_refused_with("endless dead edges"));
  from(pentomino("B3/S23:T0,2"));
  EXPECT_THAT(going(1), is_refused_with("do not fit"));
}

}  // namespace
}  // namespace halocell::test
