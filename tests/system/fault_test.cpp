// Kills, full disks and rivals, none of which may lose a checkpoint or a row of statistics.
#include <nlohmann/json.hpp>

#include <csignal>
#include <random>
#include <thread>

#include "base/text.hpp"
#include "io/checkpoint/checkpoint_file.hpp"
#include "tests/system/held_clock.hpp"
#include "tests/system/program.hpp"

namespace halocell::test {
namespace {

using Json = nlohmann::json;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;

const std::string kFaultyRun = "run --size 2001x2000 --soup 0.5 --backend cpu --threads 1 --json ";
const std::string kResumable = kFaultyRun + "--checkpoint run.h5 --resume ";
const std::string kEndlessFaultyRun = kResumable + "--steps 1000000000000 ";
const std::string kStats = "--stats pieces.csv --stats-every 7 ";

class Faults : public ProgramTest {
 protected:
  Index generation() const { return io::peek_checkpoint(path("run.h5")).value_or(io::CheckpointHeader{}).generation; }

  int partial_files() const {
    return static_cast<int>(
        std::ranges::count_if(files(), [](const auto& name) { return name.ends_with(".partial"); }));
  }

  void expect_nothing_lost() const {
    const Index reached = generation();
    const std::string steps = fmt::format("--steps {} ", reached + 30);
    const Json resumed = halocell(kResumable + kStats + steps).json();
    EXPECT_EQ(resumed["start_generation"], reached);
    EXPECT_EQ(resumed["checksum"],
              halocell(kFaultyRun + steps + "--stats whole.csv --stats-every 7").json()["checksum"]);
    EXPECT_TRUE(read("pieces.csv") == read("whole.csv"));
    EXPECT_THAT(files(), ElementsAre("pieces.csv", "run.h5", "run.h5.previous", "whole.csv"));
  }
};

/// The disk is a tmpfs that only one shell and its children see, so that no failure can leave it mounted.
class FullDisk : public ProgramTest, public ::testing::WithParamInterface<int> {
 protected:
  void SetUp() override {
    if (shell("mkdir disk && unshare --mount mount -t tmpfs none disk").exit_code != 0) {
      GTEST_SKIP() << "this user may not mount a tmpfs";
    }
  }

  /// In `script`, run starts the program with a checkpoint of 0.5 MB on the disk, and prints its exit code.
  Outcome on_disk(const std::string& size, const std::string& script) const {
    write("script",
          fmt::format("mount -t tmpfs -o size={} none disk || exit\n"
                      "run() {{ {} \"$program\" {} --checkpoint disk/run.h5 --resume $1 >record; echo $?; }}\n{}",
                      size, GetParam() > 1 ? fmt::format("mpirun -n {}", GetParam()) : "", kFaultyRun, script));
    return shell("program=" + program() + " unshare --mount sh script");
  }
};

TEST_F(Faults, FiftyKillsAtSeededMomentsLoseNothing) {
  std::mt19937 random(5);
  int during_writes = 0;
  for (int kill = 0; kill < 50; ++kill) {
    const Index before = generation();
    const int ranks = kill % 5 == 4 ? 2 : 0;
    Process job = start(kEndlessFaultyRun + kStats + "--checkpoint-every 0.005", {.ranks = ranks});
    ASSERT_TRUE(job.wait_until_it_says("halocell: backend")) << kill << ": " << job.finish();
    // On a busy machine, every kill might otherwise come before a checkpoint is whole.
    if (kill % 7 == 0) {
      ASSERT_TRUE(eventually([&] { return generation() > before; }));
    }
    std::this_thread::sleep_for(std::chrono::microseconds(random() % 120'000));
    if (kill % 3 == 0) {
      ASSERT_TRUE(eventually([&] { return partial_files() > 0; }));
    }
    job.signal_rank(ranks > 0 ? kill % 2 : 0, SIGKILL);
    EXPECT_THAT(job.finish().err, Not(::testing::ContainsRegex("damaged|falling back|does not hold"))) << kill;
    ASSERT_GE(generation(), before) << kill;
    ASSERT_LE(partial_files(), 1) << kill;
    during_writes += partial_files();
  }
  EXPECT_GT(during_writes, 0);
  EXPECT_GT(generation(), 0);
  expect_nothing_lost();
}

TEST_F(Faults, AKilledRankEndsTheJobAndFewerRanksGoOn) {
  Process job = start(kEndlessFaultyRun + kStats + "--checkpoint-every 0.05", {.ranks = 3});
  ASSERT_TRUE(eventually([&] { return generation() > 0; }));
  job.signal_rank(2, SIGKILL);
  EXPECT_THAT(job.finish().exit_code, Not(::testing::AnyOf(0, 75)));
  expect_nothing_lost();
}

TEST_F(Faults, ASecondRunOnOnePathIsRefusedAndHarmsNothing) {
  Process first = start(kEndlessFaultyRun + kStats + "--checkpoint-every 0.05");
  ASSERT_TRUE(eventually([&] { return generation() > 0; }));
  expect_refusal(kEndlessFaultyRun + kStats, "run.h5 is in use by another run", {.ranks = 2});
  first.signal_rank(0, SIGTERM);
  EXPECT_EQ(first.finish().exit_code, 75);
  expect_nothing_lost();
}

TEST_F(Faults, ARankThatIsHeldUpInAWriteDoesNotTripTheStallDeadline) {
  Process job = start(
      "run --size 60000x60000 --soup 0.5 --backend cpu --threads 1 --steps 0 --checkpoint run.h5 "
      "--stall-timeout 2",
      {.ranks = 2, .prelude = hold_clock_until("clock")});
  ASSERT_TRUE(job.wait_until_it_says("halocell: backend"));
  ASSERT_TRUE(eventually([&] { return partial_files() > 0; }));
  job.signal_rank(1, SIGSTOP);
  write("clock", "");
  std::this_thread::sleep_for(std::chrono::seconds(3));
  std::filesystem::remove(path("clock"));
  job.signal_rank(1, SIGCONT);
  const Outcome outcome = job.finish();
  EXPECT_EQ(outcome.exit_code, 0) << outcome;
}

// With a limit on one rank alone, the room is reserved and only that rank's writes are lost.
TEST_F(Faults, WritesThatMpiIoLosesNeverReplaceTheLastCheckpoint) {
  const std::string run = "run --size 20000x20000 --soup 0.5 --backend cpu --threads 1 --checkpoint run.h5 --resume ";
  ASSERT_EQ(halocell(run + "--steps 1").exit_code, 0);
  const Outcome outcome = halocell(run + "--steps 2", {.ranks = 2, .prelude = "[ $rank = 0 ] || ulimit -f 40000"});
  EXPECT_EQ(outcome.exit_code, 2) << outcome;
  EXPECT_EQ(occurrences(outcome.err, "cannot write run.h5"), 1) << outcome;
  EXPECT_EQ(generation(), 1);
  EXPECT_THAT(files(), ElementsAre("run.h5"));
}

TEST_F(Faults, RanksThatDoNotShareTheFolderAreRefusedBeforeStepping) {
  expect_refusal(kFaultyRun + "--steps 1000000000000 --checkpoint /proc/self/cwd/run.h5",
                 "All ranks must share its folder", {.ranks = 2, .prelude = "mkdir $rank; cd $rank"});
}

TEST_P(FullDisk, OneThatCannotHoldACheckpointIsRefusedBeforeStepping) {
  const Outcome outcome = on_disk("400k", "run '--steps 1000000000000'; ls -A disk");
  EXPECT_EQ(outcome.out, "2\n") << outcome;
  EXPECT_THAT(outcome.err, HasSubstr("cannot write disk/run.h5: it needs"));
}

TEST_P(FullDisk, OneThatFillsKeepsTheLastCheckpointForWhenThereIsRoom) {
  const Outcome outcome = on_disk("800k", R"(
    run '--steps 10000 --checkpoint-every 0.000001 --output end.npy'; ls -A disk
    mount -o remount,size=2m disk; run '--steps 10000')");
  EXPECT_EQ(outcome.out, "2\nrun.h5\n0\n") << outcome;
  EXPECT_THAT(outcome.err, HasSubstr("No space left on device. The run goes on"));
  EXPECT_THAT(files(), ::testing::Contains("end.npy"));
  EXPECT_EQ(Json::parse(read("record"))["checksum"], halocell(kFaultyRun + "--steps 10000").json()["checksum"]);
}

TEST_P(FullDisk, AStopThatLeavesNoCheckpointDoesNotExitWith75) {
  const Outcome outcome =
      on_disk("800k", hold_clock_until("disk/run.h5") +
                          "; run '--steps 1000000000000 --checkpoint-every 0.000001 --wall-time 3'");
  EXPECT_EQ(outcome.out, "1\n");
  EXPECT_THAT(outcome.err, HasSubstr("(time limit), with the checkpoint of generation "));
}

INSTANTIATE_TEST_SUITE_P(Ranks, FullDisk, ::testing::Values(1, 3));

}  // namespace
}  // namespace halocell::test
