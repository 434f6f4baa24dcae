// An unbounded pattern on GPUs that have little memory.
#include "tests/fake_gpu/fake_gpu.hpp"

namespace halocell::test {
namespace {

using ::testing::AllOf;
using ::testing::ContainsRegex;
using ::testing::HasSubstr;

/// They fly apart.
const std::string kTwoGliders = "x = 1603, y = 1603\n3o$o$bo1598$1601bo$1602bo$1600b3o!\n";

TEST_F(FakeGpus, APatternThatOutgrowsTheMemoryIsSavedAndGoesOnWithMore) {
  write("two.rle", kTwoGliders);
  const std::string run = "run --input two.rle --steps 600 --stats-every 100 --json ";
  const nlohmann::json whole = halocell(run + "--backend cpu --stats whole.csv").json();

  const std::string resumable = run + "--stats pieces.csv --checkpoint two.h5 --resume ";
  const Outcome stopped = on_gpus(resumable + "--backend cuda", "megabytes=65");
  EXPECT_EQ(stopped.exit_code, 2) << stopped;
  EXPECT_THAT(stopped.err, AllOf(ContainsRegex("outgrown the memory at generation [0-9]+, where it spans 1[0-9]+x1"),
                                 HasSubstr("--resume goes on from two.h5")));
  const nlohmann::json resumed = halocell(resumable + "--backend cpu").json();
  EXPECT_GT(resumed["start_generation"], 0);
  EXPECT_EQ(resumed["live_box"], whole["live_box"]);
  EXPECT_EQ(read("pieces.csv"), read("whole.csv"));

  const Outcome saved = on_gpus(run + "--backend cuda --stats part.csv", "megabytes=65");
  const std::string rest = fmt::format("--input outgrown-{0}.h5 --steps {1}", resumed["start_generation"].get<int>(),
                                       600 - resumed["start_generation"].get<int>());
  EXPECT_THAT(saved.err, HasSubstr(rest));
  EXPECT_THAT(read("whole.csv"), ::testing::StartsWith(read("part.csv")));
  EXPECT_EQ(halocell("run --backend cpu --json " + rest).json()["live_box"], whole["live_box"]);
}

TEST_F(FakeGpus, AForecastOfAnUnboundedPatternIsOfTheLargestGridThatFits) {
  write("two.rle", kTwoGliders);
  const std::string flags = "--input two.rle --steps 1000000000";
  const nlohmann::json forecast = halocell("predict --machine h100-infiniband --json " + flags).json()[0];
  EXPECT_EQ(forecast["fits"], true);
  EXPECT_GT(forecast["bytes_per_device"], 70e9);
  EXPECT_EQ(halocell("predict --machine h100-infiniband --set memory_bytes=64.1e6 --json " + flags).json()[0]["fits"],
            false);
  const Outcome job = halocell("submit --machine h100-infiniband --job-dir job --dry-run -- --output end.npy " + flags);
  EXPECT_EQ(job.exit_code, 0) << job;
}

}  // namespace
}  // namespace halocell::test
