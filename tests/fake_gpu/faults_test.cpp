// What halocell does where a site's GPUs, driver or NCCL misbehave.
#include "base/process.hpp"
#include "tests/fake_gpu/fake_gpu.hpp"

namespace halocell::test {
namespace {

using ::testing::AllOf;
using ::testing::ContainsRegex;
using ::testing::HasSubstr;
using ::testing::Not;

std::string on_rank_one(const std::string& settings) { return "$([ $rank != 1 ] || echo " + settings + ")"; }

void expect_failure(const Outcome& outcome, const std::string& words) {
  EXPECT_EQ(outcome.exit_code, 1) << outcome;
  EXPECT_THAT(outcome.err, HasSubstr(words));
}

TEST_F(FakeGpus, AnNcclThatFailsHangsOrLiesGivesWayToMpi) {
  for (const auto& [fault, words] : std::vector<std::pair<std::string, std::string>>{
           {"nccl-init-error", "NCCL failed: invalid usage"},
           {on_rank_one("nccl-init-error"), "rank 1: NCCL failed"},
           {"nccl-hangs", "NCCL did not connect within"},
           {on_rank_one("drop-nccl-messages"), "NCCL delivers wrong bytes"}}) {
    const Outcome outcome = run_on_gpus("--stall-timeout 4", fault, 2);
    EXPECT_EQ(outcome.json()["checksum"], local_checksum(kFakeProblem));
    EXPECT_EQ(outcome.json()["transport"], "mpi");
    EXPECT_THAT(outcome.err, AllOf(HasSubstr(words), HasSubstr("Halos go by MPI")));
  }
  expect_failure(run_on_gpus("--transport nccl", "nccl-init-error", 2), "NCCL failed");
}

TEST_F(FakeGpus, ARunAndItsForecastTakeTheLinkThatWasMeasuredQuicker) {
  const Outcome calibration = on_gpus("calibrate --runs 16 --output gpu.json", "idle gpus=2 slow-nccl", 2);
  EXPECT_THAT(calibration.err, HasSubstr("NCCL is slower than MPI")) << calibration;
  const auto transports = [&] {
    const auto forecast = halocell("predict --machine gpu.json --ranks 2 --json " + kFakeProblem).json()[0];
    return std::array{forecast["transport"], run_on_gpus("--machine gpu.json", "", 2).json()["transport"]};
  };
  EXPECT_THAT(transports(), ::testing::Each("mpi"));
  nlohmann::json profile = read_json("gpu.json");
  profile["links"]["mpi.node"].swap(profile["links"]["nccl.node"]);
  write("gpu.json", profile.dump());
  EXPECT_THAT(transports(), ::testing::Each("nccl"));
}

TEST_F(FakeGpus, ACalibrationDoesWithoutAnNcclThatFails) {
  const Outcome outcome = on_gpus("calibrate --runs 16 --json", "idle nccl-init-error", 2);
  EXPECT_THAT(outcome.err, HasSubstr("The profile is of MPI alone"));
  EXPECT_EQ(outcome.json()["hardware"]["nccl"], false);
  EXPECT_TRUE(outcome.json()["links"].contains("mpi.node"));
  expect_failure(on_gpus("calibrate --transport nccl --json", "idle nccl-init-error", 2), "NCCL failed");
}

TEST_F(FakeGpus, PeerCopiesThatDropDataAreTurnedOff) {
  const Outcome outcome = run_on_gpus("--devices all", "drop-peer-copies");
  EXPECT_EQ(outcome.json()["checksum"], local_checksum(kFakeProblem));
  EXPECT_THAT(outcome.err, HasSubstr("arrive wrong, so halos go through the host"));
  expect_failure(run_on_gpus("--devices all", "drop-all-copies"), "copies from GPU 1 to GPU 0 arrive wrong");
}

TEST_F(FakeGpus, ARefusedGraphGivesWayToPlainLaunches) {
  const Outcome outcome = run_on_gpus("--devices all", "refuse-captured-copies");
  EXPECT_EQ(outcome.json()["checksum"], local_checksum(kFakeProblem));
  EXPECT_EQ(outcome.json()["graphs"], false);
  EXPECT_THAT(outcome.err, HasSubstr("as with --graphs off"));
}

TEST_F(FakeGpus, ASickNodeIsNamedAndIsNoBadInput) {
  const std::string job = "; export HALOCELL_SICK_NODES=sick SLURMD_NODENAME=node$rank";
  for (const auto& [fault, words] : std::vector<std::pair<std::string, std::string>>{
           {"init-error=802", "on node1, there is no GPU to run on: CUDA cannot start: system not yet initialized"},
           {"gpus=0", "on node1, there is no GPU"},
           {"taken-megabytes=3990", "on node1, other programs leave"}}) {
    expect_failure(halocell("run --backend cuda " + kFakeProblem, {2, with_fake_gpus(on_rank_one(fault)) + job}),
                   words);
  }
  EXPECT_EQ(read("sick"), "node1\nnode1\nnode1\n");
  expect_refusal("run --backend cuda --size 200000x200000 --soup 0.5 --steps 1", "use a smaller --size",
                 {0, with_fake_gpus("")});
}

TEST_F(FakeGpus, AStalledGpuEndsOneProcessWithAMessage) {
  expect_failure(run_on_gpus("--devices all --stall-timeout 1", "stall=100"),
                 host_name() + " waited over 1 s for its GPU");
}

TEST_F(FakeGpus, AStallInACallThatCannotBePolledEndsTheProcess) {
  expect_failure(halocell("run --backend cuda --stall-timeout 1 " + kFakeProblem,
                          {0, with_fake_gpus("stall=1") + " SLURMD_NODENAME=node7"}),
                 "node7 waited over 1 s for its GPU");
}

TEST_F(FakeGpus, PinnedMemoryThatTheHostCouldGiveIsNoBadInputHoweverSmallTheGpu) {
  expect_failure(run_on_gpus("--transport mpi", "megabytes=1000 no-pinned-memory", 2), "of pinned host memory");
}

TEST_F(FakeGpus, GpusThatAllStallEndTheJobWithAMessage) {
  expect_failure(run_on_gpus("--stall-timeout 2", "stall=30", 2), "the GPU has stalled under rank ");
}

TEST_F(FakeGpus, OneGpuThatStallsIsNamedAndNotThoseThatWaitForIt) {
  const std::string job =
      with_fake_gpus(on_rank_one("stall=30")) + "; export HALOCELL_SICK_NODES=sick SLURMD_NODENAME=node$rank";
  const std::string arguments = "run --backend cuda --halo-depth 4 --stall-timeout 2 " + kFakeProblem + "--transport ";
  for (const char* transport : {"nccl", "mpi"})
    expect_failure(halocell(arguments + transport, {3, job}), "rank 1 on node1");
  EXPECT_EQ(shell("sort -u sick").out, "node1\n");
}

TEST_F(FakeGpus, DeviceBuffersAreRefusedWhereMpiCannotTakeThem) {
  if (shell("ompi_info --parsable --all | grep -q mpi_built_with_cuda_support:value:false").exit_code != 0)
    GTEST_SKIP() << "needs an Open MPI without CUDA";
  expect_refusal("run --backend cuda --mpi-device-buffers " + kFakeProblem, "needs a CUDA-aware MPI",
                 {2, with_fake_gpus("")});
}

TEST_F(FakeGpus, RoomIsKeptForNccl) {
  const std::string full = "run --backend cuda --size 176000x176000 --soup 0.5 --steps 0 --halo-depth 1 --json ";
  const Outcome refused = on_gpus(full, "idle", 2);
  EXPECT_THAT(refused.err, HasSubstr("of memory on the Stand-in GPU")) << refused;
  EXPECT_EQ(on_gpus(full + "--transport mpi", "idle", 2).exit_code, 0);
}

TEST_F(FakeGpus, ADriverWithHalfOfWhatSlicesNeedRefusesThem) {
  expect_refusal("run --backend cuda --slices 2 " + kFakeProblem, "slices", {0, with_fake_gpus("")});
}

TEST_F(FakeGpus, ASoundSitePassesItsCheck) {
  const Outcome outcome = on_gpus("check --devices all", "", 2);
  EXPECT_EQ(outcome.exit_code, 0) << outcome;
  for (const std::string part : {"mpi", "graphs", "checkpoint", "nccl", "auto"})
    EXPECT_THAT(outcome.out, ContainsRegex(part + " +correct"));
}

TEST_F(FakeGpus, ACheckGoesOnPastEachFailureAndSaysWhatToSet) {
  const std::string secrets = "; export NCCL_DEBUG=WARN FI_CXI_AUTH_KEY=hush SLURM_JWT=hush";
  const Outcome outcome = halocell("check --devices 0,1 --storage missing",
                                   {0, with_fake_gpus("refuse-captured-copies nccl-init-error") + secrets});
  expect_failure(outcome, "the check failed for graphs, checkpoint, nccl");
  EXPECT_THAT(outcome.out,
              AllOf(ContainsRegex("peer +correct"), HasSubstr("give --graphs off"), HasSubstr("give --transport mpi")));
  const auto kept = read_json("halocell-check.json");
  EXPECT_EQ(kept["transports"]["nccl"]["outcome"], "failed");
  EXPECT_EQ(kept["variables"]["NCCL_DEBUG"], "WARN");
  EXPECT_THAT(kept.dump(), AllOf(HasSubstr("Stand-in GPU"), Not(HasSubstr("hush"))));
}

TEST_F(FakeGpus, ACheckFailsWhereARunWouldFallBackToCpusAndTellsWhereItHung) {
  expect_failure(on_gpus("check", "init-error=802"), "the check failed for devices");
  expect_failure(on_gpus("check", "taken-megabytes=3900"), "the check failed for devices");
  expect_failure(halocell("check", {2, with_fake_gpus("init-error=802") + "; export SLURMD_NODENAME=node$rank"}),
                 "Nor is there on node1");
  EXPECT_EQ(on_gpus("check --stall-timeout 1", "stall=10").exit_code, 1);
  EXPECT_EQ(read_json("halocell-check.json")["checks"]["stepping"]["outcome"], "unfinished");
}

}  // namespace
}  // namespace halocell::test
