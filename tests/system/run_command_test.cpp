// What one process prints and leaves.
#include <fcntl.h>
#include <nlohmann/json.hpp>

#include <csignal>

#include "base/descriptor.hpp"
#include "base/text.hpp"
#include "tests/support/naive_grid.hpp"
#include "tests/system/program.hpp"

namespace halocell::test {
namespace {

using Json = nlohmann::json;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::MatchesRegex;
using ::testing::StartsWith;

using RunCommand = ProgramTest;
using GpuRunCommand = ProgramTest;

class LongRunCommand : public ProgramTest {
 protected:
  Json past_two_to_the_32(const std::string& flags) const {
    return halocell("run --size 70001x70003 --json " + flags, {.patience_seconds = 1500}).json();
  }
};

const std::string kSoup = "run --size 100x70 --soup 0.4 --seed 3 ";

TEST_F(RunCommand, JsonIsAllThatIsOnStandardOutputAndIsWhatTheRecordSaves) {
  const Outcome outcome = halocell(kSoup + "--steps 25 --backend cpu --slices 2 --json --record record.json");
  const Json record = outcome.json();
  const Json known{{"format_version", 1}, {"start_generation", 0}, {"generation", 25}, {"backend", "cpu"},
                   {"ranks", 1},          {"devices", 2}};
  for (const auto& entry : known.items()) EXPECT_EQ(record.at(entry.key()), entry.value()) << entry.key();
  EXPECT_TRUE(record.at("population").is_number_unsigned());
  EXPECT_THAT(record.at("checksum").get<std::string>(), MatchesRegex("[0-9a-f]{16}"));
  EXPECT_LE(record.at("step_seconds"), record.at("total_seconds"));
  EXPECT_NEAR(record.at("cell_updates_per_second").get<double>() * record.at("step_seconds").get<double>(),
              100 * 70 * 25, 1e-3);
  for (const char* phase : {"interior", "boundary", "packing", "transfer", "waiting"}) {
    EXPECT_GE(record.at("device_times").at(1).at(phase + std::string("_seconds")), 0);
  }
  EXPECT_EQ(read("record.json"), outcome.out);
}

TEST_F(RunCommand, WithoutAGpuAutoTakesTheCpuAndSaysSoUnlessQuiet) {
  const Launch no_gpu{.prelude = "export CUDA_VISIBLE_DEVICES=-1"};
  const Outcome outcome = halocell(kSoup + "--steps 5 --threads 1", no_gpu);
  EXPECT_THAT(outcome.err, StartsWith("halocell: backend cpu"));
  const Outcome quiet = halocell(kSoup + "--steps 5 --threads 1 --quiet --json", no_gpu);
  EXPECT_EQ(quiet.err, "");
  EXPECT_THAT(outcome.out, HasSubstr("B3/S23 on 100x70 (torus), generation 5"));
  EXPECT_THAT(outcome.out, HasSubstr(" " + quiet.json()["population"].dump() + " "));
  EXPECT_THAT(outcome.out, HasSubstr(quiet.json()["checksum"].get<std::string>()));
}

TEST_F(GpuRunCommand, AutoTakesTheGpuAndLeavesTheCpusFiles) {
  SKIP_WITHOUT_GPU();
  const auto on = [&](const std::string& name, const std::string& flags) {
    return halocell(kSoup + fmt::format("--steps 45 --json --output {0}.npy --output {0}.rle --output {0}.png "
                                        "--picture-size 30 --stats {0}.csv --stats-every 7 {1}",
                                        name, flags));
  };
  const Json cpu = on("cpu", "--backend cpu").json();
  for (const char* flags : {"", "--devices all --slices 4 --split 2x2"}) {
    const Outcome gpu = on("gpu", flags);
    EXPECT_THAT(gpu.err, HasSubstr("backend cuda"));
    EXPECT_EQ(gpu.json()["checksum"], cpu["checksum"]);
    for (const std::string kind : {".npy", ".rle", ".png", ".csv"}) EXPECT_EQ(read("gpu" + kind), read("cpu" + kind));
  }
}

TEST_F(RunCommand, ASoupsCellsDependOnTheSeedAndTheirPositionAlone) {
  const auto soup = [&](const std::string& flags) {
    halocell("run --backend reference --soup 0.25 --steps 0 --json --output soup.npy " + flags).json();
    return NaiveGrid::from_npy(read("soup.npy"));
  };
  const NaiveGrid large = soup("--size 400x250 --seed 18446744073709551615 --slices 6");
  EXPECT_NEAR(large.population(), 25000, 700);
  EXPECT_EQ(soup("--size 45x20 --seed 18446744073709551615"), large.part(0, 0, 45, 20));
  EXPECT_NE(soup("--size 45x20 --seed 4294967295"), large.part(0, 0, 45, 20));
}

TEST_F(RunCommand, ThreadsChangeNoCell) {
  const std::string run = "run --size 7000x300 --soup 0.5 --steps 41 --backend cpu --json --threads ";
  EXPECT_EQ(halocell(run + "3").json()["checksum"], halocell(run + "1").json()["checksum"]);
}

TEST_F(RunCommand, StatisticsHaveARowEveryNGenerationsFromTheInputsOwn) {
  const NaiveGrid start = NaiveGrid::random(40, 25, 5);
  write("in.rle", "#CXRLE Gen=100\n" + start.rle("B3/S23:T40,25"));
  const Json record =
      halocell("run --input in.rle --steps 14 --backend cpu --stats s.csv --stats-every 4 --json").json();
  const std::vector<std::string> rows = split(trimmed(read("s.csv")), "\n");
  ASSERT_EQ(rows.size(), 5);
  EXPECT_THAT(rows[0], StartsWith("generation,population,"));
  for (std::int64_t row = 1, steps = 0; row < 5; ++row, steps += 4) {
    EXPECT_THAT(rows[row], StartsWith(fmt::format("{},{},", 100 + steps, start.stepped("B3/S23", steps).population())));
  }
  EXPECT_EQ(record["generation"], 114);
  EXPECT_EQ(record["population"], start.stepped("B3/S23", 14).population());
}

TEST_F(RunCommand, AFileThatCannotBeFinishedLeavesTheOldOneAndNoScraps) {
  const Launch small_files{.prelude = "ulimit -f 4"};
  for (const std::string name : {"old.npy", "old.rle", "old.png"}) {
    write(name, "old");
    expect_refusal("run --backend reference --size 400x400 --soup 0.5 --steps 0 --output " + name,
                   "cannot write " + name, small_files);
    EXPECT_EQ(read(name), "old");
  }
  expect_refusal(
      "run --backend reference --threads 1 --size 9x9 --soup 0.5 --steps 2000 --stats new.csv --output small.rle",
      "cannot write new.csv", small_files);
  EXPECT_THAT(files(), ElementsAre("old.npy", "old.png", "old.rle", "small.rle"));
}

TEST_F(RunCommand, AKilledRunLeavesNoOutputHalfWritten) {
  write("old.csv", "old");
  Process process = start(kSoup + "--backend reference --steps 1000000000000 --stats old.csv --output new.npy");
  ASSERT_TRUE(process.wait_until_it_says("backend reference"));
  process.signal_rank(0, SIGKILL);
  process.finish();
  EXPECT_EQ(read("old.csv"), "old");
  EXPECT_FALSE(std::filesystem::exists(path("new.npy")));
  if (Descriptor(::open(path(".").c_str(), O_TMPFILE | O_WRONLY, 0600))) {
    EXPECT_THAT(files(), ElementsAre("old.csv"));
  }
}

TEST_F(RunCommand, AResultThatCannotBePrintedIsAnError) {
  expect_refusal(kSoup + "--backend reference --steps 1 --json >/dev/full", "cannot write to standard output");
}

TEST_F(RunCommand, AnUnusableCacheCostsOnlyAWarning) {
  write("file", "");
  const Outcome outcome =
      halocell(kSoup + "--backend cpu --steps 9 --json", {.prelude = "export HALOCELL_CACHE=file/x"});
  EXPECT_THAT(outcome.err, HasSubstr("warning: kernels are not cached"));
  EXPECT_EQ(outcome.json()["checksum"], halocell(kSoup + "--backend reference --steps 9 --json").json()["checksum"]);
}

TEST_F(LongRunCommand, AGliderMovesBeyondCellTwoToThe32) {
  const NaiveGrid glider = NaiveGrid::drawn({".o.", "..o", "ooo"});
  write("glider.rle", glider.rle("B3/S23"));
  const Json record =
      past_two_to_the_32("--input glider.rle --at 69980,69980 --steps 40 --window 69990,69990,3,3 --output there.npy");
  EXPECT_EQ(record["population"], 5);
  EXPECT_EQ(NaiveGrid::from_npy(read("there.npy")), glider);
}

TEST_F(LongRunCommand, APopulationPastTwoToThe32IsCounted) {
  EXPECT_EQ(past_two_to_the_32("--soup 0 --rule B0/S8 --steps 3")["population"], std::int64_t{70001} * 70003);
}

}  // namespace
}  // namespace halocell::test
