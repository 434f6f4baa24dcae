// Slips and spellings that must mean the same on every back end, and across a resume.
#include <nlohmann/json.hpp>

#include "tests/system/program.hpp"

namespace halocell::test {
namespace {

using RuleSlips = ProgramTest;

TEST_F(RuleSlips, WeightsThatLackAReturnAreRefused) {
  write("rule.hpp", R"(FIELD(float, u); START { cell.u = 1; }
    CONVOLUTION(near, u, 3) { if (distance < 2) return 1; }
    UPDATE { cell.u = near(); })");
  for (const std::string backend : {"cpu", "reference"})
    expect_refusal("run --rule rule.hpp --size 9x9 --steps 1 --backend " + backend, "does not compile");
}

TEST_F(RuleSlips, WholeNumbersAndMixedTypesGoIntoTheStandardFunctionsForAGpuToo) {
  write("rule.hpp", R"(FIELD(float, u);
    UPDATE { cell.u = sqrt(x * x + y) + std::atan2(y, x) + pow(cell.u, 0.5) + pow(x, 2) + fmin(cell.u, 1.0) + exp(-x) +
                      hypot(cell.u, 2) + fabs(x) + log(2) + floor(cell.u > 0); })");
  const Outcome outcome = halocell("rules rule.hpp --machine h100-infiniband");
  EXPECT_EQ(outcome.exit_code, 0) << outcome;
}

TEST_F(RuleSlips, AColumnOfStatisticsKeepsItsFormulaAcrossAResume) {
  const std::string run = "run --json --rule ising --size 8x8 --soup 0.5 --resume --checkpoint k.h5 --stats s.csv ";
  halocell(run + "--steps 2 --derive a=2*energy").json();
  expect_refusal(run + "--steps 4 --derive a=100*energy", "give the new formula another name");
  halocell(run + "--steps 4 --derive 'a = 2 * energy'").json();
  EXPECT_EQ(occurrences(read("s.csv"), "\n"), 6);
}

}  // namespace
}  // namespace halocell::test
