// What a finite rule in C++ does at its edges: starts, files, ranges and memory.
#include "tests/simulation/field_run.hpp"

namespace halocell::test {
namespace {

using ::testing::ElementsAre;

class FiniteRule : public FieldRun {
 protected:
  void start_from_pattern(const std::string& cells, const std::string& rule, const std::string& size) {
    request = {
        .rule = Sourced{rule}, .size = Sourced{size}, .input = folder.write("start.rle", "x = 0, y = 0\n" + cells)};
  }
};
INSTANTIATE_TEST_SUITE_P(Cpu, FiniteRule, ::testing::Values(DeviceKind::kCpu));
INSTANTIATE_TEST_SUITE_P(Gpu, FiniteRule, ::testing::Values(DeviceKind::kCuda));

TEST_P(FiniteRule, AValueThatLeavesItsRangeEndsTheRunOnAnyBackEnd) {
  start(
      rule_of(
          "FIELD(uint8_t, s, 0, 5);\nSTART { cell.s = x == 150 && y == 7 ? 2 : 0; }\nUPDATE { cell.s += cell.s > 0; }"),
      "200x10");
  for (const DeviceKind backend : {GetParam(), DeviceKind::kReference}) {
    use(backend, 2);
    EXPECT_EQ(go(3).totals.population, 1);
    EXPECT_THAT(
        going(9),
        is_refused_with("line 3: the field s is outside its range of 0 to 5. That was at (150, 7) in generation 3"));
  }
}

TEST_P(FiniteRule, AStartBeyondTheRangeIsRefused) {
  const std::string rule = rule_of("FIELD(int8_t, s, 1, 5); UPDATE {}");
  soup(rule, "8x8", 0.5);
  EXPECT_THAT(going(1), is_refused_with("outside its range of 1 to 5"));
  start_from(npy_bytes<std::int8_t>("'|i1'", "1, 3", {1, 6, 2}), rule);
  EXPECT_THAT(going(1), is_refused_with("outside its range of 1 to 5: it is 6"));
  start_from_pattern("AG!", rule, "2x1");
  EXPECT_THAT(going(1), is_refused_with("state 7"));
}

TEST_P(FiniteRule, FromStateSeesStatesThatThePlanesCannotHold) {
  start_from_pattern("A.yOE!", rule_of("FIELD(bool, b); FROM_STATE { cell.b = state == 255 || state == 0; } UPDATE {}"),
                     "4x1");
  EXPECT_THAT(cells_after<std::uint8_t>(1), ElementsAre(0, 1, 1, 0));
}

TEST_P(FiniteRule, GoesOnThroughEveryKindOfFile) {
  for (const std::string& rule :
       {source_path("examples/rules/fire.hpp").string(), source_path("examples/rules/life.hpp").string()}) {
    soup(rule, "70x30", 0.4);
    const Totals wanted = go(20).totals;
    for (const char* file : {"half.rle", "half.npy", "half.h5"}) {
      soup(rule, "70x30", 0.4);
      options.outputs.files = {folder / file};
      go(9);
      options.outputs = {};
      request = {.rule = Sourced{rule}, .input = folder / file};
      EXPECT_EQ(go(11).totals, wanted) << rule << " through " << file;
    }
  }
}

TEST_P(FiniteRule, TakesTheCellsOfACheckpointWithOtherRanges) {
  const auto with = [&](const std::string& range) {
    return rule_of("FIELD(int8_t, s" + range + "); START { cell.s = x - 2; } UPDATE {}");
  };
  start(with(""), "5x1");
  for (const char* range : {", -2, 2", ", -9, 100", ""}) {
    options.outputs.files = {folder / "kept.h5"};
    go(0);
    request = {.rule = Sourced{with(range)}, .input = folder / "kept.h5"};
    EXPECT_THAT(cells_after<std::int8_t>(1), ElementsAre(-2, -1, 0, 1, 2)) << range;
  }
  request.rule = Sourced{with(", -1, 2")};
  EXPECT_THAT(going(1), is_refused_with("outside its range"));
}

TEST_P(FiniteRule, ASchemeRefusesATorusThatItDoesNotFit) {
  start("potts", "8x7");
  EXPECT_THAT(going(1), is_refused_with("must be even"));
  start(rule_of("FIELD(bool, b); START {} UPDATE(sublattices, 3) {}"), "9x8");
  EXPECT_THAT(going(1), is_refused_with("a multiple of 3"));
}

TEST_P(FiniteRule, ParityByHandOnAnOddTorusRunsACellAtATime) {
  const std::string rule = rule_of("FIELD(bool, b); UPDATE { if ((x + y) % 2) cell.b = at(1, 0).b; }");
  soup(rule, "10x8", 0.5);
  EXPECT_EQ(go(1).kernel, "staged");
  soup(rule, "9x8", 0.5);
  EXPECT_EQ(go(1).kernel, "fields");
}

TEST_P(FiniteRule, CellsTakeTheirOwnWidthTwice) {
  const auto bits_of = [&](const std::string& fields) {
    soup(rule_of(fields + " UPDATE {}"), "16384x2048", 0);
    return static_cast<double>(go(0).bytes_per_device) * 8 / 2 / (16384 * 2048);
  };
  EXPECT_NEAR(bits_of("FIELD(int, s, -1, 5); FIELD(bool, b);"), 4.2, 0.2);
  EXPECT_NEAR(bits_of("FIELD(uint8_t, s); FIELD(int16_t, n);"), 25.2, 1.2);
}

}  // namespace
}  // namespace halocell::test
