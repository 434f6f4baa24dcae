#include "simulation/setup/setup.hpp"

#include <fstream>

#include "base/files.hpp"
#include "plan/plane.hpp"
#include "tests/support/expect.hpp"
#include "tests/support/naive_grid.hpp"

namespace halocell::test {
namespace {

std::string edges_of(const Problem& problem) { return format_boundaries(problem.boundaries, 2); }

class Resolve : public ::testing::Test {
 protected:
  simulation::ProblemRequest from_file(const std::string& bytes, simulation::ProblemRequest request = {},
                                       const char* name = "in.rle") const {
    request.input = folder_ / name;
    std::ofstream(*request.input, std::ios::binary) << bytes;
    return request;
  }
  /// A glider fills its box of 3x3.
  simulation::ProblemRequest glider(const std::string& rule, const simulation::ProblemRequest& request = {}) const {
    return from_file("x = 3, y = 3, rule = " + rule + "\nbo$2bo$3o!\n", request);
  }

  static Problem problem_of(const simulation::ProblemRequest& request) { return simulation::resolve(request).problem; }
  /// Where the corner of the live cells lands.
  static Point corner_of(const simulation::ProblemRequest& request) {
    const simulation::Setup setup = simulation::resolve(request);
    return setup.pattern->live_box(*setup.problem.rule).low + setup.offset;
  }
  static auto resolving(const simulation::ProblemRequest& request) {
    return [request] { simulation::resolve(request); };
  }

 private:
  TemporaryFolder folder_;
};

TEST_F(Resolve, ASoupIsLifeOnATorusFromGenerationZero) {
  const auto setup = simulation::resolve({.size = Sourced{"30x20"}, .steps = 5, .soup = Soup{}});
  EXPECT_EQ(setup.problem.rule->name(), "B3/S23");
  EXPECT_EQ(setup.problem.size, (Point{30, 20, 1}));
  EXPECT_EQ(edges_of(setup.problem), "torus");
  EXPECT_EQ(setup.problem.steps, 5);
  EXPECT_EQ(setup.start_generation, 0);
}

TEST_F(Resolve, TheInputGivesItsRuleGridAndEdges) {
  const Problem problem = problem_of(glider("B36/S23:P30,20"));
  EXPECT_EQ(problem.rule->name(), "B36/S23");
  EXPECT_EQ(problem.size, (Point{30, 20, 1}));
  EXPECT_EQ(edges_of(problem), "dead");
}

TEST_F(Resolve, EachFlagReplacesOnlyItsOwnPartOfWhatTheInputSays) {
  const Problem ruled = problem_of(glider("B36/S23:P30,20", {.rule = Sourced{"B2/S"}}));
  EXPECT_EQ(ruled.rule->name(), "B2/S");
  EXPECT_EQ(ruled.size, (Point{30, 20, 1}));
  const Problem sized = problem_of(glider("B36/S23:P30,20", {.size = Sourced{"9x8"}}));
  EXPECT_EQ(sized.size, (Point{9, 8, 1}));
  EXPECT_EQ(edges_of(sized), "dead");
  const Problem edged = problem_of(glider("B36/S23:P30,20", {.boundary = Sourced{"torus,dead"}}));
  EXPECT_EQ(edged.rule->name(), "B36/S23");
  EXPECT_EQ(edges_of(edged), "torus,dead");
}

TEST_F(Resolve, TheRulesSuffixWinsOverTheInputsAndLosesToTheSize) {
  const Problem problem = problem_of(glider("B3/S23:P30,20", {.rule = Sourced{"Life:T11,12"}}));
  EXPECT_EQ(problem.size, (Point{11, 12, 1}));
  EXPECT_EQ(edges_of(problem), "torus");
  EXPECT_EQ(problem_of({.rule = Sourced{"Life:T11,12"}, .size = Sourced{"5x6"}, .soup = Soup{}}).size,
            (Point{5, 6, 1}));
}

TEST_F(Resolve, WhatCannotRunIsRefusedAtItsLineUnlessItIsReplaced) {
  EXPECT_THAT(resolving(glider("B3/S23:K30*,20*")), is_refused_with("in.rle:1: grid 'K30*,20*' is none of Golly's"));
  const Problem replaced = problem_of(glider("B3/S23:K30*,20*", {.size = Sourced{"9x9"}, .boundary = Sourced{"dead"}}));
  EXPECT_EQ(edges_of(replaced), "dead");
  EXPECT_THAT(resolving(glider("NoSuchRule")), is_refused_with("in.rle:1: "));
  EXPECT_EQ(problem_of(glider("NoSuchRule", {.rule = Sourced{"Life"}})).rule->name(), "B3/S23");
}

TEST_F(Resolve, OnItsOwnGridABoxStartsAtHalfTheGridLessHalfTheBox) {
  EXPECT_EQ(corner_of(glider("B3/S23:T10,11")), (Point{4, 4, 0}));
  EXPECT_EQ(corner_of(from_file("x = 4, y = 2, rule = B3/S23:P9,10\n4o$4o!")), (Point{2, 4, 0}));
  EXPECT_EQ(corner_of(from_file("x = 8, y = 6, rule = B3/S23:T9,9\n$2bo!")), (Point{2, 2, 0}));
}

TEST_F(Resolve, APositionCountsFromTheMiddleOfItsOwnGridOnly) {
  const std::string text = "#CXRLE Pos=-5,2\nx = 3, y = 3, rule = B3/S23:T11,10\nbo$2bo$3o!";
  EXPECT_EQ(corner_of(from_file(text)), (Point{0, 7, 0}));
  EXPECT_EQ(corner_of(from_file(text, {.size = Sourced{"11x10"}})), (Point{0, 7, 0}));
  EXPECT_EQ(corner_of(from_file(text, {.size = Sourced{"21x41"}})), (Point{9, 19, 0}));
}

TEST_F(Resolve, AnMcellBoxStartsAtHalfOfOneMoreThanTheRoomLeft) {
  EXPECT_EQ(corner_of(from_file("#MCell 4.00\n#BOARD 20x21\n#L 3A$A")), (Point{9, 10, 0}));
  EXPECT_EQ(corner_of(from_file("#MCell 4.00\n#BOARD 21x20\n#L 4A$A$A")), (Point{9, 9, 0}));
  EXPECT_EQ(corner_of(from_file("#MCell 4.00\n#BOARD 21x20\n#L 4A$A$A", {.size = Sourced{"7x7"}})), (Point{1, 2, 0}));
}

TEST_F(Resolve, AnMcellGameThatCannotRunIsRefusedByNameUnlessItsRuleIsReplaced) {
  const std::string text = "#MCell 4.00\n#GAME Vote for Life\n#RULE 5678\n#L 3A";
  EXPECT_THAT(resolving(from_file(text)), is_refused_with("has a rule of MCell's game 'Vote for Life'"));
  EXPECT_EQ(problem_of(from_file(text, {.rule = Sourced{"Life"}})).rule->name(), "B3/S23");
}

TEST_F(Resolve, AtPlacesTheLiveCellsAndNotTheHeadersBox) {
  EXPECT_EQ(corner_of(from_file("x = 9, y = 9, rule = B3/S23:T20,20\n3$4b2o!", {.at = Point{0, 19, 0}})),
            (Point{0, 19, 0}));
}

TEST_F(Resolve, AnUnboundedPatternGetsRoomForASignalOnEverySide) {
  const simulation::ProblemRequest request = from_file("x = 3, y = 2\n3o$o!", {.steps = 10});
  EXPECT_EQ(problem_of(request).size, (Point{25, 24, 1}));
  EXPECT_EQ(corner_of(request), (Point{11, 11, 0}));
  EXPECT_EQ(problem_of(from_file("x = 0, y = 0\n!")).size, (Point{3, 3, 1}));
}

TEST_F(Resolve, AHeadersBoxThatIsTooSmallLosesNoCells) {
  const simulation::ProblemRequest request = from_file("x = 1, y = 1\n5o$o!", {.steps = 1});
  EXPECT_EQ(problem_of(request).size, (Point{9, 6, 1}));
  EXPECT_EQ(corner_of(request), (Point{2, 2, 0}));
}

TEST_F(Resolve, AnUnboundedPatternMayTakeAnyCountOfSteps) {
  for (const Index steps : {Index{100'000'000}, kMaxGenerations}) {
    EXPECT_EQ(at_start(problem_of(glider("Life", {.steps = steps}))).size, (Point{3, 3, 1}));
  }
}

TEST_F(Resolve, APatternThatNoGridHoldsIsRefusedAsSuch) {
  EXPECT_THAT(resolving(from_file("0 0\n4294967295 4294967295\n")),
              is_refused_with("spans 4294967296x4294967296, which is past the limit of 2^54 cells"));
}

TEST_F(Resolve, AnArrayIsItsOwnGridAndIsCentredOnALargerOne) {
  const std::string array = NaiveGrid::drawn({"....", "...o"}).npy();
  EXPECT_EQ(problem_of(from_file(array, {.steps = 9}, "in.npy")).size, (Point{4, 2, 1}));
  EXPECT_EQ(corner_of(from_file(array, {}, "in.npy")), (Point{3, 1, 0}));
  EXPECT_EQ(corner_of(from_file(array, {.size = Sourced{"10x10"}}, "in.npy")), (Point{6, 5, 0}));
}

TEST_F(Resolve, GenLabelsTheStartAndDoesNotCountAsSteps) {
  const auto setup = simulation::resolve(from_file("#CXRLE Gen=5000000000\nx = 1, y = 1\no!", {.steps = 3}));
  EXPECT_EQ(setup.start_generation, 5'000'000'000);
  EXPECT_EQ(setup.problem.steps, 3);
}

TEST_F(Resolve, CellsThatDoNotFitAreRefused) {
  EXPECT_THAT(resolving(glider("Life", {.size = Sourced{"2x9"}})), is_refused_with("do not fit on a grid of 2x9"));
  EXPECT_THAT(resolving(glider("Life:T9,9", {.at = Point{7, 0, 0}})), is_refused_with("span 3x3 from (7, 0)"));
  EXPECT_THAT(resolving(from_file("#CXRLE Pos=-6,0\nx = 1, y = 1, rule = Life:T10,10\no!")),
              is_refused_with("from (-1, 5)"));
}

TEST_F(Resolve, DeadCellsNeedNotFit) {
  EXPECT_EQ(corner_of(from_file("x = 90, y = 90\n50$50bo!", {.size = Sourced{"1x1"}})), (Point{0, 0, 0}));
}

TEST_F(Resolve, ThereMustBeExactlyOneStartAndASoupNeedsAGrid) {
  EXPECT_THAT(resolving({.size = Sourced{"9x9"}}), is_refused_with("nothing to start from"));
  EXPECT_THAT(resolving(glider("Life", {.soup = Soup{}})), is_refused_with("not both"));
  EXPECT_THAT(resolving({.soup = Soup{}}), is_refused_with("give --size"));
  EXPECT_THAT(resolving({.size = Sourced{"9x9"}, .soup = Soup{1.5}}), is_refused_with("from 0 to 1"));
  EXPECT_THAT(resolving({.size = Sourced{"9x9"}, .steps = -1, .soup = Soup{}}), is_refused_with("steps must be"));
}

}  // namespace
}  // namespace halocell::test
