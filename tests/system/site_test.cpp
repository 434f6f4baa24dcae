// What clusters' launchers, shells and file systems do that a workstation's do not.
#include <nlohmann/json.hpp>

#include "base/process.hpp"
#include "tests/system/program.hpp"

namespace halocell::test {
namespace {

using ::testing::HasSubstr;
using OnASite = ProgramTest;

const std::string kSmallRun = "run --backend cpu --size 64x64 --soup 0.5 --steps 4 --json ";

std::string on_disk_with(const std::string& fault) {
  return "export LD_PRELOAD='" HALOCELL_FAULTY_DISK "' DISK_FAULT=" + fault;
}

TEST_F(OnASite, RanksThatMpiDidNotJoinNeitherCalibrateNorRunAJob) {
  const std::string unjoined = "export SLURM_STEP_NUM_TASKS=2 OMPI_MCA_ess_singleton_isolated=1";
  expect_refusal("calibrate --backend cpu --output machine.json", "MPI did not join", {.prelude = unjoined});
  expect_refusal(kSmallRun + "--checkpoint c.h5", "MPI did not join", {.prelude = unjoined + " HALOCELL_MUST_JOIN=1"});
  EXPECT_THAT(files(), ::testing::IsEmpty());
}

TEST_F(OnASite, CommandsForOneProcessLeaveTheMpiOfALaunchersShellAlone) {
  ASSERT_EQ(halocell(kSmallRun + "--checkpoint c.h5").exit_code, 0);
  const std::string dead_launcher =
      "export PMIX_RANK=0 PMIX_NAMESPACE=gone SLURM_STEP_NUM_TASKS=2 SLURM_JOBID=1 SLURM_STEP_ID=0 SLURM_NODELIST=n1";
  EXPECT_EQ(halocell("status --checkpoint c.h5", {.prelude = dead_launcher}).out, "4\n");
  EXPECT_THAT(halocell("--version", {.prelude = dead_launcher}).out, HasSubstr("halocell"));
  EXPECT_EQ(halocell("status --checkpoint c.h5", {.ranks = 2}).out, "4\n");
}

TEST_F(OnASite, AFileSystemThatCannotReserveRoomStillTakesCheckpoints) {
  const auto written = halocell(kSmallRun + "--checkpoint c.h5", {.prelude = on_disk_with("no-fallocate")}).json();
  EXPECT_EQ(halocell("run --backend cpu --input c.h5 --steps 0 --json").json().at("checksum"), written.at("checksum"));
}

TEST_F(OnASite, AFaultOfTheFileSystemIsNeitherBadInputNorDamage) {
  const std::string resume = kSmallRun + "--checkpoint c.h5 --resume";
  EXPECT_EQ(halocell(resume, {.prelude = on_disk_with("failed-sync")}).exit_code, 1);
  ASSERT_EQ(halocell(resume).exit_code, 0);
  const Outcome stale = halocell(resume, {.prelude = on_disk_with("stale-read")});
  EXPECT_EQ(stale.exit_code, 1);
  EXPECT_THAT(stale.err, HasSubstr("cannot read c.h5: Stale file handle"));
  EXPECT_THAT(stale.err, ::testing::Not(HasSubstr("remove")));
  EXPECT_EQ(halocell(resume).json().at("start_generation"), 4);
}

TEST_F(OnASite, ALockThatAnotherNodeHoldsIsNoBadInput) {
  write("c.h5.lock", "process 7 on lost-node\n");
  const Outcome outcome = shell("flock c.h5.lock " + program() + " " + kSmallRun + "--checkpoint c.h5");
  EXPECT_EQ(outcome.exit_code, 1);
  EXPECT_THAT(outcome.err, HasSubstr("lost-node"));
}

TEST_F(OnASite, ARankThatHangsInACheckpointEndsTheJobAndIsNamed) {
  const Outcome outcome =
      halocell(kSmallRun + "--checkpoint c.h5 --stall-timeout 1", {2, "[ $rank = 0 ] || " + on_disk_with("hung-sync")});
  EXPECT_EQ(outcome.exit_code, 1);
  EXPECT_THAT(outcome.err, HasSubstr("rank 1 on " + host_name() + " died or stalled"));
}

TEST_F(OnASite, ALoneProcessThatHangsInACheckpointEnds) {
  const Outcome outcome =
      halocell(kSmallRun + "--checkpoint c.h5 --stall-timeout 0.2", {.prelude = on_disk_with("hung-sync")});
  EXPECT_EQ(outcome.exit_code, 1);
  EXPECT_THAT(outcome.err, HasSubstr("for the file system of a checkpoint"));
}

TEST_F(OnASite, ARunStepsOnWhileItsDiskHangsButNotForEver) {
  const Outcome outcome = halocell(
      "run --backend cpu --size 64x64 --soup 0.5 --steps 1000000000000 --stats s.csv --stats-per-decade 1 "
      "--checkpoint c.h5 --checkpoint-every 0.000001 --stall-timeout 0.2",
      {.prelude = on_disk_with("hung-sync")});
  EXPECT_EQ(outcome.exit_code, 1);
  EXPECT_THAT(outcome.err, HasSubstr("for the file system of a checkpoint"));
  EXPECT_THAT(read("s.csv"), HasSubstr("\n1000,"));
}

using LongOnASite = OnASite;

TEST_F(LongOnASite, ARankThatNeverStartsMpiEndsTheJob) {
  const Outcome outcome = halocell(kSmallRun + "--stall-timeout 1", {2, "[ $rank = 0 ] || exec sleep 100"});
  EXPECT_EQ(outcome.exit_code, 1);
  EXPECT_THAT(outcome.err, HasSubstr("for the other ranks to start MPI"));
}

TEST_F(OnASite, CraysMpiIsToldWhetherItGetsGpuMemory) {
  const auto setting = [&](const std::string& flags, const std::string& given) {
    return halocell("check --backend cpu --json " + flags, {.prelude = "export MPICH_GPU_SUPPORT_ENABLED=" + given})
        .json()["variables"]["MPICH_GPU_SUPPORT_ENABLED"];
  };
  EXPECT_EQ(setting("", "1"), "0");
  EXPECT_EQ(setting("--mpi-device-buffers", "0"), "1");
}

TEST_F(OnASite, BoundThreadsStillGetAllTheCores) {
  const auto threads = [&](const std::string& bind) {
    return halocell(kSmallRun, {.prelude = "unset OMP_NUM_THREADS; export OMP_PROC_BIND=" + bind}).json().at("device");
  };
  EXPECT_EQ(threads("true"), threads("false"));
}

}  // namespace
}  // namespace halocell::test
