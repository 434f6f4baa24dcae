// What a job's script does when it runs, and when its attempt stops.
#include <regex>

#include "base/text.hpp"
#include "tests/jobs/slurm_stand_ins.hpp"

namespace halocell::test {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

TEST_F(Submit, TheNextAttemptDoesWithoutASickNodeIfSlurmLetsIt) {
  run(kSubmit + "-- " + kSoup).json();
  stand_in("srun", "echo n7 >>\"$HALOCELL_SICK_NODES\"; exit 1");
  stand_in("squeue", "[[ $* == *%x* ]] && echo 'n[1-2]' || echo RUNNING None");
  EXPECT_EQ(start_job().exit_code, 75);
  EXPECT_EQ(calls("sbatch --exclude=n7,n[1-2] job.sbatch") + calls("sbatch --exclude=n[1-2],n7 job.sbatch"), 1);
  EXPECT_EQ(calls("scontrol requeue"), 0);
  stand_in("sbatch", "exit 1");
  start_job();
  EXPECT_EQ(calls("scontrol requeue"), 1);
}

TEST_F(Submit, AttemptsThatCannotTellTheirGenerationAreNotTakenToBeStuck) {
  run(kSubmit + "-- " + kSoup).json();
  stand_in("srun", "exit 137");
  write("job/job.sbatch", replaced(read("job/job.sbatch"), "\nhalocell=", "\nhalocell=false #"));
  for (int attempt = 0; attempt < 5; ++attempt) EXPECT_EQ(start_job().exit_code, 75);
}

TEST_F(Submit, ACheckHasFinishedOnlyIfItPassed) {
  run("submit --check --job-dir job --json -- --storage missing").json();
  EXPECT_EQ(start_job().exit_code, 1);
  EXPECT_THAT(run("status job").out, HasSubstr("stopped (checkpoint failed)"));
  run("submit --check --job-dir job --json").json();
  EXPECT_EQ(start_job().exit_code, 0);
  EXPECT_EQ(run("status --json job").json()[0]["state"], "finished");
  EXPECT_EQ(read_json("job/earlier/1/check.json")["checks"]["checkpoint"]["outcome"], "failed");
}

TEST_F(Submit, TheRunIsToldTheJobsEndAndLeavesNoRecordUntilItIsDone) {
  run(kSubmit + "-- --size 64x64 --soup 0.5 --steps 1000000000000").json();
  stand_in("squeue", "[[ $* == *%e* ]] && echo 1000 || echo RUNNING None");
  EXPECT_EQ(start_job().exit_code, 75);
  EXPECT_EQ(calls("--end-time 1000 "), 1);
  EXPECT_EQ(calls("scontrol requeue 7"), 1);
  EXPECT_TRUE(has("job/checkpoint.h5") && !has("job/record.json"));
}

TEST_F(Submit, AJobIsRequeuedAfterItsLimitButNotAfterItIsCancelled) {
  run(kSubmit + "-- " + kSoup).json();
  stand_in("srun", "kill -TERM $PPID; exit 75");
  stand_in("squeue", "echo COMPLETING None");
  EXPECT_EQ(start_job().exit_code, 75);
  EXPECT_EQ(calls("scontrol requeue"), 0);
  stand_in("squeue", "echo COMPLETING TimeLimit");
  start_job();
  EXPECT_EQ(calls("scontrol requeue"), 1);
  stand_in("scontrol", "exit 1");
  start_job();
  EXPECT_EQ(calls("sbatch job.sbatch"), 1);
}

TEST_F(Submit, AJobThatPreemptionCancelsIsRequeued) {
  run(kSubmit + "-- " + kSoup).json();
  stand_in("srun", "kill -TERM $PPID; exit 75");
  stand_in("squeue", "if [[ $* == *PreemptTime ]]; then echo 1790000000; else echo COMPLETING None; fi");
  EXPECT_EQ(start_job().exit_code, 75);
  EXPECT_EQ(calls("scontrol requeue"), 1);
}

TEST_F(Submit, AJobGivesUpWithoutProgressAndCanBeTriedAgain) {
  run(kSubmit + "-- " + kSoup).json();
  stand_in("srun", "exit 137");
  for (const int code : {75, 75, 75, 2}) EXPECT_EQ(start_job().exit_code, code);
  EXPECT_EQ(calls("scontrol requeue"), 3);
  EXPECT_THAT(run("status job").out, HasSubstr("gave up (3 attempts in a row made no progress)"));
  stand_in("srun", "exit 2");
  EXPECT_EQ(start_job().exit_code, 2);
  EXPECT_EQ(calls("srun"), 4);
  EXPECT_EQ(calls("scontrol requeue"), 3);
}

TEST_F(Submit, AChainIsTheDefaultWhereSlurmDoesNotRequeueAndLengthensItself) {
  stand_in("scontrol", "echo 'JobRequeue              = 0'");
  EXPECT_EQ(run(kSubmit + "-- " + kSoup).json()["job_ids"].size(), 2);
  EXPECT_THAT(read("job/job.sbatch"), HasSubstr("#SBATCH --no-requeue\n"));
  EXPECT_EQ(start_job().exit_code, 0);
  EXPECT_EQ(calls("sbatch job.sbatch"), 1);
  EXPECT_EQ(calls("scancel --name=name --state=PENDING"), 1);
}

TEST_F(Submit, AJobKeepsTheSitesWayOfStartingMpiIfThatSuits) {
  stand_in("srun", "echo \"plugin [$SLURM_MPI_TYPE] joins [$HALOCELL_MUST_JOIN]\"");
  run("submit --calibrate --job-dir job --json").json();
  const std::string script = read("job/job.sbatch");
  EXPECT_THAT(script, Not(HasSubstr("--mpi")));
  for (const auto& [library, site, plugin] :
       std::vector<std::array<std::string, 3>>{{"open-mpi", "pmix_v4", ""},
                                               {"open-mpi", "pspmix", ""},
                                               {"open-mpi", "(null)", "pmix"},
                                               {"open-mpi", "cray_shasta", "pmix"},
                                               {"other", "cray_shasta", ""},
                                               {"other", "none", "pmi2"}}) {
    stand_in("scontrol", "echo 'MpiDefault              = " + site + "'");
    write("job/job.sbatch", replaced(replaced(script, "mpi_library=other", "mpi_library=open-mpi"),
                                     "mpi_library=open-mpi", "mpi_library=" + library));
    EXPECT_THAT(start_job().out, HasSubstr("plugin [" + plugin + "] joins [1]")) << library << " on " << site;
  }
}

TEST_F(Submit, TheScriptsPassShellcheck) {
  if (shell("command -v shellcheck").exit_code != 0) GTEST_SKIP() << "there is no shellcheck";
  const std::vector<std::string> commands{kSweep + "--vary seed=1 -- " + kSoup, kScaling + "--nodes 2 -- " + kSoup,
                                          "submit --calibrate --job-dir job --json"};
  for (const std::string& command : commands) {
    const nlohmann::json scripts =
        run(std::regex_replace(command, std::regex("--json"), "--json --dry-run")).json()["scripts"];
    for (const nlohmann::json& script : scripts) {
      write("script", script["text"]);
      EXPECT_EQ(shell("shellcheck script").out, "") << command;
    }
  }
}

TEST_F(Submit, TheExampleScriptsAreRunsThatHalocellTakes) {
  stand_in("srun", R"(while [[ $1 != run ]]; do shift; done; shift; printf '%s ' "$@")");
  for (const char* name : {"one-gpu", "one-node", "many-nodes"}) {
    const Outcome flags =
        slurm("bash " + jobs::shell_word(source_path(fmt::format("jobs/examples/{}.sbatch", name)).string()));
    EXPECT_EQ(run("predict --machine h100-infiniband --nodes 1 --json " + flags.out).json().size(), 1) << name;
  }
}

}  // namespace
}  // namespace halocell::test
