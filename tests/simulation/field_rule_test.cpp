// What a user's C++ rule can count on: its language, its errors, its files, and that only a named file is run.
#include <cmath>

#include "tests/simulation/field_run.hpp"

namespace halocell::test {
namespace {

using ::testing::ElementsAre;

using OwnRule = FieldRun;
INSTANTIATE_TEST_SUITE_P(Cpu, OwnRule, ::testing::Values(DeviceKind::kCpu));
INSTANTIATE_TEST_SUITE_P(Gpu, OwnRule, ::testing::Values(DeviceKind::kCuda));

/// Adds its parameter in each generation.
const std::string kCounter =
    "FIELD(int, count);\nFIELD(float, weight[2]);\nPARAMETER(int, step, 1);\n"
    "START { cell.weight[1] = x; }\nUPDATE { cell.count += step; }\nTOTAL(counts) { return cell.count; }\n";

struct Counter {
  int count;
  float first, second;

  friend bool operator==(const Counter&, const Counter&) = default;
};

TEST_P(OwnRule, LifeMatchesTheBuiltInRule) {
  soup(source_path("examples/rules/life.hpp"), "203x97", 0.4);
  const std::vector<std::uint8_t> own = cells_after<std::uint8_t>(75);
  request.rule = Sourced{"Life"};
  use(DeviceKind::kReference, 1);
  EXPECT_EQ(own, cells_after<std::uint8_t>(75));
  EXPECT_GT(std::ranges::count(own, 1), 500);
}

TEST_P(OwnRule, ACompileErrorNamesTheUsersLine) {
  soup(rule_of("#include <cmath>\r\nFIELD(float, u);\r\nUPDATE {\r\n  cell.u = undeclared;\r\n}\r\n"), "4x4", 1);
  EXPECT_THAT(going(1), is_refused_with(GetParam() == DeviceKind::kCuda ? "mine.hpp(4)" : "mine.hpp:4:"));
}

TEST_P(OwnRule, AReadBeyondTheRadiusIsCaughtWhateverItsOffsetComesFrom) {
  start(
      rule_of("FIELD(int, n);\nSTART { cell.n = x == 3 && y == 1; }\nUPDATE {\n  cell.n *= 2 + at(cell.n, 0).n;\n}\n"),
      "9x4");
  EXPECT_NO_THROW(go(1));
  EXPECT_THAT(going(2), is_refused_with("mine.hpp, line 4: at() reads beyond the declared RADIUS"));
  EXPECT_THAT(going(2), is_refused_with("at (3, 1) in generation 1"));
}

TEST_P(OwnRule, EachTypeKeepsItsExtremesThroughACheckpoint) {
  start(rule_of("FIELD(int64_t, a); FIELD(double, b); FIELD(uint16_t, c); FIELD(int8_t, d[5]); FIELD(bool, e);\n"
                "START { cell = {-(int64_t{1} << 62) - 1, 1e-310, 65535, {-128, 0, 0, 0, 127}, true}; }\n"
                "UPDATE { cell.d[1] = at(1, 0).d[0] / 2; }"),
        "1x1");
  options.outputs.checkpoint = resumable;
  go(0);
  struct Cell {
    std::int64_t a;
    double b;
    std::uint16_t c;
    std::array<std::int8_t, 5> d;
    bool e;
  };
  const Cell cell = cells_after<Cell>(1).at(0);
  EXPECT_EQ(std::tie(cell.a, cell.b, cell.c, cell.e), std::tuple(-(std::int64_t{1} << 62) - 1, 1e-310, 65535, true));
  EXPECT_THAT(cell.d, ElementsAre(-128, -64, 0, 0, 127));
}

TEST_P(OwnRule, AnArrayGivesTheFieldsThatItNamesAndTheStartTheRest) {
  start_from(npy_bytes("[('count', '<i2')]", "1, 2", std::vector<std::int16_t>{-7, 9}), rule_of(kCounter));
  EXPECT_THAT(cells_after<Counter>(1), ElementsAre(Counter{-6, 0, 0}, Counter{10, 0, 1}));
  request.input = folder.write("pattern.rle", "x = 2, y = 1, rule = B3/S23:T2,1\n.C!");
  EXPECT_THAT(cells_after<Counter>(1), ElementsAre(Counter{1, 0, 0}, Counter{4, 0, 1}));
}

TEST_P(OwnRule, ACheckpointRunsNoCodeThatTheUserDidNotName) {
  start(rule_of(kCounter), "3x1", {{"step", 10}});
  options.outputs.files = {folder / "saved.h5"};
  go(2);
  const Sourced named = *request.rule;
  request = {.input = folder / "saved.h5"};
  options.outputs = {};
  EXPECT_THAT(going(1), is_refused_with("mine.hpp is a program"));
  options.outputs = {.files = {folder / "part.png"}, .window = {2, 0, 1, 1}};
  EXPECT_THAT(going(0), is_refused_with("mine.hpp is a program"));
  // Its cells are only data.
  EXPECT_THAT(cells_after<Counter>(0), ElementsAre(Counter{20, 0, 2}));

  options.outputs = {};
  request.rule = named;
  EXPECT_EQ(observed(go(1), "counts"), 90) << "with the checkpoint's parameter";
  request.size = Sourced{"5x1"};
  EXPECT_THAT(cells_after<Counter>(0),
              ElementsAre(Counter{}, Counter{20, 0, 0}, Counter{20, 0, 1}, Counter{20, 0, 2}, Counter{}));
  request.rule = Sourced{"heat"};
  EXPECT_THAT(going(1),
              is_refused_with("has the fields int32_t count, float weight[2], and heat has float temperature"));
}

TEST_P(OwnRule, NorDoesAPattern) {
  rule_of(kCounter);
  request = {.input = folder.write("pattern.rle", "x = 1, y = 1, rule = mine.hpp\no!")};
  EXPECT_THAT(going(1), is_refused_with("is a program"));
}

TEST_P(OwnRule, AnEditedRuleDoesNotResume) {
  start(rule_of(kCounter), "3x1");
  options.outputs.checkpoint = resumable;
  go(1);
  rule_of(kCounter + "// A remark.\n");
  EXPECT_THAT(going(2), is_refused_with("its rule's source is"));
}

TEST_P(OwnRule, ASumIsExactWhereFloatingPointWouldLoseIt) {
  start(rule_of("FIELD(double, u);\nSTART { cell.u = x == 0 ? 0x1p53 : x == 1 ? -0x1p53 : 1; }\nUPDATE {}\n"
                "TOTAL(all) { return cell.u; }\nMEAN(broken) { return 1 / (cell.u - 1); }"),
        "1002x1");
  const Record record = go(0);
  EXPECT_EQ(observed(record, "all"), 1000);
  EXPECT_TRUE(std::isnan(observed(record, "broken")));
}

using OwnRuleRequest = MeasuredRun;

TEST_F(OwnRuleRequest, WhatCannotWorkIsRefusedBeforeAnyCodeIsCompiled) {
  request = {.rule = Sourced{folder.write("bare.hpp", "FIELD(int, n); UPDATE { nonsense(generation); }")},
             .size = Sourced{"4x4"}};
  EXPECT_THAT(going(1), is_refused_with("or give the rule a START"));
  request.soup = Soup{};
  options.outputs = {.files = {folder / "a.rle"}};
  EXPECT_THAT(going(1), is_refused_with("can hold only states"));
  options.outputs = {.stops = {.longest_period = 2}};
  EXPECT_THAT(going(1), is_refused_with("reads the generation"));
  options.outputs = {.show = "m"};
  EXPECT_THAT(going(1), is_refused_with("nothing called 'm' to show, only: n"));
  request = {.rule = Sourced{"heat"}};
  EXPECT_THAT(going(1), is_refused_with("heat needs a grid"));
}

}  // namespace
}  // namespace halocell::test
