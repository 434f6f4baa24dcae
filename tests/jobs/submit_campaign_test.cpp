// Submitting sweeps and scaling studies.
#include "base/text.hpp"
#include "tests/jobs/slurm_stand_ins.hpp"

namespace halocell::test {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;

TEST_F(Submit, ACampaignThatIsRefusedHalfWayIsCancelled) {
  stand_in("sbatch", "[[ $* != *nodes-0004* ]] && grep -c ^sbatch \"$calls\"");
  refused(kScaling + "--nodes 1,2,4 -- " + kSoup, "sbatch refused");
  EXPECT_EQ(calls("scancel 1 2\n"), 1);
}

TEST_F(Submit, ACampaignWhoseReportIsRefusedStillRuns) {
  stand_in("sbatch", "[[ $* != *report* ]] && grep -c ^sbatch \"$calls\"");
  const Outcome outcome = run(kScaling + "--nodes 1,2 -- " + kSoup);
  EXPECT_EQ(outcome.json()["job_ids"].size(), 2);
  EXPECT_THAT(outcome.err, HasSubstr("The runs stay queued"));
  EXPECT_EQ(calls("--dependency=afterany:1:2 "), 1);
  EXPECT_EQ(calls("scancel"), 0);
}

TEST_F(Submit, ACampaignWritesNoCheckpointOnlyToDeleteIt) {
  run(kScaling + "--nodes 1 -- " + kSoup).json();
  ASSERT_EQ(start_job("job/nodes-0001/job.sbatch").exit_code, 0);
  EXPECT_EQ(read_json("job/nodes-0001/record.json")["checkpoints"], 0);
}

TEST_F(Submit, ASweepGoesPastACaseThatFailsAndRunsOnlyThatAgain) {
  const std::string sweep = kSweep + "--vary seed=1..3 -- " + kSoup;
  run(sweep).json();
  stand_in("srun", R"([[ $* != *--seed=2* ]] || exit 2; while [[ $1 == --* ]]; do shift; done; exec "$@")");
  EXPECT_EQ(start_job().exit_code, 1);
  EXPECT_EQ(start_job().exit_code, 1) << "as if requeued";
  EXPECT_THAT(start_job("job/report.sbatch").err, HasSubstr("1 unfinished case left out"));
  EXPECT_EQ(run("status --json job").json()[0]["finished_cases"], 2);
  run(sweep).json();
  EXPECT_THAT(split(trimmed(read("job/tasks.txt")), " \n"), ::testing::ElementsAre(HasSubstr("seed_2")));
  EXPECT_EQ(occurrences(read("job/earlier/1/results.csv"), "\n"), 3);
}

TEST_F(Submit, ASweepsTableNeverMixesUnlikeRuns) {
  const auto write_rule = [&](const std::string& name, int step) {
    write(name, fmt::format("FIELD(int, n); UPDATE {{ cell.n += {}; }}", step));
  };
  write_rule("a.hpp", 1);
  const std::string sweep = kSweep + "--vary rule=a.hpp --vary seed=";
  run(sweep + "1 -- " + kSoup + " --stats s.csv").json();
  ASSERT_EQ(start_job().exit_code, 0);
  EXPECT_EQ(run(sweep + "1,2 --dry-run -- " + kSoup + " --stats s.csv").exit_code, 0);
  refused(sweep + "1,2 -- " + kSoup + " --stats s.csv --stats-every 5", "other measurements or outputs");
  refused(sweep + "1,2 -- " + kSoup, "other measurements or outputs");
  write_rule("a.hpp", 2);
  refused(sweep + "2 -- " + kSoup + " --stats s.csv", "before the file of rule=a.hpp changed");
}

TEST_F(Submit, TheReportWaitsForJobsThatWereQueuedAfterIt) {
  run(kSweep + "--resume-by chain --vary seed=1 -- " + kSoup).json();
  stand_in("srun", "exit 75");
  EXPECT_EQ(start_job().exit_code, 75);
  EXPECT_EQ(calls("--dependency=afterany:7_0 --array=0"), 1);
  stand_in("squeue", "echo 8; echo 9");
  EXPECT_EQ(start_job("job/report.sbatch").exit_code, 0);
  EXPECT_EQ(calls("sbatch --dependency=afterany:8:9 report.sbatch"), 1);
  EXPECT_FALSE(has("job/results.csv"));
}

TEST_F(Submit, EachCaseOfASweepIsSizedForItsOwnFlags) {
  EXPECT_THAT(script_for(kSweep + "--vary threads=1,3 -- " + kSoup), HasSubstr("--cpus-per-task=3\n"));
  const std::string flags = shell("cat job/cases/*/flags").out;
  EXPECT_THAT(flags, AllOf(HasSubstr("--threads=1\n"), HasSubstr("--threads=3\n")));
}

TEST_F(Submit, WeakScalingGrowsTheGrid) {
  const nlohmann::json scripts = run(kScaling + "--dry-run --scaling weak --nodes 4,1 -- " + kSoup).json()["scripts"];
  ASSERT_EQ(scripts.size(), 3);
  EXPECT_THAT(scripts[0]["text"], HasSubstr("--size 64x64\n"));
  EXPECT_THAT(scripts[1]["text"], AllOf(HasSubstr("--size 128x128\n"), HasSubstr("--nodes=4\n")));
}

TEST_F(Submit, TheReportJobHasDirectivesOfItsOwn) {
  const auto scripts = run(kSweep +
                           "--dry-run --directive=--constraint=gpu --report-partition cpu "
                           "--report-directive=--constraint=cpu --vary seed=1,2 -- " +
                           kSoup)
                           .json()
                           .at("scripts");
  EXPECT_THAT(scripts[0].at("text").get<std::string>(), Not(HasSubstr("--constraint=cpu")));
  EXPECT_THAT(scripts[1].at("text").get<std::string>(),
              AllOf(HasSubstr("#SBATCH --constraint=cpu\n"), Not(HasSubstr("--constraint=gpu"))));
}

}  // namespace
}  // namespace halocell::test
