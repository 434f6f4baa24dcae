// Reading a C++ rule's declarations.
#include "compiler/ir/field_rule.hpp"
#include "rules/catalogue.hpp"
#include "rules/cpp/program_reader.hpp"
#include "tests/support/expect.hpp"

namespace halocell::test {
namespace {

using ::testing::ElementsAre;

FieldProgram program_of(const std::string& text) { return rules::read_field_program(text, "mine.hpp"); }

const std::string kWhole = R"(// FIELD(float, in_a_remark);
DIMENSIONS(3); RADIUS(2);
FIELD(unsigned int, n); FIELD(double, f[3]);
PARAMETER(float, Rate, -1.5e-1F, -1, +1, "How fast, " "or FIELD(int, slow).");
START { cell.n = random_bits(); }
PHASE(first) { /* } */ if (x) { fail("}"); } }
PHASE(second, 1) {}
TOTAL(mass) { return cell.n; }
PICTURE(0, 2) { return '}'; }
)";

TEST(FieldProgram, SeesRandomNumbersWithinAMacro) {
  const FieldProgram program = program_of("#define COIN chance(0.5)\nFIELD(int, n);\nUPDATE { cell.n = COIN; }\n");
  EXPECT_TRUE(program.draws_random_numbers);
  EXPECT_TRUE(program.varies_in_time);
}

TEST(FieldProgram, ReadsEachDeclarationAndNothingInRemarksOrStrings) {
  const FieldProgram program = program_of(kWhole);
  EXPECT_EQ(program.dimensions, 3);
  EXPECT_EQ(program.reach(), 3);
  EXPECT_EQ(describe(program.fields), "uint32_t n, double f[3]");
  EXPECT_EQ(words_before(program.fields), 7);
  EXPECT_THAT(program.quantities(), ElementsAre("mass", "n", "f"));
  ASSERT_EQ(program.parameters.size(), 1);
  EXPECT_EQ(program.parameters[0].name, "Rate");
  EXPECT_EQ(program.parameters[0].default_value, -0.15);
  EXPECT_EQ(program.parameters[0].meaning, "How fast, or FIELD(int, slow).");
  EXPECT_EQ(program.picture_range->high, 2);
  EXPECT_TRUE(program.draws_random_numbers);
  EXPECT_FALSE(program.varies_in_time);
}

TEST(FieldProgram, IsTheSameHoweverItWasSaved) {
  for (const auto& [plain, saved] : {std::pair{'\n', "\r\n"}, {'\n', "\r"}, {' ', "\xC2\xA0"}}) {
    std::string text = "\xEF\xBB\xBF";
    for (const char c : kWhole) text += c == plain ? std::string(saved) : std::string(1, c);
    EXPECT_EQ(program_of(text).text, kWhole);
  }
}

TEST(FieldProgram, RefusesAFaultByItsLine) {
  const std::vector<std::pair<std::string, std::string>> faults{
      {"FIELD(long double, v);", "'long double' is not one of"},
      {"FIELD(float v);", "this must be written FIELD(float, name)"},
      {"FIELD(float, U);", "U is declared twice"},
      {"FIELD(float, v[kCount]);", "an array's length must be a plain number"},
      {"FIELD(double, v[512]);", "a rule may have at most 1024 32-bit words"},
      {"RADIUS(65);", "RADIUS must be a plain number from 0 to 64"},
      {"PARAMETER(float, x, 1);", "the name x already has a meaning"},
      {"PARAMETER(float, p, 1.0 / 3);", "'1.0/3' must be a plain decimal number"},
      {"PARAMETER(uint8_t, p, 256);", "the default must lie from low to high"},
      {"MEAN(population) { return 1; }", "the name population already has a meaning"},
      {"#include \"other.hpp\"", "a rule cannot include"},
      {"START { UPDATE {}", "UPDATE must stand outside all braces"}};
  for (const auto& fault : faults) {
    EXPECT_THAT([&] { program_of("FIELD(float, u);\n" + fault.first + "\nUPDATE {}"); },
                is_refused_with("mine.hpp, line 2: " + fault.second));
  }
  EXPECT_THAT([] { program_of("UPDATE {}"); }, is_refused_with("declares no field"));
  EXPECT_THAT([] { program_of("FIELD(int, n);"); }, is_refused_with("has no UPDATE"));
  EXPECT_THAT([] { program_of(std::string("F\0I\0", 4)); }, is_refused_with("UTF-16"));
  EXPECT_THAT([] { program_of(std::string(rules::kMaxProgramBytes + 1, ' ')); }, is_refused_with("limit of 1 MB"));
}

TEST(FieldRule, HoldsItsParametersToTheirRangesAndTypes) {
  EXPECT_THAT([] { rules::find_rule("heat", {.parameters = {{"diffusivity", 0.3}}}); }, is_refused_with("0.25"));
  EXPECT_THAT(
      [] {
        rules::find_rule("granular", {.parameters = {{"one_loop", 0.5}}});
      },
      is_refused_with("a whole number"));
}

TEST(FieldRule, OneThatWasStoredStaysBarredWithOtherParameters) {
  const RulePointer changed = rules::with_parameters(rules::restore_rule("mine.hpp", kWhole, {}), {{"rate", 0.5}});
  EXPECT_THAT([&] { as_field_rule(*changed)->check_may_run(); }, is_refused_with("is a program"));
}

}  // namespace
}  // namespace halocell::test
