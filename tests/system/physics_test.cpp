// Measurements and replicas through the program: their flags, on ranks, in forecasts, and in the example.
#include <nlohmann/json.hpp>

#include "tests/system/program.hpp"

namespace halocell::test {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using PhysicsFlags = ProgramTest;

const std::string kReplicas =
    "--rule ising --size 24x16 --soup 0.5 --replicas seed=1..3 --replicas param.temperature=2,3 --burn-in 8 "
    "--stats-every 4 ";

TEST_F(PhysicsFlags, ReplicasResumeOnRanksWithTheSameResults) {
  const std::string run = "run --backend reference --threads 1 --json " + kReplicas;
  const nlohmann::json whole = halocell(run + "--steps 40 --stats whole.csv --output whole.npy").json();
  const std::string piece = run + "--checkpoint c.h5 --resume --stats pieces.csv --output pieces.npy ";
  EXPECT_EQ(halocell(piece + "--steps 17", {.ranks = 2}).json().at("split"), nlohmann::json({1, 1, 2}));
  EXPECT_EQ(halocell(piece + "--steps 40 --split 1x2", {.ranks = 2}).json().at("replicas"), whole.at("replicas"));
  EXPECT_EQ(read("pieces.csv"), read("whole.csv"));
  EXPECT_EQ(read("pieces.npy"), read("whole.npy"));
}

TEST_F(PhysicsFlags, TheSummaryHasTheMeansAndTheEnding) {
  const Outcome means = halocell("run --backend reference --rule ising --size 8x8 --soup 1 --steps 30 --burn-in 10");
  EXPECT_THAT(means.out, AllOf(HasSubstr("of 20 samples after 10 steps"), HasSubstr("binder"),
                               HasSubstr("(no error: too short; it needs --steps")));
  EXPECT_THAT(
      halocell("run --backend reference --rule ising --param temperature=4 --size 8x8 --soup 1 --steps 900 --burn-in "
               "10 --replicas seed=1..2")
          .out,
      AllOf(HasSubstr("pooled      2 seeds at temperature=4"), HasSubstr(" +- "), HasSubstr("autocorrelation time")));
  const Outcome ended = halocell("run --backend reference --size 8x8 --soup 1 --steps 30 --stop-on-period 2");
  EXPECT_EQ(ended.exit_code, 0);
  EXPECT_THAT(ended.out, HasSubstr("by period 1 at generation 2"));
}

TEST_F(PhysicsFlags, AForecastCutsBetweenReplicasAndEstimatesThemAll) {
  for (const std::string rule : {"Life", "ising"}) {
    const auto forecast = [&](const std::string& flags) {
      return halocell(fmt::format("predict --json --machine h100-infiniband --size 1024x1024 --steps 1000 --rule {}{}",
                                  rule, flags))
          .json()
          .at(0);
    };
    const double some = forecast(" --replicas seed=1..1000").at("step_seconds");
    EXPECT_NEAR(forecast(" --replicas seed=1..4000").at("step_seconds").get<double>() / some, 4, 0.8);
    EXPECT_EQ(forecast(" --replicas seed=1..4000 --nodes 2 --gpus-per-node 4").at("split"), nlohmann::json({1, 1, 8}));
  }
}

TEST_F(PhysicsFlags, SchedulesThatContradictAreRefused) {
  const std::string run = "run --size 8x8 --soup 0.5 --steps 1 --stats-per-decade 5 ";
  expect_refusal(run, "needs --stats FILE");
  expect_refusal(run + "--stats s.csv --stats-every 2", "not both");
  expect_refusal(run + "--burn-in 2", "even intervals");
}

TEST_F(PhysicsFlags, TheExampleFindsWhereCumulantsCross) {
  // With a second moment of 1, the cumulants differ by 0.1 at T = 2 and by -0.3 at T = 3.
  write("results.csv",
        "case,parameters.temperature,means.magnetisation_2.mean,size,means.magnetisation_4.mean\n"
        "\"a,b\",3,1,\"16x16\",2.9\n\"a\",2,1,\"16x16\",1.1\n\"a\",2,1,\"16x16\",1.3\n"
        "\"a\",2,1,\"8x8\",1.5\n\"a\",3,1,\"8x8\",2\n");
  EXPECT_EQ(shell("awk -f '" + source_path("examples/binder/crossing.awk").string() + "' results.csv").out,
            "8 and 16 cross at T = 2.2500\n");
}

}  // namespace
}  // namespace halocell::test
