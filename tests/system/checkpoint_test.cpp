// Checkpoints across ranks and back ends, and the signals and time limits that stop a run.
#include <nlohmann/json.hpp>

#include <csignal>

#include "base/text.hpp"
#include "io/checkpoint/checkpoint_file.hpp"
#include "tests/support/naive_grid.hpp"
#include "tests/system/program.hpp"

namespace halocell::test {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::json;
using ::testing::ElementsAre;

const std::string kProblem = "run --size 301x203 --soup 0.5 --seed 3 --json ";
const std::string kResume = "--checkpoint run.h5 --resume ";
const std::string kOnCpu = "--backend cpu --threads 1 ";
const std::string kEndless = kProblem + kResume + "--steps 1000000000000 ";

class Checkpoints : public ProgramTest {
 protected:
  /// Gives the record.
  Json expect_stop(const Outcome& outcome, const std::string& cause) const {
    if (outcome.exit_code != 75) throw Failure("exit code {}: {}", outcome.exit_code, outcome.err);
    Json record = Json::parse(outcome.out);
    EXPECT_EQ(record["stopped_by"], cause);
    EXPECT_EQ(occurrences(outcome.err, "stopped at generation"), 1);
    EXPECT_EQ(record["generation"], io::peek_checkpoint(path("run.h5")).value().generation);
    return record;
  }

  /// It is under way once it has written a checkpoint of its own.
  void wait_for_checkpoint_after(Index generation) const {
    const auto later = [&] { return io::peek_checkpoint(path("run.h5")).value_or(io::CheckpointHeader{}).generation; };
    ASSERT_TRUE(eventually([&] { return later() > generation; }));
  }

  void expect_to_go_on_as_if_unbroken(Index generation, const Launch& launch = {}) const {
    const std::string run = fmt::format("{}{}--steps {} ", kProblem, kOnCpu, generation + 25);
    const Json resumed = halocell(run + kResume, launch).json();
    EXPECT_EQ(resumed["start_generation"], generation);
    EXPECT_EQ(resumed["checksum"], halocell(run).json()["checksum"]);
  }
};

class GpuCheckpoints : public Checkpoints {
 protected:
  void SetUp() override { SKIP_WITHOUT_GPU(); }
};

using LongCheckpoints = Checkpoints;

TEST_F(Checkpoints, RanksWriteToPathsThatMpiIoWouldMisread) {
  for (const std::string& folder : {std::string("at-11:15"), std::string(240, 'x')}) {
    fs::create_directory(path(folder));
    for (const char* choice : {"io=^ompio", "sharedfp=lockedfile"}) {
      const std::string flags = fmt::format("{}{}--steps 3 --output {}/end.h5", kProblem, kOnCpu, folder);
      EXPECT_EQ(halocell(flags, {.ranks = 2, .prelude = fmt::format("export OMPI_MCA_{}", choice)}).exit_code, 0);
      EXPECT_EQ(io::peek_checkpoint(path(folder) / "end.h5").value().generation, 3);
      fs::remove(path(folder) / "end.h5");
    }
  }
}

TEST_F(Checkpoints, ARunResumesOnAnyRanksSlicesAndBackEnd) {
  const std::vector<std::pair<int, std::string>> attempts{{0, "--backend reference"},
                                                          {3, "--backend cpu --split 3x1"},
                                                          {2, "--backend cpu --slices 3 --split 2x3 --halo-depth 2"},
                                                          {4, "--backend reference --split 2x2"},
                                                          {0, "--backend cpu --slices 5"}};
  Index steps = 0;
  for (const auto& [ranks, layout] : attempts) {
    const Json record = halocell(fmt::format("{}{}--steps {} --threads 1 --stats pieces.csv --stats-every 5 {}",
                                             kProblem, kResume, steps += 13, layout),
                                 {.ranks = ranks})
                            .json();
    EXPECT_EQ(record["start_generation"], steps - 13);
    EXPECT_EQ(record["earlier_attempts"].size(), steps / 13 - 1);
  }
  halocell(fmt::format("{}--steps {} --stats whole.csv --stats-every 5", kProblem + kOnCpu, steps)).json();
  EXPECT_EQ(read("pieces.csv"), read("whole.csv"));
  expect_to_go_on_as_if_unbroken(steps);
  EXPECT_THAT(files(), ElementsAre("pieces.csv", "run.h5", "run.h5.previous", "whole.csv"));
}

TEST_F(Checkpoints, RanksWriteAndReadAnH5UnderAnAwkwardName) {
  const std::string folder = "it's 100% a:b $x " + std::string(200, 'n');
  fs::create_directory(path(folder));
  const std::string name = fmt::format("\"$(echo it*)/{}.h5\"", std::string(100, 'm'));
  const Json written = halocell(kProblem + kOnCpu + "--steps 9 --split 3x1 --output " + name, {.ranks = 3}).json();
  const Json read = halocell("run --json --steps 0 " + kOnCpu + "--input " + name, {.ranks = 2}).json();
  EXPECT_EQ(read["checksum"], written["checksum"]);
  EXPECT_EQ(read["generation"], 9);
}

TEST_F(Checkpoints, EachSignalToAnyOneRankStopsAllWithACheckpoint) {
  Index generation = 0;
  for (const auto& [signal, name, ranks, rank] :
       {std::tuple{SIGINT, "SIGINT", 0, 0}, {SIGTERM, "SIGTERM", 3, 2}, {SIGUSR1, "SIGUSR1", 2, 0}}) {
    Process job = start(kEndless + kOnCpu + "--checkpoint-every 0.05 --output never.npy", {.ranks = ranks});
    wait_for_checkpoint_after(generation);
    job.signal_rank(rank, signal);
    const Json record = expect_stop(job.finish(), name);
    EXPECT_EQ(record["start_generation"], generation);
    generation = record["generation"];
  }
  EXPECT_THAT(files(), ElementsAre("run.h5", "run.h5.previous"));
  expect_to_go_on_as_if_unbroken(generation);
}

// The first is large enough for its memory to be found in the background too. The limit leaves no room for a copy.
TEST_F(Checkpoints, ThoseAlongTheWayHoldTheCellsOfTheirGeneration) {
  const std::vector<std::tuple<std::string, std::string, Launch>> cases{
      {"--size 12001x12003 ", "--split 2x1 ", {.ranks = 2}},
      {"--size 301x203 --rule /2/3 ", "--split 2x2 ", {.ranks = 4}},
      {"--size 45x33x20 --rule lbm-d3q19 ", "--split 3x1x1 ", {.ranks = 3}},
      {"--soup-box 60x50 ", "", {.ranks = 2}},
      {"--size 12001x12003 ", "", {.prelude = "ulimit -d 150000"}}};
  for (const auto& [problem, layout, launch] : cases) {
    const std::string run = fmt::format("run --soup 0.5 --json {}{}", problem, kOnCpu);
    Process job = start(fmt::format("{}{}{}--steps 100000 --checkpoint-every 0.01", run, layout, kResume), launch);
    wait_for_checkpoint_after(0);
    job.signal_rank(0, SIGKILL);
    EXPECT_THAT(job.finish().err, ::testing::Not(::testing::HasSubstr("cannot write"))) << problem;
    const Index generation = io::peek_checkpoint(path("run.h5")).value().generation;
    const std::string further = fmt::format("{}--steps {} ", run, generation + 5);
    const Json resumed = halocell(further + kResume).json();
    EXPECT_EQ(resumed["start_generation"], generation) << problem;
    EXPECT_EQ(resumed["checksum"], halocell(further).json()["checksum"]) << problem;
    shell("rm run.h5*");
  }
}

TEST_F(Checkpoints, ASignalDuringAWriteStopsTheRunToo) {
  Process job = start(
      "run --size 12000x12000 --soup 0.5 --steps 1000000000 --json --checkpoint-every 0.000001 " + kResume + kOnCpu,
      {.ranks = 2});
  ASSERT_TRUE(job.wait_until_it_says("halocell: backend"));
  ASSERT_TRUE(eventually([&] { return files().front().ends_with(".partial"); }));
  job.signal_rank(1, SIGTERM);
  expect_stop(job.finish(), "SIGTERM");
}

// As Ctrl-C and Slurm do, this signals the compiler as well as the program.
TEST_F(Checkpoints, ASignalDuringStartUpLeavesTheFirstGeneration) {
  write("compiler", "#!/bin/bash\nkill -TERM $PPID $$\nexec c++ \"$@\"\n");
  fs::permissions(path("compiler"), fs::perms::owner_all);
  const Launch cold{.prelude = "export HALOCELL_CACHE=$PWD/cache HALOCELL_CXX=$PWD/compiler"};
  EXPECT_EQ(expect_stop(halocell(kEndless + kOnCpu, cold), "SIGTERM")["generation"], 0);
  expect_to_go_on_as_if_unbroken(0);
}

TEST_F(Checkpoints, ATimeLimitStopsTheRunWhereverItComesFrom) {
  expect_stop(halocell(kEndless + kOnCpu + "--end-time 1000"), "time limit");
  expect_stop(halocell(kEndless + kOnCpu, {.prelude = "export SLURM_JOB_END_TIME=$(($(date +%s) + 1))"}), "time limit");
  const Json last = expect_stop(halocell(kEndless + kOnCpu + "--wall-time 1.5s", {.ranks = 2}), "time limit");
  expect_to_go_on_as_if_unbroken(last["generation"]);
}

TEST_F(Checkpoints, SlurmsEndYieldsToTheFlagAndMeansNothingWithoutACheckpoint) {
  const Launch past{.prelude = "export SLURM_JOB_END_TIME=1000"};
  EXPECT_EQ(halocell(kProblem + kOnCpu + "--steps 9", past).json()["generation"], 9);
  EXPECT_EQ(halocell(kProblem + kOnCpu + kResume + "--steps 9 --end-time 9e10", past).json()["generation"], 9);
}

TEST_F(Checkpoints, FlagsThatMakeNoSenseAreRefused) {
  for (const char* flag : {"--resume", "--checkpoint-every 5", "--wall-time 1h", "--end-time 5"}) {
    expect_refusal(kProblem + "--steps 1 " + flag, "needs --checkpoint");
  }
  expect_refusal(kEndless + "--checkpoint-every 0", "longer than 0");
  expect_refusal(kEndless + "--wall-time soon", "--wall-time must be a time");
  expect_refusal(kEndless + "--end-time 1800000000000", "--end-time must be");
}

TEST_F(Checkpoints, AWindowIsReadFromACheckpointLargerThanTheMemoryAllowed) {
  const std::string window = "--steps 0 --json --window 39001,20000,77,50 ";
  const Json whole =
      halocell("run --size 40000x40000 --soup 0.5 --output big.h5 --output a.npy " + kOnCpu + window).json();
  const Json part = halocell("run --input big.h5 --output b.npy " + window, {.prelude = "ulimit -d 100000"}).json();
  EXPECT_EQ(read("a.npy"), read("b.npy"));
  EXPECT_EQ(part["checksum"], whole["checksum"]);
}

TEST_F(Checkpoints, PredictEstimatesThem) {
  const std::string predict = "predict --machine h100-infiniband --size 200000x200000 --steps 100000 --json ";
  const Json plain = halocell(predict).json()[0];
  const Json once = halocell(predict + kResume + "--wall-time 1h").json()[0];
  const Json often = halocell(predict + kResume + "--checkpoint-every 5").json()[0];
  EXPECT_GT(once["total_seconds"], plain["total_seconds"]);
  EXPECT_GT(often["total_seconds"], once["total_seconds"]);
  EXPECT_EQ(often["step_seconds"], plain["step_seconds"]);
}

TEST_F(GpuCheckpoints, OneThatIsSignalledOnTheGpuResumesOnCpusAndBack) {
  Index generation = 0;
  for (const std::string layout : {"", "--slices 2 --split 2x1"}) {
    Process job = start(fmt::format("{}--backend cuda --checkpoint-every 0.05 {}", kEndless, layout));
    wait_for_checkpoint_after(generation);
    job.signal_rank(0, SIGUSR1);
    const Json record = expect_stop(job.finish(), "SIGUSR1");
    EXPECT_EQ(record["backend"], "cuda");
    EXPECT_EQ(record["start_generation"], generation);
    generation = record["generation"];
    expect_to_go_on_as_if_unbroken(generation, {.ranks = 3});
    generation += 25;
  }
}

TEST_F(LongCheckpoints, OneOfOverTwoGibibytesIsWrittenByFourRanksAndResumedByThree) {
  const std::string run = "run --size 140003x130001 --soup 0.5 --json --stall-timeout 60 " + kOnCpu;
  const auto on = [](int ranks) { return Launch{.ranks = ranks, .patience_seconds = 1000}; };
  halocell(run + kResume + "--steps 3 --split 2x2", on(4)).json();
  EXPECT_GT(fs::file_size(path("run.h5")), std::uintmax_t{1} << 31);
  const Json resumed = halocell(run + kResume + "--steps 7", on(3)).json();
  EXPECT_EQ(resumed["start_generation"], 3);
  EXPECT_EQ(resumed["checksum"], halocell(run + "--steps 7", on(2)).json()["checksum"]);
}

}  // namespace
}  // namespace halocell::test
