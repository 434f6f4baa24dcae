// Submitting a run: what is refused, copied, asked of Slurm and kept.
#include <regex>

#include "compiler/ir/rule.hpp"
#include "device/jit/gpu_module.hpp"
#include "kernels/kernels.hpp"
#include "rules/catalogue.hpp"
#include "tests/jobs/slurm_stand_ins.hpp"
#include "tests/support/drift_table.hpp"

namespace halocell::test {
namespace {

namespace fs = std::filesystem;
using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;

const std::string kPastAnyDisk =
    "--set memory_bytes=1e18 --set checkpoint_bytes_per_second=1e15 --set storage_bytes_per_second=1e15 --set "
    "setup_cells_per_second=1e15 --memory none -- --size 30000000x30000000 --soup 0.5 --steps 1";

TEST_F(Submit, ADryRunPrintsTheScriptWithItsForecastAndWritesNothing) {
  write("calls", "");
  const std::vector<std::string> before = files();
  const Outcome dry =
      run("submit --machine h100-infiniband --nodes 4 --gpus-per-node 8 --job-dir a/b --dry-run -- "
          "--size 20000x20000 --soup 0.5 --steps 1000000000000 --output a/b/end.png --output end.h5");
  EXPECT_THAT(dry.out, AllOf(::testing::StartsWith("#!/bin/bash\n"), HasSubstr("# Forecast: "),
                             HasSubstr("--time=1-00:00:00\n"), HasSubstr("--gpus-per-node=8\n"),
                             HasSubstr("--ntasks-per-node=8\n"), HasSubstr("--backend cuda\n")))
      << dry;
  EXPECT_EQ(files(), before);
  EXPECT_EQ(calls("sbatch"), 0);
}

TEST_F(Submit, ProbesHereIfItCanAndElseQueuesAProbeFirst) {
  ASSERT_EQ(run(kSubmit + "--probe -- " + kSoup).exit_code, 0);
  EXPECT_THAT(read_json("cpu.json").at("probes"), Not(::testing::IsEmpty()));
  EXPECT_EQ(calls("job.sbatch"), 1);
  EXPECT_EQ(calls("probe.sbatch"), 0);
  const auto scripts = run("submit --machine h100-infiniband --nodes 4 --job-dir gpu --probe --dry-run --json -- "
                           "--size 9000x9000 --soup 0.5 --steps 10")
                           .json()
                           .at("scripts");
  ASSERT_EQ(scripts.size(), 2);
  EXPECT_THAT(scripts[0].at("text").get<std::string>(), AllOf(HasSubstr("--nodes=1\n"), HasSubstr("--probe")));
}

TEST_F(Submit, ADryRunGivesItsCostFarFromTheClustersDisks) {
  const Outcome outcome = run(kSubmit + "--dry-run " + kPastAnyDisk);
  EXPECT_THAT(outcome.err, AllOf(HasSubstr("no room for three checkpoints"), HasSubstr("it would cost")));
  EXPECT_EQ(outcome.json().at("forecasts")[0].at("parts").at("compile_seconds"), 0);
}

TEST_F(Submit, ARuleThatDoesNotCompileIsNeverQueued) {
  write("typo.hpp", "FIELD(int, s, 0, 3);\nUPDATE { cell.s = at(1, 0).t; }\n");
  const std::string flags = "-- --rule typo.hpp --size 64x64 --soup 0.5 --steps 1";
  refused(kSubmit + flags, "typo.hpp:2");
  refused(kSubmit + "--dry-run " + flags, "does not compile");
  refused("rules typo.hpp --machine cpu.json", "does not compile");
  EXPECT_EQ(calls("sbatch"), 0);
}

TEST_F(Submit, PathsMeanWhatTheUserMeantAndLaterEditsDoNoHarm) {
  const std::string input = kAwkwardName + ".rle";
  write(input, "x = 3, y = 3\nbo$2bo$3o!\n");
  write("run.conf", "size = 40x30\nsteps = 20\nsoup = 0.5\nstats = stats.csv\n");
  const std::string flags = "--config run.conf --input " + jobs::shell_word(input);
  const nlohmann::json checksum = local_checksum(flags);
  const nlohmann::json queued =
      run("submit --machine cpu.json --json --job-dir " + jobs::shell_word(kAwkwardName) + " -- " + flags +
          " --record mine.json --output " + jobs::shell_word(kAwkwardName + ".png"))
          .json();
  EXPECT_EQ(queued["job_ids"], nlohmann::json({"1"}));
  for (const std::string name : {input.c_str(), "run.conf", "cpu.json", "stats.csv"}) fs::remove(path(name));
  prelude += "; export HALOCELL_CXX=no-compiler-here";

  const Outcome job = start_job(kAwkwardName + "/job.sbatch");
  ASSERT_EQ(job.exit_code, 0) << job;
  const nlohmann::json record = read_json(kAwkwardName + "/record.json");
  EXPECT_EQ(record["checksum"], checksum);
  EXPECT_TRUE(record.contains("forecast"));
  EXPECT_EQ(read_json("mine.json"), record);
  EXPECT_TRUE(has("stats.csv") && has(kAwkwardName + ".png"));
  EXPECT_EQ(occurrences(shell("find . -name run.conf -o -name cpu.json").out, "/inputs/"), 2);
}

TEST_F(Submit, AJobKeepsTheRuleFileThatItsRunWouldFind) {
  fs::create_directory(path("rules"));
  write("rules/Drift.rule", drift_table(1));
  write("dot.rle", "x = 1, y = 1, rule = Drift:T9,5\nB!\n");
  const std::string flags = "--input dot.rle --rule-dir rules --steps 3";
  const nlohmann::json checksum = local_checksum(flags);
  run(kSubmit + "-- " + flags).json();
  EXPECT_THAT(script_for("submit --machine cpu.json --job-dir other --json --dry-run -- --rule Drift:P12,7 " + flags),
              HasSubstr("/Drift.rule:P12,7"));
  write("rules/Drift.rule", drift_table(-1));
  refused(kSubmit + "-- " + flags, "already holds another job");
  fs::remove_all(path("rules"));

  const Outcome job = start_job();
  ASSERT_EQ(job.exit_code, 0) << job;
  EXPECT_EQ(read_json("job/record.json")["checksum"], checksum);
}

TEST_F(Submit, WhatIsWrongIsRefusedBeforeAnythingIsWritten) {
  refused(kSubmit + "-- --size 900000x900000 --soup 0.5 --steps 1", "does not fit on 1 node");
  refused(kSubmit + "--memory 10M -- " + kSoup, "--memory gives it 10M");
  refused(kSubmit + kPastAnyDisk, "no room for three checkpoints");
  refused(kSubmit + "--time 2d -- " + kSoup, "may last at most 24 h");
  refused(kSubmit + "--time 30 -- " + kSoup, "needs a unit");
  refused(kSubmit + "--directive=--time=5 -- " + kSoup, "writes the directive --time itself");
  refused(kSubmit + "--account 'a\nb' -- " + kSoup, "newline");
  refused(kSubmit, "they follow --");
  refused("submit --size 64x64", "'--size' (a run's own flags follow --");
  refused(kSubmit + "-- --rule B9 " + kSoup, "B9");
  refused(kSubmit + "-- --input absent.rle --steps 1", "absent.rle");
  refused(kSubmit + "-- --output absent/x.png " + kSoup, "absent/x.png");
  refused(kSubmit + "-- --output job/checkpoint.h5 " + kSoup, "needs the name checkpoint.h5");
  refused(kSubmit + "-- --split 3x3 " + kSoup, "3x3");
  refused(kSubmit + "-- --backend cuda " + kSoup, "the profile is of the cpu back end");
  refused("submit --machine cpu.json --job-dir cpu.json/job -- " + kSoup, "as the job folder");
  refused("submit --calibrate --job-dir job -- --runs 3", "--runs");
  refused(kScaling + "--nodes 1..16 -- " + kSoup, "the partition allows 8");
  refused(kSweep + "--vary machine=a,b -- " + kSoup, "--machine goes before the --");
  refused(kSweep + "--vary colour=1,2 -- " + kSoup, "'colour' is not an option");
  refused(kSweep + "--vary rule=Life,B9 -- " + kSoup, "the case rule=B9");
  refused(kSweep + "--vary seed=1,2 -- --output /tmp/x.png " + kSoup, "a bare name");
  EXPECT_FALSE(has("job"));
  EXPECT_EQ(calls("sbatch"), 0);
}

TEST_F(Submit, AMissingSbatchIsNamed) {
  fs::remove(path("bin/sbatch"));
  prelude += "; PATH=$PWD/bin";
  refused(kSubmit + "-- " + kSoup, "there is no sbatch on the PATH");
  EXPECT_FALSE(has("job"));
}

TEST_F(Submit, SbatchsRefusalIsPassedOnAndLeavesTheFolderFree) {
  stand_in("sbatch", "echo 'sbatch: error: Invalid account' >&2; exit 1");
  refused(kSubmit + "--account wrong -- " + kSoup, "Invalid account");
  stand_in("sbatch", "echo 'Welcome!'; echo 'Submitted batch job 42'");
  EXPECT_EQ(run(kSubmit + "-- --seed 2 " + kSoup).json()["job_ids"][0], "42");
  EXPECT_THAT(read("job/earlier/1/job.sbatch"), HasSubstr("--account=wrong"));
}

TEST_F(Submit, ASecondSubmissionLosesNothing) {
  run(kSubmit + "-- --output job/end.rle " + kSoup).json();
  ASSERT_EQ(start_job().exit_code, 0);
  const std::string record = read("job/record.json");
  const std::string script = read("job/job.sbatch") + "# An edit.\n";
  write("job/job.sbatch", script);
  refused(kSubmit + "-- " + kSoup, "has finished its 10 steps");
  refused(kSubmit + "-- --seed 1 " + kSoup, "already holds another job");
  refused(kSweep + "--vary seed=1 -- " + kSoup, "already holds another job");

  const std::string longer = "--size 64x64 --soup 0.5 --steps 25";
  refused(kSubmit + "-- --checkpoint other.h5 " + longer, "would start again");
  stand_in("squeue", "exit 1");
  refused(kSubmit + "-- " + longer, "squeue does not tell");
  stand_in("squeue", "");
  run(kSubmit + "-- --output job/end.rle " + longer).json();
  EXPECT_TRUE(has("job/earlier/1/end.rle"));
  EXPECT_EQ(read("job/earlier/1/record.json"), record);
  EXPECT_EQ(read("job/earlier/1/job.sbatch"), script);
  ASSERT_EQ(start_job().exit_code, 0);
  EXPECT_EQ(read_json("job/record.json")["start_generation"], 10);
  EXPECT_EQ(read_json("job/record.json")["checksum"], local_checksum(longer));

  fs::remove(path("job/job.json"));
  refused(kSubmit + "-- " + longer, "no job of this folder wrote it");
}

TEST_F(Submit, ARunThatBeganElsewhereGoesOnFromItsCheckpoint) {
  local_checksum("--checkpoint mine.h5 " + kSoup);
  const std::string submit = kSubmit + "-- --checkpoint mine.h5 --size 64x64 --soup 0.5 ";
  refused(submit + "--steps 20 --seed 1", "a checkpoint of another problem");
  refused(submit + "--steps 5", "past --steps 5");
  run(submit + "--steps 20").json();
  EXPECT_EQ(run("status --json job").json()[0]["progress"], 0.5);
  ASSERT_EQ(start_job().exit_code, 0);
  EXPECT_EQ(read_json("job/record.json")["start_generation"], 10);
}

TEST_F(Submit, SlurmsVariablesAreDefaultsAndDoNotReachTheJob) {
  prelude += " SBATCH_PARTITION=debug SBATCH_ACCOUNT=usual SLURM_MEM_PER_CPU=100";
  stand_in("sbatch", R"(echo "sees [$SBATCH_ACCOUNT$SLURM_MEM_PER_CPU]" >>"$calls"; echo 5)");
  EXPECT_THAT(script_for(kSubmit + "--account mine -- " + kSoup),
              AllOf(HasSubstr("--partition=debug\n"), HasSubstr("--account=mine\n")));
  EXPECT_EQ(calls("sees []"), 1);
}

TEST_F(Submit, AJobsOutputsSpareWhatTheSubmissionRead) {
  refused(kSubmit + "-- --record cpu.json " + kSoup, "would replace cpu.json");
  refused(kSubmit + "-- --stats cpu.json " + kSoup, "would replace cpu.json");
}

TEST_F(Submit, OnlyAFolderOnLustreIsStriped) {
  run("submit --machine cpu.json --nodes 4 --job-dir plain --json -- " + kSoup).json();
  EXPECT_EQ(calls("setstripe"), 0);
  stand_in("lfs", "");
  run("submit --machine cpu.json --nodes 4 --job-dir lustre --json -- " + kSoup).json();
  EXPECT_EQ(calls("lfs setstripe --stripe-count 4 " + fs::canonical(path("lustre")).string()), 1);
}

TEST_F(Submit, TheFolderOfACheckpointElsewhereIsStripedUnlessItHoldsOtherFiles) {
  stand_in("lfs", "");
  fs::create_directory(path("scratch"));
  const std::string submit = "submit --machine cpu.json --nodes 4 --json --job-dir ";
  run(submit + "one -- --checkpoint scratch/run.h5 " + kSoup).json();
  EXPECT_EQ(calls("lfs setstripe --stripe-count 4 " + fs::canonical(path("scratch")).string()), 1);
  EXPECT_THAT(run(submit + "two -- --checkpoint run.h5 " + kSoup).err, HasSubstr("holds other files too"));
}

TEST_F(Submit, FromALaunchersShellPassesOnNoneOfItsRanks) {
  stand_in("sbatch", "env | grep -E '^(PMI|SLURM_STEP)' >>\"$calls\"; echo 1");
  prelude += "; export PMIX_RANK=0 PMI_FD=9 SLURM_STEP_NUM_TASKS=2 PMIX_MCA_psec=native";
  run(kSubmit + "-- " + kSoup).json();
  EXPECT_EQ(calls("PMIX_RANK") + calls("PMI_FD") + calls("SLURM_STEP"), 0);
  EXPECT_EQ(calls("PMIX_MCA_psec"), 1);
}

TEST_F(Submit, FlagsWinOverTheSiteFileAndAddToItsLists) {
  prelude += "; export HALOCELL_SITE=" + jobs::shell_word(source_path("jobs/examples/site.conf").string());
  EXPECT_THAT(
      script_for(kSubmit + "--dry-run --account mine --module extra --directive --exclusive --mpi pmi2 -- " + kSoup),
      AllOf(HasSubstr("--account=mine\n"), Not(HasSubstr("my-project")), HasSubstr("#SBATCH --partition=gpu\n"),
            HasSubstr("--mail-type=FAIL\n#SBATCH --exclusive\n"), HasSubstr("hdf5-parallel || exit\nmodule load extra"),
            HasSubstr("srun --mpi=pmi2 ")));
  write("site.conf", "format-version = 2\n");
  refused(kSubmit + "--site site.conf -- " + kSoup, "from a newer halocell");
  write("site.conf", "account = a\nmax-time = soon\n");
  refused(kSubmit + "--site site.conf -- " + kSoup, "site.conf:2");
}

TEST_F(Submit, AGpusKernelsAreCompiledWithoutOne) {
  Compiler none;
  try {
    none.identity = cuda_compiler().identity;
  } catch (const InputError& error) {
    GTEST_SKIP() << error.what();
  }
  const std::string script = script_for("submit --machine h100-infiniband --job-dir job --json -- " + kSoup);
  std::smatch match;
  ASSERT_TRUE(std::regex_search(script, match, std::regex(R"(--kernel-shape ([\d,]+))")));
  const KernelConfig config = parse_config(match.str(1));
  const Plan plan({rules::parse_rule("Life"), {64, 64, 1}}, {.config = config},
                  {.kind = DeviceKind::kCuda, .target = "sm_90"});
  const KernelCache cache(path("job/kernels"));
  none.compile = [](const Program& /*program*/) { return ""; };
  cache.binary(kernels::task_programs(plan.device()).front(), none);
  for (const Program& program : plan.kernel().programs(plan, plan.device())) cache.binary(program, none);
  EXPECT_EQ(cache.misses(), 0);
}

}  // namespace
}  // namespace halocell::test
