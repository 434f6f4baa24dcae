// A sweep without Slurm, on this machine's cores.
#include <csignal>

#include "base/text.hpp"
#include "device/host/host_machine.hpp"
#include "tests/jobs/slurm_stand_ins.hpp"

namespace halocell::test {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;

const std::string kHere = "sweep --local --job-dir job --json ";
const std::string kOnCpu = " -- --backend cpu ";
const std::string kEndless = "--size 64x64 --soup 0.5 --steps 1000000000000 --checkpoint-every 0.05";

class LocalSweep : public Submit {
 protected:
  /// Of a table none of whose cells before that column has a comma.
  std::vector<std::string> column(const std::string& csv, const std::string& name) const {
    const std::vector<std::string> rows = split(trimmed(read(csv)), "\n");
    const std::vector<std::string> heading = split(rows.front(), ",");
    std::vector<std::string> cells;
    for (std::size_t row = 1; row < rows.size(); ++row)
      cells.push_back(split(rows[row], ",").at(std::ranges::find(heading, name) - heading.begin()));
    return cells;
  }
  std::string attempts() const { return shell("cat job/cases/*/attempts.log").out; }
  bool has_checkpoints(int count) const {
    return eventually([&] { return occurrences(shell("ls job/cases/*/checkpoint.h5").out, "\n") == count; });
  }
  /// Of the cases that were started.
  int processes_left() const {
    return occurrences(shell("for id in $(awk '/ starts / { print $3 }' job/cases/*/attempts.log); do "
                             "grep -sv ') Z' /proc/$id/stat; done")
                           .out,
                       "\n");
  }
  void hide_slurm() {
    shell("mkdir tools; for tool in c++ as ld; do ln -s \"$(command -v $tool)\" tools; done");
    prelude += "; PATH=$PWD/tools";
  }
};

TEST_F(LocalSweep, LeavesTheCasesAndTheTableOfAQueuedOne) {
  const std::string cases =
      "--vary soup=0.2,0.6 --vary seed=1..3" + kOnCpu + "--size 64x64 --steps 30 --output end.rle";
  run("sweep --machine cpu.json --job-dir queued --json " + cases).json();
  ASSERT_EQ(start_job("queued/job.sbatch").exit_code, 0);
  ASSERT_EQ(start_job("queued/report.sbatch").exit_code, 0);
  write("calls", "");

  const Outcome here = run(kHere + "--machine cpu.json " + cases);
  EXPECT_EQ(here.json().at("finished_cases"), 6);
  EXPECT_THAT(here.err, HasSubstr("6 of 6: soup="));
  EXPECT_EQ(column("job/results.csv", "checksum").size(), 6);
  for (const char* name : {"case", "soup", "seed", "checksum"})
    EXPECT_EQ(column("job/results.csv", name), column("queued/results.csv", name)) << name;
  EXPECT_EQ(split(read("job/results.csv"), "\n").front(), split(read("queued/results.csv"), "\n").front());
  EXPECT_EQ(shell("diff -r -x '*.log' -x flags -x record.json job/cases queued/cases").out, "");
  for (const nlohmann::json& work : run("status --json job").json()) EXPECT_EQ(work.at("state"), "finished");
  run("gather job --json --csv again.csv").json();
  EXPECT_EQ(read("again.csv"), read("job/results.csv"));
  EXPECT_EQ(read("calls"), "");
}

TEST_F(LocalSweep, IsTheDefaultOnlyWhereNothingSpeaksOfACluster) {
  const std::string sweep = "sweep --job-dir job --json --vary seed=1,2 ";
  refused(sweep + kOnCpu + kSoup, "With --local it runs here");
  hide_slurm();
  for (const char* flag : {"--partition gpu", "--nodes 2", "--module cuda"})
    refused(fmt::format("{}{}{}{}", sweep, flag, kOnCpu, kSoup), "add --local");
  EXPECT_TRUE(run(sweep + "--dry-run --machine cpu.json" + kOnCpu + kSoup).json().contains("scripts"));
  EXPECT_EQ(run(sweep + "--dry-run" + kOnCpu + kSoup).json().at("finished_cases"), 0);
  EXPECT_FALSE(has("job"));
  EXPECT_EQ(run(sweep + kOnCpu + kSoup).json().at("finished_cases"), 2);
  EXPECT_EQ(run("sweep --job-dir job --json --vary seed=1..3" + kOnCpu + kSoup).json().at("finished_cases"), 3);
  EXPECT_EQ(occurrences(attempts(), "starts at"), 3);
}

TEST_F(LocalSweep, SharesOutTheCores) {
  prelude += "; export OMP_PROC_BIND=true OMP_NUM_THREADS=64";
  const auto cores = std::ssize(allowed_cpus());
  const auto at_once = [&](const std::string& flags) {
    return run(kHere + fmt::format("--dry-run --vary seed=1..{} ", cores + 7) + flags + kSoup)
        .json()
        .at("at_once")
        .get<Index>();
  };
  EXPECT_THAT(at_once(kOnCpu), AllOf(::testing::Le(cores), ::testing::Ge(std::min<Index>(cores, 2))));
  EXPECT_EQ(at_once(kOnCpu + fmt::format("--threads {} ", cores)), 1);
  EXPECT_EQ(at_once("--at-once 7" + kOnCpu), 7);
  run(kHere + "--at-once 1 --vary seed=1,2" + kOnCpu + kSoup).json();
  EXPECT_THAT(column("job/results.csv", "device.processors"), ::testing::Each(std::to_string(cores)));
  EXPECT_THAT(shell("cat job/cases/*/run.log").out, Not(HasSubstr("more threads than cores")));
}

TEST_F(LocalSweep, UnderSlurmAtOnceLimitsTheArray) {
  EXPECT_THAT(script_for(kSweep + "--tasks 4 --at-once 2 --vary seed=1..4 -- " + kSoup), HasSubstr("--array=0-3%2\n"));
}

TEST_F(LocalSweep, StopsAtCheckpointsAndGoesOnToTheSameRows) {
  const std::string problem = "--size 256x256 --soup 0.5 --steps 1000000 ";
  const std::string sweep = kHere + "--at-once 2 --vary seed=1..3" + kOnCpu + problem + "--checkpoint-every 0.01";
  Process first = start(sweep, {.prelude = prelude});
  ASSERT_TRUE(eventually([&] { return !shell("ls job/cases/*/checkpoint.h5").out.empty(); }));
  first.signal_rank(0, SIGINT);
  const Outcome stopped = first.finish();
  EXPECT_EQ(stopped.exit_code, 75) << stopped;
  EXPECT_THAT(stopped.err, HasSubstr("the same command goes on"));
  EXPECT_EQ(processes_left(), 0);
  EXPECT_EQ(occurrences(attempts(), "starts at"), 2);
  const nlohmann::json status = run("status --json job").json()[0];
  EXPECT_EQ(status.at("state"), "stopped");
  EXPECT_GT(status.at("progress"), 0);

  run(sweep).json();
  EXPECT_THAT(column("job/results.csv", "start_generation"), ::testing::Contains(Not("0")));
  std::vector<std::string> wanted;
  for (const int seed : {1, 2, 3}) wanted.push_back(local_checksum(fmt::format("{}--seed {}", problem, seed)).dump());
  EXPECT_EQ(column("job/results.csv", "checksum"), wanted);
}

TEST_F(LocalSweep, KeepsOthersOutOfItsFolderAndTakesItsCasesWithItIfKilled) {
  const std::string cases = "--at-once 2 --vary seed=1,2" + kOnCpu + kEndless;
  Process first = start(kHere + cases, {.prelude = prelude});
  ASSERT_TRUE(has_checkpoints(2));
  const std::string before = read("job/job.json") + attempts();
  refused(kHere + cases, "another halocell");
  refused(kSweep + cases, "another halocell");
  EXPECT_EQ(read("job/job.json") + attempts(), before);
  EXPECT_EQ(run("status --json job").json()[0].at("state"), "running");
  EXPECT_EQ(processes_left(), 2);
  first.signal_rank(0, SIGKILL);
  first.finish();
  EXPECT_TRUE(eventually([&] { return processes_left() == 0; }));
  EXPECT_EQ(run("status --json job").json()[0].at("state"), "stopped");

  run(kSweep + cases).json();
  stand_in("squeue", "echo '1_0|name|0|PENDING|N/A|None'");
  refused(kHere + cases, "in the queue");
}

TEST_F(LocalSweep, GoesPastACaseThatFailsAndNamesIt) {
  write("hot.hpp",
        "FIELD(int, n);\nPARAMETER(int, heat, 0, 0, 9, \"Of the test.\");\nUPDATE { if (heat == 2) fail(\"too hot\"); "
        "}\n");
  const std::string sweep = kHere + "--at-once 1 --vary param.heat=1..3" + kOnCpu + "--rule hot.hpp " + kSoup;
  const Outcome outcome = run(sweep);
  EXPECT_EQ(outcome.exit_code, 2) << outcome;
  EXPECT_THAT(outcome.err, ::testing::ContainsRegex("1 case failed:\n  param=heat=2: .*too hot"));
  EXPECT_EQ(nlohmann::json::parse(outcome.out).at("failed").at(0).at("case"), "param=heat=2");
  EXPECT_THAT(column("job/results.csv", "param.heat"), ::testing::ElementsAre("1", "3"));
  EXPECT_THAT(run("status job").out, HasSubstr("gave up (param=heat=2: "));
  EXPECT_EQ(run(sweep).exit_code, 2);
  EXPECT_EQ(occurrences(attempts(), "starts at"), 4);
}

TEST_F(LocalSweep, ACaseThatIsKilledIsNoBadInput) {
  Process sweep = start(kHere + "--vary seed=1" + kOnCpu + kEndless, {.prelude = prelude});
  ASSERT_TRUE(has_checkpoints(1));
  shell("kill -KILL $(awk '/ starts / { print $3 }' job/cases/*/attempts.log)");
  const Outcome outcome = sweep.finish();
  EXPECT_EQ(outcome.exit_code, 1);
  EXPECT_THAT(outcome.err, HasSubstr("seed=1: it was ended by signal 9"));
}

TEST_F(LocalSweep, WhatIsWrongIsRefusedBeforeAnyCaseRuns) {
  write("typo.hpp", "FIELD(int, s, 0, 3);\nUPDATE { cell.s = at(1, 0).t; }\n");
  const std::string seeds = kHere + "--vary seed=1,2" + kOnCpu;
  refused(seeds + "--rule typo.hpp " + kSoup, "typo.hpp:2");
  refused(seeds + "--size 90000000x90000000 --soup 0.5 --steps 1", "use a smaller --size");
  refused(seeds + "--split 3x3 " + kSoup, "3x3");
  refused(seeds + "--output end.bmp " + kSoup, "end.bmp");
  refused(kHere + "--vary rule=Life,B9" + kOnCpu + kSoup, "the case rule=B9");
  refused(kHere + "--vary backend=cpu,reference -- " + kSoup, "the same --backend");
  refused(kHere + "--at-once 0 --vary seed=1 -- " + kSoup, "--at-once");
  EXPECT_FALSE(has("job"));
}

}  // namespace
}  // namespace halocell::test
