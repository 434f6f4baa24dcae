// Jobs on a real Slurm cluster of three nodes, which scripts/local-slurm starts for each test.
#include <unistd.h>

#include <thread>

#include "base/text.hpp"
#include "jobs/slurm/quoting.hpp"
#include "tests/jobs/job_test.hpp"

namespace halocell::test {
namespace {

using jobs::shell_word;
using ::testing::HasSubstr;

class SlurmCluster : public JobTest {
 protected:
  void SetUp() override {
    constexpr int kCannotRunHere = 77;
    const Outcome up = shell(fmt::format("NODES=3 MAX_TIME=30 OWNER={} {}", ::getpid(), control("up")));
    if (up.exit_code == kCannotRunHere) SKIP_FOR_WANT_OF("a Slurm of its own: " + up.err);
    ASSERT_EQ(up.exit_code, 0) << up;
    prelude = "unset HALOCELL_SITE SLURM_JOB_ID; . " + jobs::shell_word(path("cluster/env").string());
  }

  void TearDown() override {
    if (HasFailure()) std::cout << slurm("squeue --states=all; find . -name '*.log' -exec tail -v -n 25 {} +");
    shell(control("down"));
  }

  /// Asks seldom, since asking starts programs on a machine that the jobs need.
  static bool in_time(const std::function<bool()>& holds) {
    return eventually(
        [&] {
          std::this_thread::sleep_for(std::chrono::milliseconds(250));
          return holds();
        },
        2 * kPatienceSeconds);
  }

  bool queue_is_empty() const {
    const Outcome queue = slurm("squeue --noheader");
    return queue.exit_code == 0 && queue.out.empty();
  }
  bool queue_empties() const {
    return in_time([&] { return queue_is_empty(); });
  }

  nlohmann::json status(const std::string& folder) const {
    return run("status --json " + jobs::shell_word(folder)).json();
  }

  /// Until that many attempts have begun, and the last has saved generations of its own.
  bool gets_on_in_attempt(const std::string& folder, int attempt) const {
    bool got_on = false;
    in_time([&] {
      const std::string log = trimmed(read(folder + "/attempts.log"));
      const nlohmann::json job = status(folder)[0];
      got_on = occurrences(log, "starts at") >= attempt &&
               job["steps_done"] > parse_integer(split(log, " ").back()).value_or(INT64_MAX);
      return got_on || (job["state"] != "running" && queue_is_empty());
    });
    return got_on;
  }

  /// Ends a run that would go on for ever a little after its checkpoint, and holds it against an unbroken one.
  void finish_and_compare(const std::string& submit, const std::string& folder, const std::string& problem) {
    const std::string steps = fmt::format(" --steps {}", status(folder)[0]["steps_done"].get<std::int64_t>() + 1000);
    run(submit + problem + steps).json();
    ASSERT_TRUE(queue_empties());
    const nlohmann::json record = read_json(folder + "/record.json");
    EXPECT_EQ(record["checksum"], local_checksum(problem + steps));
    EXPECT_EQ(record["nodes"], 2);
    EXPECT_EQ(record["generation"].get<std::int64_t>() - record["start_generation"].get<std::int64_t>(), 1000);
    EXPECT_EQ(status(folder)[0]["state"], "finished");
  }

  static constexpr const char* kForEver = " --steps 1000000000000 --checkpoint-every 0.5";

 private:
  std::string control(const std::string& action) const {
    return fmt::format("{} {} cluster", jobs::shell_word(source_path("scripts/local-slurm").string()), action);
  }
};

TEST_F(SlurmCluster, ANewUserGetsFromCalibrationToAScalingReport) {
  run("submit --calibrate --nodes 2 --ranks-per-node 1 --job-dir profile --json -- --runs 16 --backend cpu").json();
  ASSERT_TRUE(queue_empties());
  EXPECT_TRUE(read_json("profile/machine.json")["links"].contains("mpi.network"));

  const std::string sizes = " --machine profile/machine.json --nodes 1,2 --json ";
  const std::string problem = " --size 2048x2048 --soup 0.5 --steps 2000 --threads 1";
  EXPECT_EQ(run("predict" + sizes + problem).json().size(), 2);
  EXPECT_EQ(run("scaling" + sizes + "--max-error 1000 --job-dir study --" + problem).json()["job_ids"].size(), 3);
  ASSERT_TRUE(queue_empties());
  EXPECT_THAT(read("study/report.html"), HasSubstr("Strong scaling"));
  EXPECT_EQ(occurrences(read("study/report.csv"), "record.json"), 2);
  EXPECT_EQ(read_json("study/nodes-0002/record.json")["checksum"],
            local_checksum("--size 2048x2048 --soup 0.5 --steps 2000"));
  for (const nlohmann::json& job : status("study")) EXPECT_EQ(job["state"], "finished");
  EXPECT_EQ(occurrences(read("cluster/log/jobs.txt"), "JobState=COMPLETED"), 4);
}

TEST_F(SlurmCluster, ARunSurvivesASignalAndALostNodeButNotItsCancellation) {
  const std::string& folder = kAwkwardName;
  const std::string submit = "submit --machine cpu.json --nodes 2 --gpus-per-node 1 --json --job-dir " +
                             jobs::shell_word(folder) + " --setup 'export HALOCELL_CXX=no-compiler-here' --directive " +
                             jobs::shell_word("--comment=" + kAwkwardName) + " -- ";
  const std::string problem = "--size 500x300 --soup 0.4 --seed 5";
  const std::string id = run(submit + problem + kForEver).json()["job_ids"][0];
  ASSERT_TRUE(gets_on_in_attempt(folder, 1));
  EXPECT_EQ(slurm("squeue --noheader --format='%l %k'").out, "30:00 " + kAwkwardName + "\n");
  const nlohmann::json running = status(folder)[0];
  EXPECT_EQ(running["state"], "running");
  EXPECT_TRUE(running["forecast_end"].is_number());
  expect_refusal(submit + problem + kForEver, "already has job " + id, {.prelude = prelude});

  slurm("scancel --signal=USR1 " + id);
  ASSERT_TRUE(gets_on_in_attempt(folder, 2));
  EXPECT_THAT(read(folder + "/slurm.log"), HasSubstr("(SIGUSR1)"));
  slurm("scontrol update nodename=n1 state=down reason=test");
  ASSERT_TRUE(gets_on_in_attempt(folder, 3));

  slurm("scancel " + id);
  ASSERT_TRUE(queue_empties());
  EXPECT_EQ(status(folder)[0]["state"], "stopped");
  EXPECT_FALSE(has(folder + "/record.json"));
  finish_and_compare(submit, folder, problem);
}

TEST_F(SlurmCluster, AChainGoesOnWithoutRequeuingAndLeavesNoJobBehind) {
  const std::string submit = "submit --machine cpu.json --nodes 2 --resume-by chain --json --job-dir chain -- ";
  const std::string problem = "--rule B36/S23 --size 300x500 --boundary dead --soup 0.4";
  const nlohmann::json queued = run(submit + problem + kForEver).json();
  ASSERT_TRUE(gets_on_in_attempt("chain", 1));
  slurm("scancel --signal=USR1 " + queued["job_ids"][0].get<std::string>());
  ASSERT_TRUE(gets_on_in_attempt("chain", 2));
  EXPECT_EQ(status("chain")[0]["job_id"], queued["job_ids"][1]);
  slurm("scontrol update nodename=n1 state=down reason=test");
  ASSERT_TRUE(gets_on_in_attempt("chain", 3));
  EXPECT_EQ(status("chain")[0]["job_id"], queued["job_ids"][2]);

  slurm("scancel --name=" + queued["scripts"][0]["job_name"].get<std::string>());
  ASSERT_TRUE(queue_empties());
  finish_and_compare(submit, "chain", problem);
  EXPECT_EQ(occurrences(read("cluster/log/jobs.txt"), "JobState=COMPLETED"), 1);
}

TEST_F(SlurmCluster, ASweepIsGatheredAndRunsOnlyItsNewCasesAgain) {
  const auto sweep = [&](const std::string& seeds) {
    run("sweep --machine cpu.json --job-dir 'a %j sweep' --tasks 9 --max-array-tasks 2 --json --vary size=64x64,100x70 "
        "--vary seed=" +
        seeds + " -- --soup 0.5 --steps 50 --output last.rle")
        .json();
    return queue_empties();
  };
  ASSERT_TRUE(sweep("1..2"));
  EXPECT_EQ(occurrences(read("a %j sweep/results.csv"), "\"cases/"), 4);
  EXPECT_EQ(occurrences(read("a %j sweep/tasks.txt"), "\n"), 2);
  ASSERT_TRUE(sweep("1..3"));
  const std::string csv = read("a %j sweep/results.csv");
  EXPECT_THAT(csv, ::testing::StartsWith("case,size,seed,"));
  EXPECT_EQ(occurrences(csv, "\"cases/"), 6);
  EXPECT_THAT(csv, HasSubstr(local_checksum("--size 100x70 --soup 0.5 --seed 3 --steps 50").dump()));
  EXPECT_EQ(occurrences(shell("cat 'a %j sweep'/cases/*/attempts.log").out, "starts at"), 6);
  EXPECT_EQ(occurrences(shell("ls 'a %j sweep'/cases/*/last.rle").out, "\n"), 6);
  for (const nlohmann::json& job : status("a %j sweep")) EXPECT_EQ(job["state"], "finished");
}

using LongSlurmCluster = SlurmCluster;

// Slurm has no limit shorter than a minute.
TEST_F(LongSlurmCluster, ARunStopsByItselfBeforeTheLimitAndIsRequeued) {
  const std::string submit = "submit --machine cpu.json --nodes 2 --max-time 1m --json --job-dir job -- ";
  const std::string problem = "--size 500x300 --soup 0.4";
  const std::string id = run(submit + problem + kForEver).json()["job_ids"][0];
  ASSERT_TRUE(gets_on_in_attempt("job", 2));
  EXPECT_THAT(read("job/slurm-" + id + ".log"), HasSubstr("(time limit)"));
  slurm("scancel " + id);
  ASSERT_TRUE(queue_empties());
  finish_and_compare(submit, "job", problem);
}

}  // namespace
}  // namespace halocell::test
