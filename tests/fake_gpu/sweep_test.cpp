// A sweep without Slurm, on GPUs that each take one process at a time.
#include "tests/fake_gpu/fake_gpu.hpp"

namespace halocell::test {
namespace {

class SweptGpus : public FakeGpus {
 protected:
  Outcome sweep(const std::string& own, const std::string& of_runs, const std::string& variables = "") const {
    return halocell(
        fmt::format("sweep --local --job-dir job --json --vary seed=1..6 {} -- {}{}", own, kFakeProblem, of_runs),
        {0, with_fake_gpus("exclusive") + variables});
  }
  void expect_every_row() const {
    for (int seed = 1; seed <= 6; ++seed) {
      EXPECT_THAT(read("job/results.csv"),
                  ::testing::HasSubstr(local_checksum(fmt::format("{}--seed {}", kFakeProblem, seed)).dump()));
    }
    EXPECT_EQ(occurrences(read("job/results.csv"), "\"cuda\""), 6);
  }
  std::string gpus_used() const { return shell("echo gpu-*").out; }
};

TEST_F(SweptGpus, EachTakeOneCaseAtATime) {
  const Outcome outcome = sweep("", "");
  EXPECT_EQ(outcome.json().at("at_once"), 4);
  EXPECT_THAT(outcome.err, ::testing::Not(::testing::HasSubstr("warning")));
  EXPECT_EQ(gpus_used(), "gpu-0 gpu-1 gpu-2 gpu-3\n");
  expect_every_row();
}

TEST_F(SweptGpus, AreOnlyThoseThatAreVisibleAndMayGoInPairs) {
  EXPECT_EQ(sweep("--gpus-per-node 2", "", " CUDA_VISIBLE_DEVICES=7,5,3,2,1").json().at("at_once"), 2);
  EXPECT_EQ(gpus_used(), "gpu-2 gpu-3 gpu-5 gpu-7\n");
  EXPECT_EQ(occurrences(shell("cat job/cases/*/record.json").out, "\"devices\": 2"), 6);
  expect_every_row();
  EXPECT_THAT(sweep("--gpus-per-node 5", "").err, ::testing::HasSubstr("here there are 4"));
}

TEST_F(SweptGpus, OneThatAnotherProgramHoldsIsLeftOutAndFailsNoCase) {
  const Outcome outcome = sweep("--gpus-per-node 1", "--devices 1,2", "; exec 8>gpu-1; flock 8");
  EXPECT_EQ(outcome.exit_code, 0) << outcome;
  EXPECT_EQ(occurrences(outcome.err, "goes on without GPU 1"), 1);
  EXPECT_EQ(gpus_used(), "gpu-1 gpu-2\n");
  expect_every_row();
}

}  // namespace
}  // namespace halocell::test
