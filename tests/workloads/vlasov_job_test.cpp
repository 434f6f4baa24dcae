// Star clusters as jobs, under stand-ins for Slurm and under a real one.
#include "tests/jobs/slurm_cluster.hpp"
#include "tests/jobs/slurm_stand_ins.hpp"
#include "tests/support/npy_bytes.hpp"
#include "tests/workloads/clusters.hpp"

namespace halocell::test {
namespace {

const std::string kJobStar =
    "vlasov --model king --y0 0.3 --kick -0.05 --particles 2000 --cells 32 --rmax 3 --dt 0.04 ";

using SubmitVlasov = Submit;

TEST_F(SubmitVlasov, RunsFromACopyOfItsInputAndCanBeExtended) {
  const std::string input = npy_bytes("'<f8'", "300, 4", cloud(300, 1));
  const std::string problem = "vlasov --input in.npy --cells 32 --rmax 3 --dt 0.02 ";
  const std::string submit =
      kSubmit + "-- " + problem + "--stats " + jobs::shell_word("$(touch x) s.csv") + " --steps ";
  write("in.npy", input);
  EXPECT_EQ(run(submit + "10").json()["forecasts"][0]["fits"], true);
  EXPECT_EQ(calls("sbatch "), 1);
  write("in.npy", "changed since");
  ASSERT_EQ(start_job().exit_code, 0);
  EXPECT_TRUE(has("$(touch x) s.csv"));
  EXPECT_EQ(run("status job --json").json()[0]["state"], "finished");

  write("in.npy", input);
  refused(submit + "10", "has finished");
  refused(replaced(submit, "0.02", "0.01") + "25", "another job");
  run(submit + "25").json();
  EXPECT_EQ(run("status job --json").json()[0]["steps_done"], 10);
  ASSERT_EQ(start_job().exit_code, 0);
  EXPECT_THAT(read("job/attempts.log"), ::testing::HasSubstr("starts at generation 10"));
  EXPECT_EQ(read_json("job/record.json")["start_step"], 10);
  EXPECT_EQ(read_json("job/record.json")["checksum"], halocell(problem + "--steps 25 --json").json()["checksum"]);
}

TEST_F(SubmitVlasov, AsksForGpusWhereThereAreNone) {
  const std::string script =
      script_for("submit --machine h100-infiniband --nodes 2 --job-dir job --dry-run --json -- " +
                 replaced(kJobStar, "2000", "1e9") + "--steps 100000");
  for (const char* words :
       {"--nodes=2", "--gpus-per-node=8", "command=vlasov", "--backend cuda", "--kick=-0.05", "# Forecast"})
    EXPECT_THAT(script, ::testing::HasSubstr(words));
  EXPECT_FALSE(has("job"));
}

TEST_F(SubmitVlasov, RefusesBeforeAnythingIsQueued) {
  write("in.npy", npy_bytes("'<f8'", "1, 4", Particles{{1, 0, 0, -1}}));
  refused(kSubmit + "-- vlasov --input in.npy --cells 32 --rmax 3 --dt 0.02 --steps 1", "n must not be negative");
  refused(kSubmit + "-- " + replaced(kJobStar, "2000", "1e9") + "--steps 1", "do not fit");
  refused(kSubmit + "-- " + kJobStar + "--steps 1 --plot job/job.json", "needs the name");
  refused(kSubmit + "-- " + kJobStar + "--steps 1 --record cpu.json", "would replace");
  EXPECT_EQ(calls("sbatch "), 0);
  EXPECT_FALSE(has("job"));
}

TEST_F(SlurmCluster, EvolvesAStarClusterOnTwoNodes) {
  run("submit --machine cpu.json --nodes 2 --job-dir job --json -- " + kJobStar + "--steps 50").json();
  ASSERT_TRUE(queue_empties());
  EXPECT_EQ(read_json("job/record.json")["ranks"], 2);
  EXPECT_EQ(read_json("job/record.json")["checksum"], halocell(kJobStar + "--steps 50 --json").json()["checksum"]);
}

}  // namespace
}  // namespace halocell::test
