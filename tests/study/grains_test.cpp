// The worked study of grain growth, on a small cube.
#include "base/text.hpp"
#include "tests/system/program.hpp"

namespace halocell::test {
namespace {

using ::testing::HasSubstr;
using ::testing::StartsWith;

class GrainStudy : public ProgramTest {
 protected:
  Outcome study(const std::string& arguments) const {
    return shell(fmt::format("HALOCELL={} STEPS=60 '{}' {}", program(), source_path("examples/grains/run.sh").string(),
                             arguments));
  }

  void expect_growth(const std::string& layout) const {
    const Outcome outcome = study("out 48 " + layout);
    ASSERT_EQ(outcome.exit_code, 0) << outcome;
    const std::string words = "exponent of growth ";
    ASSERT_THAT(outcome.out, HasSubstr(words));
    // So soon after the start, it is still rising towards 1/2.
    EXPECT_NEAR(std::stod(outcome.out.substr(outcome.out.find(words) + words.size())), 0.4, 0.1) << outcome;
    EXPECT_THAT(read("out/growth.csv"), HasSubstr("\n0,110592,110592,1,1,1\n"));
    double area = 0;
    for (const std::string& row : split(read("out/distribution.csv"), "\n"))
      area += row.starts_with("60,") ? 0.15 * std::stod(split(row, ",").back()) : 0;
    EXPECT_NEAR(area, 1, 1e-4);
    EXPECT_THAT(read("out/grains.svg"), HasSubstr("sweep 60"));
    EXPECT_THAT(read("out/grains.png"), StartsWith("\x89PNG"));
  }
};
using GpuGrainStudy = GrainStudy;

TEST_F(GrainStudy, GrainsGrowAsAboutTheRootOfTime) { expect_growth("--backend cpu --threads 1"); }

TEST_F(GpuGrainStudy, GrainsGrowAsAboutTheRootOfTime) {
  SKIP_WITHOUT_GPU();
  expect_growth("--backend cuda --slices 2");
}

TEST_F(GrainStudy, ACubeWithTooManyCellsToNumberIsRefused) { EXPECT_EQ(study("out 2048").exit_code, 2); }

}  // namespace
}  // namespace halocell::test
