#include "jobs/campaign/gather.hpp"
#include "jobs/campaign/sweep.hpp"
#include "jobs/folder.hpp"
#include "jobs/status.hpp"
#include "tests/support/expect.hpp"
#include "tests/support/scratch_files.hpp"

namespace halocell::jobs {
namespace {

using test::is_refused_with;
using ::testing::ElementsAre;

TEST(Axis, TakesListsAndExactRanges) {
  EXPECT_THAT(parse_axis("seed=1..3, 10..30:10,").values, ElementsAre("1", "2", "3", "10", "20", "30"));
  EXPECT_THAT(parse_axis("soup=0.1..0.3:0.05").values, ElementsAre("0.1", "0.15", "0.2", "0.25", "0.3"));
  EXPECT_THAT(parse_axis("rule=3D4,5/5; 3D0..6/1,3F").values, ElementsAre("3D4,5/5", "3D0..6/1,3F"));
  EXPECT_EQ(describe({parse_axis("param.temperature=2").flag("2")}), "param=temperature=2");
}

TEST(Axis, RefusesWhatIsUnclearOrEndless) {
  EXPECT_THAT([] { parse_axis("seed"); }, is_refused_with("NAME=LIST"));
  EXPECT_THAT([] { parse_axis("soup=0.1..0.5"); }, is_refused_with("needs a step"));
  EXPECT_THAT([] { parse_axis("seed=5..1"); }, is_refused_with("must rise"));
  EXPECT_THAT([] { parse_axis("seed=1..5:0"); }, is_refused_with("must rise"));
  EXPECT_THAT([] { parse_axis("seed=1..3,2"); }, is_refused_with("twice"));
  EXPECT_THAT([] { parse_axis("seed=1..99999999999"); }, is_refused_with("at most"));
  EXPECT_THAT([] { combinations({parse_axis("a=1..1000"), parse_axis("b=1..1000")}); }, is_refused_with("at most"));
}

TEST(Sweep, HasEveryCombination) {
  EXPECT_THAT(combinations({parse_axis("a=1,2"), parse_axis("b=x,y")}),
              ElementsAre(ElementsAre("1", "x"), ElementsAre("1", "y"), ElementsAre("2", "x"), ElementsAre("2", "y")));
}

TEST(Sweep, IsPackedEvenlyWithNoEmptyTask) {
  EXPECT_THAT(pack({1, 6, 2, 3}, 2), ElementsAre(ElementsAre(1), ElementsAre(3, 2, 0)));
  EXPECT_THAT(pack({0, 0}, 5), ElementsAre(ElementsAre(0), ElementsAre(1)));
}

class SweepFolder : public ::testing::Test {
 protected:
  SweepFolder() {
    for (const char* name : {"a", "b", "c"}) {
      std::filesystem::create_directory(files / name);
      manifest.cases.push_back(
          {std::string(name) + "/record.json", std::string(name) + "/checkpoint.h5", 10, 100, {name}});
    }
    files.write(kManifestName, to_json(manifest));
  }

  JobStatus status(const std::optional<std::vector<QueueEntry>>& queue) const {
    return status_of(files / ".", read_manifest(files / "."), queue, kNow).front();
  }

  static constexpr Index kNow = 9'000'000'000;
  test::ScratchFiles files;
  Manifest manifest{Kind::kSweep, "", {"rule"}, {}, {{"task 1", "name", 1, {0, 1}, "5_1"}}};
};

TEST_F(SweepFolder, IsGatheredWithWhateverItsRecordsHold) {
  files.write("a/record.json",
              R"({"format_version": 1, "checksum": "1", "rule": "B3/S23", "size": [4, 2], "times": [{"x": 1}]})");
  files.write("c/record.json",
              R"({"format_version": 1, "checksum": "2", "energy": {"mean": -1.5, "powers": [1, 2]}, "=key": "=x"})");
  const Gathered gathered = gather(files / ".");
  EXPECT_EQ(gathered.csv,
            "case,rule,format_version,checksum,size,energy.mean,energy.powers.0,energy.powers.1,\"'=key\"\n"
            "\"a\",\"a\",1,\"1\",\"4x2\",,,,\n\"c\",\"c\",1,\"2\",,-1.5,1,2,\"'=x\"\n");
  EXPECT_EQ(gathered.cases - gathered.finished, 1);
  files.write("b/record.json", "{");
  EXPECT_THAT([&] { gather(files / "."); }, is_refused_with("b/record.json"));
}

TEST_F(SweepFolder, StatusJoinsTheFilesAndTheQueue) {
  files.write("a/record.json", "");
  const JobStatus running =
      status({{{"5_0", "name", 0, "PENDING"}, {"5_1", "name", 1, "FAILED"}, {"6_1", "name", 1, "RUNNING", kNow - 30}}});
  EXPECT_EQ(running.id, "6_1");
  EXPECT_EQ(running.state, "running");
  EXPECT_EQ(running.progress, 0.5);
  EXPECT_EQ(running.forecast_end, kNow + 70);
  EXPECT_EQ(status({{{"5_1", "name", 1, "PENDING", kNow + 500}}}).forecast_end, kNow + 600);
  EXPECT_EQ(status({{{"5_1", "name", 1, "CANCELLED"}}}).state, "stopped");
  EXPECT_EQ(status(std::nullopt).state, "unknown");
  files.write("b/record.json", "");
  EXPECT_EQ(status(std::nullopt).state, "finished");
}

TEST_F(SweepFolder, AManifestOfANewerFormatIsRefused) {
  files.write(kManifestName, R"({"format_version": 2})");
  EXPECT_THAT([&] { read_manifest(files / "."); }, is_refused_with("newer halocell"));
}

TEST(Folder, KeepsEveryVersionOfAnInput) {
  const test::ScratchFiles files;
  std::vector<std::filesystem::path> copies;
  for (const char* text : {"one", "two"}) {
    JobFolder folder(files / "job/");
    copies.push_back(folder.path() / folder.copy_of(files.write("input.rle", text)));
    folder.create();
  }
  EXPECT_EQ(read_file(copies[0]) + read_file(copies[1]), "onetwo");
}

TEST(Folder, TakesOneSubmissionAtATime) {
  const test::ScratchFiles files;
  JobFolder second(files / "job");
  {
    JobFolder first(files / "job");
    first.create();
    EXPECT_THAT([&] { second.create(); }, is_refused_with("another halocell"));
    first.write(kManifestName, to_json(Manifest{}));
  }
  EXPECT_THAT([&] { second.create(); }, is_refused_with("another halocell"));
}

}  // namespace
}  // namespace halocell::jobs
