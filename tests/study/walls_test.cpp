#include "tests/study/plain_study.hpp"

namespace halocell::test {
namespace {

double count_around(const PlainGrid& grid, const Point& cell, const Point& reach) {
  double count = 0;
  for_each_point(Box::of_size({1, 1, 1}).grown(reach), [&](const Point& d) { count += grid.at(cell + d); });
  return count;
}

PlainGrid::Update on_colour(int colour, const PlainGrid::Update& update) {
  return [=](const PlainGrid& grid, const Point& cell) {
    return (cell[kX] + cell[kY] + cell[kZ]) % 2 == colour ? update(grid, cell) : grid.at(cell);
  };
}

/// At no temperature, a spin flips unless that costs energy.
double quench(const PlainGrid& grid, const Point& cell) {
  Index unlike = 0;
  for (std::size_t axis = 0; axis < grid.sides.size(); ++axis) {
    for (const Index step : {-1, 1}) {
      Point other = cell;
      other[axis] += step;
      unlike += grid.at(other) != grid.at(cell) ? 1 : 0;
    }
  }
  return unlike >= std::ssize(grid.sides) ? 1 - grid.at(cell) : grid.at(cell);
}

class Walls : public PlainStudy {
 protected:
  struct Case {
    std::string rule;
    std::vector<Index> sides;
    int states;
    /// Of one generation.
    std::vector<PlainGrid::Update> stages;
    std::string kernel = {};
  };

  /// On one block, on four with deep halos, and on the reference back end.
  template <class Value = std::uint8_t>
  void expect_plain_cells(const Case& c, const std::string& edges, const std::string& blocks = "2x2") const {
    constexpr int kSteps = 7;
    SCOPED_TRACE(c.rule + " " + edges);
    PlainGrid grid = PlainGrid::random(c.sides, edges, c.states, 5);
    write("in.npy", grid.npy());
    for (int step = 0; step < kSteps; ++step) {
      for (const PlainGrid::Update& stage : c.stages) grid.step(stage);
    }
    const std::string problem =
        fmt::format("--rule {} --input in.npy --boundary {} --steps {} --output out.npy", c.rule, edges, kSteps);
    const Outcome reference = halocell("run --backend reference " + problem);
    EXPECT_EQ(cells_in<Value>("out.npy"), grid.cells) << reference;
    const Outcome alone = halocell("run --backend " + GetParam() + " " + problem);
    EXPECT_EQ(cells_in<Value>("out.npy"), grid.cells) << alone;
    EXPECT_THAT(alone.err, ::testing::HasSubstr(c.kernel));
    run(problem + " --halo-depth 3 --split " + blocks, 4);
    EXPECT_EQ(cells_in<Value>("out.npy"), grid.cells);
  }
};

TEST_P(Walls, HoldLife) {
  const Case life{"Life", {150, 23}, 2, {[](const PlainGrid& grid, const Point& cell) {
                    const double count = count_around(grid, cell, {1, 1, 0});
                    return count == 3 || (count == 4 && grid.at(cell) == 1) ? 1.0 : 0.0;
                  }}};
  for (const char* edges : {"reflect", "fixed:1,torus", "dead,fixed:1"}) expect_plain_cells(life, edges);
}

TEST_P(Walls, HoldALopsidedLine) {
  const Case thirty{"W30", {70}, 2, {[](const PlainGrid& grid, const Point& cell) {
                      return (grid.at(cell, -1) == 1) != (grid.at(cell) + grid.at(cell, 1) > 0) ? 1.0 : 0.0;
                    }}};
  for (const char* edges : {"reflect", "fixed:1"}) expect_plain_cells(thirty, edges, "4");
}

TEST_P(Walls, ReflectAgainWhereTheGridIsThinnerThanTheReach) {
  const Case wide{"R5,C0,M1,S52..66,B55..63,NM", {64, 4}, 2, {[](const PlainGrid& grid, const Point& cell) {
                    const double count = count_around(grid, cell, {5, 5, 0});
                    return (grid.at(cell) == 1 ? count >= 52 && count <= 66 : count >= 55 && count <= 63) ? 1.0 : 0.0;
                  }}};
  for (const char* edges : {"reflect", "torus,reflect"}) expect_plain_cells(wide, edges);
}

TEST_P(Walls, HoldBothColoursOfIsing) {
  const std::vector stages{on_colour(0, quench), on_colour(1, quench)};
  expect_plain_cells({"ising --param temperature=0", {67, 21}, 2, stages}, "reflect,fixed:1");
  expect_plain_cells({"ising3d --param temperature=0", {35, 6, 9}, 2, stages}, "fixed:1,torus,reflect", "1x2x2");
}

constexpr std::string_view kLopsided = R"(RADIUS(2);
PHASE(first) { cell.s = (cell.s + at(2, -1).s + 2 * at(-1, 1).s + inside(0, -1)) % 4; }
PHASE(second, 1) { cell.s = (cell.s + at(1, 1).s) % 4; })";

std::vector<PlainGrid::Update> lopsided_stages() {
  return {[](const PlainGrid& grid, const Point& cell) {
            return std::fmod(grid.at(cell) + grid.at(cell, 2, -1) + 2 * grid.at(cell, -1, 1) + (cell[kY] > 0 ? 1 : 0),
                             4);
          },
          [](const PlainGrid& grid, const Point& cell) { return std::fmod(grid.at(cell) + grid.at(cell, 1, 1), 4); }};
}

TEST_P(Walls, AreFilledBetweenTheStagesOfGates) {
  write("gates.hpp", fmt::format("FIELD(uint8_t, s, 0, 3);\n{}", kLopsided));
  for (const char* edges : {"reflect", "fixed:3,fixed:2"})
    expect_plain_cells({"gates.hpp", {261, 30}, 4, lopsided_stages(), "staged"}, edges);
}

TEST_P(Walls, AreFilledBetweenThePhasesOfFields) {
  write("bytes.hpp", fmt::format("FIELD(uint8_t, s);\n{}", kLopsided));
  expect_plain_cells({"bytes.hpp", {45, 30}, 4, lopsided_stages(), "fields"}, "reflect,fixed:3");
  write("drift.hpp", "FIELD(double, u); UPDATE { cell.u = (at(-1, 0).u + at(1, 1).u) / 2; }");
  const Case drift{"drift.hpp", {45, 30}, 100, {[](const PlainGrid& grid, const Point& cell) {
                     return (grid.at(cell, -1) + grid.at(cell, 1, 1)) / 2;
                   }}};
  expect_plain_cells<double>(drift, "fixed:-0.3,reflect");
}

TEST_P(Walls, CountInIsingsEnergyAsItsNeighboursDo) {
  const std::string up = "--rule ising --size 10x4 --soup 1 --steps 0 --boundary ";
  // 44 bonds lie along x and 50 along y, of which 8 and 20 cross an edge.
  EXPECT_DOUBLE_EQ(run(up + "reflect,fixed:1")["observables"]["energy"], -94 / 40.0);
  EXPECT_DOUBLE_EQ(run(up + "fixed:0,reflect")["observables"]["energy"], (8 - 86) / 40.0);
  EXPECT_DOUBLE_EQ(run(up + "reflect,dead")["observables"]["energy"], (20 - 74) / 40.0);
}

ON_CPU_AND_GPU(Walls);

using WallOptions = ProgramTest;

TEST_F(WallOptions, GoThroughEveryFileThatKeepsItsGrid) {
  const std::string soup = "run --size 40x30 --soup 0.4 --boundary fixed:1,reflect --json --steps ";
  const nlohmann::json whole = halocell(soup + "20").json();
  halocell(soup + "10 --output half.h5 --output half.npy --output half.rle").json();
  for (const std::string file : {"half.h5", "half.npy", "half.rle"})
    EXPECT_EQ(halocell("run --json --steps 10 --input " + file).json()["checksum"], whole["checksum"]) << file;
  EXPECT_EQ(whole["boundary"], "fixed:1,reflect");
}

TEST_F(WallOptions, RefuseAValueThatNoCellCanHave) {
  const std::string soup = "run --size 8x8 --soup 0.5 --steps 1 --boundary ";
  expect_refusal(soup + "fixed:2", "the states 0 to 1");
  expect_refusal(soup + "fixed:0.5", "cannot be 0.5");
  expect_refusal(soup + "fixed", "as in fixed:1");
  expect_refusal(soup + "fixed:nan --rule heat", "as in fixed:1");
  expect_refusal(soup + "reflect:1", "is not one of torus, dead, reflect, fixed:V");
}

}  // namespace
}  // namespace halocell::test
