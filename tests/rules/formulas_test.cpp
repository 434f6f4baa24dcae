// What a C++ rule's text is made into, which takes no compiler.
#include "compiler/ir/field_rule.hpp"
#include "compiler/ir/lowering.hpp"
#include "rules/catalogue.hpp"
#include "tests/support/expect.hpp"
#include "tests/support/scratch_files.hpp"

namespace halocell::test {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

class Formulas : public ::testing::Test {
 protected:
  const FieldRule& rule_of(const std::string& text, const Parameters& parameters = {}) {
    rule = rules::find_rule(folder.write("mine.hpp", text).string(), {.parameters = parameters});
    return *as_field_rule(*rule);
  }
  auto reading(const std::string& text) {
    return [this, text] { rule_of(text).lowering(); };
  }
  /// With its line, or empty.
  std::string obstacle_to(const std::string& text) {
    const auto* obstacle = std::get_if<ir::Obstacle>(&rule_of(text).lowering().form);
    return obstacle != nullptr ? as_field_rule(*rule)->place_of(obstacle->line) + " " + obstacle->cause : "";
  }
  const StagedProgram& stages_of(const std::string& text) {
    return std::get<StagedProgram>(rule_of(text).lowering().form);
  }

  const ScratchFiles folder;
  RulePointer rule;
};

TEST_F(Formulas, EverySpellingOfLifeGivesLifesCircuit) {
  const std::string loops = "for (int j = -1; j <= 1; ++j) for (int i = -1; i <= 1; ++i) ";
  for (const std::string& count : {loops + "n += at(i, j).s; n -= cell.s;", loops + "if ((i || j) && at(i, j).s) n++;",
                                   loops + "{ if (i == 0 && j == 0) continue; n += at(i, j).s ? 1 : 0; }",
                                   "float f = 0; " + loops + "f += at(i, j).s; n = f - cell.s;",
                                   "int of[2] = {}; " + loops + "++of[at(i, j).s]; n = 9 - of[0] - cell.s;",
                                   std::string("n = sum_over(box(1), [](auto c) { return c.s; }) - cell.s;")}) {
    const Lowering& lowering =
        rule_of("FIELD(bool, s); UPDATE { int n = 0; " + count + " cell.s = (n | cell.s) == 3; }").lowering();
    ASSERT_TRUE(std::holds_alternative<StencilCircuit>(lowering.form)) << count;
    EXPECT_EQ(lowering.circuit().gates(), 8) << count;
  }
}

TEST_F(Formulas, PlainLoopsOverAWideNeighbourhoodAreARunningSum) {
  const Lowering& lowering = rule_of(R"(RADIUS(20); FIELD(uint8_t, s, 0, 2);
UPDATE {
  int n = 0;
  for (int j = -20; j <= 20; ++j) for (int i = -20; i <= 20; ++i) if (at(i, j).s == 1) ++n;
  cell.s = cell.s == 0 ? n > 500 && n < 700 : (cell.s + 1) % 3;
})")
                                 .lowering();
  EXPECT_EQ(lowering.method, "running sums");
  EXPECT_LT(lowering.program()->count(Operation::kGate), 120);
}

TEST_F(Formulas, EachObstacleHasItsLine) {
  const auto within = [&](const std::string& line) {
    return obstacle_to("FIELD(int, s, 0, 3);\nUPDATE {\n" + line + "\n}");
  };
  EXPECT_THAT(within("if (y == 0) cell.s = 1;"), HasSubstr("mine.hpp, line 3 reads y"));
  EXPECT_THAT(within("cell.s = x % 3;"), HasSubstr("line 3 reads x"));
  EXPECT_THAT(within("cell.s = generation > 9;"), HasSubstr("line 3 reads generation"));
  EXPECT_THAT(within("cell.s = random_bits() % 4;"), HasSubstr("line 3 calls random_bits()"));
  EXPECT_THAT(within("cell.s = random() < random();"), HasSubstr("line 3 does more with random()"));
  EXPECT_THAT(within("int* p = &cell.s;"), HasSubstr("line 3 has C++ that halocell does not follow"));
  EXPECT_THAT(within("do cell.s = random_below(4); while (cell.s == 0);"),
              HasSubstr("line 3 has a loop with no fixed end"));
  EXPECT_EQ(within("const int generation = 2, x = 1; cell.s = generation + x;"), "");
  EXPECT_THAT(obstacle_to("FIELD(bool, b);\nFIELD(uint8_t, s); UPDATE {}"), HasSubstr("line 2 gives s no range"));
  EXPECT_THAT(obstacle_to("FIELD(bool, b);\nUPDATE { cell.b = chance(0.5); }"), HasSubstr("line 2 draws for one cell"));
}

TEST_F(Formulas, OnlyWhatAPhaseUsesNeedsToBeUnderstood) {
  EXPECT_EQ(obstacle_to(R"(FIELD(bool, s);
template <class T> struct Box { T value; explicit Box(T v) : value(v) {} };
int first(const int* values) { return *values; }
START { cell.s = Box<int>(x).value & 1; }
UPDATE { cell.s = at(1, 0).s; })"),
            "");
}

TEST_F(Formulas, ARangeThatCannotBeLeftIsNotChecked) {
  const auto faults_of = [&](const std::string& update) {
    return stages_of("FIELD(uint8_t, s, 0, 5); UPDATE(checkerboard) { " + update + " }").stages.front().faults.size();
  };
  EXPECT_EQ(faults_of("if (cell.s < 5 && at(1, 0).s > at(0, 1).s) ++cell.s;"), 0);
  EXPECT_EQ(faults_of("cell.s = cell.s == 5 ? 0 : cell.s + 1;"), 0);
  EXPECT_EQ(faults_of("if (at(1, 0).s > at(0, 1).s) ++cell.s;"), 1);
}

TEST_F(Formulas, EqualProbabilitiesShareAMask) {
  EXPECT_EQ(stages_of(R"(FIELD(uint8_t, s, 0, 1); PARAMETER(double, p, 0.1);
UPDATE {
  double spared = 1;
  for (int j = -1; j <= 1; ++j) for (int i = -1; i <= 1; ++i) spared *= at(i, j).s ? 1 - p : 1;
  cell.s = !cell.s && chance(1 - spared);
})")
                .masks.size(),
            8);
}

TEST_F(Formulas, DrawsInAnOpenOrderAreRefused) {
  EXPECT_THAT(reading("FIELD(int, s, 0, 3); UPDATE {\nauto step = [&] { return random_below(3) - 1; };\ncell.s = "
                      "at(step(), step()).s; }"),
              is_refused_with("line 3 has two arguments"));
}

TEST_F(Formulas, RangesSchemesAndStatesAreChecked) {
  EXPECT_THAT(reading("FIELD(float, u, 0, 1); UPDATE {}"), is_refused_with("only a field of whole numbers"));
  EXPECT_THAT(reading("FIELD(uint8_t, s, -1, 1); UPDATE {}"), is_refused_with("from 0 to 255"));
  EXPECT_THAT(reading("FIELD(uint8_t, s, 3, 1); UPDATE {}"), is_refused_with("from 3 to 255"));
  EXPECT_THAT(reading("FIELD(uint8_t, s, 0, q); PARAMETER(int, q, 3); UPDATE {}"),
              is_refused_with("q must be a whole number with a low"));
  EXPECT_THAT(reading("FIELD(bool, s); UPDATE(chess) {}"), is_refused_with("UPDATE(checkerboard)"));
  EXPECT_THAT(reading("FIELD(float, u); STATE(tree, 1); UPDATE {}"),
              is_refused_with("STATE is for a rule of one field"));
  EXPECT_THAT(reading("FIELD(bool, s); STATE(tree, 2); UPDATE {}"), is_refused_with("2 is no value"));
  EXPECT_THAT(reading(R"(FIELD(bool, s); STATE(tree, 1, "green"); UPDATE {})"), is_refused_with("a colour is written"));
  EXPECT_EQ(describe(rule_of("FIELD(int, s, 1, q - 1); PARAMETER(int, q, 3, 2, 9); UPDATE {}", {{"q", 7}}).fields()),
            "int32_t s from 1 to 6");
}

TEST_F(Formulas, AHeaderIsPartOfTheTextAndKeepsItsLines) {
  folder.write("kinds.hpp", "#pragma once\r\nconstexpr int kTree = 1;\r\n");
  folder.write("spread.hpp", "#include \"kinds.hpp\"\nint spread(int s) {\n  return *&s;\n}");
  const std::string text =
      "FIELD(int, s, 0, 3);\n#include \"spread.hpp\" // Its own.\n#include \"kinds.hpp\"\nUPDATE { cell.s = ";
  EXPECT_THAT(obstacle_to(text + "spread(kTree); }"), HasSubstr("spread.hpp, line 3"));
  EXPECT_THAT(obstacle_to(text + "kTree + (x == 0); }"), HasSubstr("mine.hpp, line 4"));
  const RulePointer first = rule;
  EXPECT_EQ(rules::restore_rule(first->name(), first->source(), {})->identity(), first->identity());
  folder.write("kinds.hpp", "constexpr int kTree = 2;");
  EXPECT_NE(rule_of(text + "kTree + (x == 0); }").identity(), first->identity());
  EXPECT_THAT(reading("#include \"lost.hpp\""), is_refused_with("lost.hpp"));
}

TEST_F(Formulas, UsageGoesByWhatIsComputedAndNotByItsSpelling) {
  using enum ir::Usage::Arithmetic;
  const auto usage_of = [&](const std::string& update) {
    return *rule_of("FIELD(float, u); START { cell.u = sinf(x); } UPDATE { " + update + " }").usage();
  };
  const ir::Usage plain = usage_of("cell.u = at(-1, 0).u + at(1, 0).u;");
  const ir::Usage wordy = usage_of(
      "const int generation = 1; float random = at(-1, 0).u; if (generation < 2) random += at(generation, 0).u; cell.u "
      "= random;");
  EXPECT_EQ(std::tuple(plain.operations, plain.arithmetic, plain.reads_of_a_value), std::tuple(1, kPlain, 2.0));
  EXPECT_EQ(std::tuple(wordy.operations, wordy.arithmetic, wordy.reads_of_a_value), std::tuple(1, kPlain, 2.0));
  EXPECT_EQ(usage_of("cell.u = cell.u > 0;").arithmetic, kMixed);
  EXPECT_EQ(usage_of("cell.u = erf(cell.u);").arithmetic, kTranscendental);
  EXPECT_THAT(plain.due_parities, ElementsAre(-1));
  EXPECT_THAT(usage_of("if ((x + y) % 2 != 1) return; cell.u = at(1, 0).u;").due_parities, ElementsAre(1));
  EXPECT_THAT(usage_of("if (((x ^ y ^ generation) & 1) == 0) cell.u = 1;").due_parities, ElementsAre(2));
  EXPECT_THAT(usage_of("if (x % 2 == 0) cell.u = 1;").due_parities, ElementsAre(-1));
}

}  // namespace
}  // namespace halocell::test
