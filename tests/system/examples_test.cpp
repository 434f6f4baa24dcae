// The configs and rules in examples/.
#include <nlohmann/json.hpp>

#include "rules/built_in.hpp"
#include "tests/system/program.hpp"

namespace halocell::test {
namespace {

using ::testing::StartsWith;

std::vector<std::string> example_names() {
  std::vector<std::string> names{"life", "rule-30", "life-3d"};
  for (const rules::BuiltInRule& rule : rules::built_in_rules()) names.emplace_back(rule.name);
  return names;
}

class Example : public ProgramTest, public ::testing::WithParamInterface<std::string> {};
INSTANTIATE_TEST_SUITE_P(, Example, ::testing::ValuesIn(example_names()));

TEST_P(Example, RunsAndLeavesItsPicture) {
  const std::string config = source_path("examples/" + GetParam() + ".conf");
  EXPECT_GT(
      halocell("run --backend cpu --threads 1 --json --steps 12 --config '" + config + "'").json().at("population"), 0);
  EXPECT_THAT(read(GetParam() + ".png"), StartsWith("\x89PNG"));
}

using OwnRuleOnRanks = ProgramTest;

TEST_F(OwnRuleOnRanks, GivesTheFilesOfOneProcessAcrossAResume) {
  const std::string run = "run --backend cpu --threads 1 --json --size 37x21x9 --rule '" +
                          source_path("examples/rules/wave.hpp").string() + "' ";
  const auto files = [](const std::string& name) {
    return fmt::format("--output {0}.npy --output {0}.png --stats {0}.csv ", name);
  };
  halocell(run + files("one") + "--steps 11").json();
  halocell(run + files("many") + "--steps 4 --checkpoint c.h5 --split 3x1x1", {.ranks = 3}).json();
  halocell(run + files("many") + "--steps 11 --checkpoint c.h5 --resume", {.ranks = 2}).json();
  for (const std::string extension : {".npy", ".png", ".csv"})
    EXPECT_EQ(read("many" + extension), read("one" + extension)) << extension;
}

TEST_F(OwnRuleOnRanks, AFailureOnOneEndsThemAll) {
  write("mine.hpp", "FIELD(int, n);\nUPDATE { if (y == 30 && generation == 5) fail(\"too hot\"); }\n");
  const Outcome outcome =
      halocell("run --backend cpu --threads 1 --rule mine.hpp --size 8x32 --soup 1 --steps 1000000000", {.ranks = 2});
  EXPECT_EQ(outcome.exit_code, 2);
  EXPECT_THAT(outcome.err, ::testing::HasSubstr("mine.hpp, line 2: too hot"));
}

}  // namespace
}  // namespace halocell::test
