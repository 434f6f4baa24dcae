// calibrate, predict, validate and run --machine. Nothing here depends on how long anything took.
#include <nlohmann/json.hpp>

#include "device/host/host_device.hpp"
#include "tests/system/program.hpp"

namespace halocell::test {
namespace {

using OrderedJson = nlohmann::ordered_json;
using ::testing::Contains;
using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::StartsWith;

const std::string kForecastSoup = " --backend cpu --threads 1 --size 600x400 --soup 0.5 --steps 200 ";
const std::string kH100 = "predict --machine h100-infiniband --size 100000x100000 --steps 1000 ";

class ModelCommands : public ProgramTest {
 protected:
  /// Writes machine.json, a kept profile with this machine's name, and run.json, a record that is evidence for it.
  void make_profile_and_record() const {
    const auto record = halocell("run --json --record run.json" + kForecastSoup).json();
    OrderedJson profile = OrderedJson::parse(read_file(source_path("tests/model/data/profile_v1.json")));
    profile["hardware"]["device"] = record["device"]["name"].get<std::string>();
    profile["hardware"]["target"] = record["device"]["target"].get<std::string>();
    profile["hardware"]["vector_bits"] = describe_host(DeviceKind::kCpu, 1).vector_bits;
    write("machine.json", profile.dump());
  }

  void expect_a_profile_that_refuses_its_own_runs() const {
    const OrderedJson profile = OrderedJson::parse(read("machine.json"));
    EXPECT_EQ(profile.at("format_version"), 2);
    EXPECT_EQ(profile.at("hardware").at("backend"), "cpu");
    EXPECT_GE(profile.at("fit").at("runs").size(), 16);
    EXPECT_GT(profile.at("links").at("peer.node").at("largest_measured_bytes"), 0);
    EXPECT_GT(halocell("predict --json --machine machine.json" + kForecastSoup).json()[0].at("step_seconds"), 0);
    expect_refusal("validate --machine machine.json fitted", "fitted to this very calibration run");
  }
};

TEST_F(ModelCommands, CalibrateAloneThenProbeARuleAndValidateBySweep) {
  const Outcome outcome = halocell("calibrate --backend cpu --runs 16 --save fitted --output machine.json --json");
  EXPECT_EQ(outcome.json(), nlohmann::json::parse(read("machine.json")));
  expect_a_profile_that_refuses_its_own_runs();

  const auto probed = halocell("calibrate --machine machine.json --rule B36/S23 --ports-per-node 2 --json").json();
  EXPECT_GT(probed.at("rule_factors").at("B36/S23"), 0);
  EXPECT_EQ(probed.at("constants"), outcome.json().at("constants"));
  EXPECT_EQ(probed.at("hardware").at("ports_per_node"), 2);

  const std::string validate = "validate --machine machine.json --max-error 1000 --json ";
  const auto swept = halocell(validate + "--cases 3 --seed 5 --rule B36/S23 --save swept").json();
  EXPECT_EQ(swept.at("cases").size(), 3);
  EXPECT_EQ(halocell(validate + "swept").json(), swept);
  expect_refusal(validate + "--save swept", "already holds saved records");
}

TEST_F(ModelCommands, CalibrateUnderMpirunMeasuresTheLinkToo) {
  const auto profile =
      halocell("calibrate --backend cpu --runs 16 --save fitted --output machine.json --json", {.ranks = 2}).json();
  EXPECT_GT(profile.at("links").at("mpi.node").at("largest_measured_bytes"), 0);
  expect_a_profile_that_refuses_its_own_runs();

  const auto swept =
      halocell("validate --machine machine.json --max-error 1000 --cases 2 --rule B36/S23 --json", {.ranks = 2}).json();
  EXPECT_EQ(swept.at("cases").at(1).at("ranks"), 2);
  EXPECT_EQ(swept.at("ideal_scaling").at("case_count"), 1);
}

TEST_F(ModelCommands, CalibrateRefusesBadInputBeforeItMeasures) {
  expect_refusal("calibrate", "--output FILE is missing");
  expect_refusal("calibrate --output absent/m.json", "absent", {.ranks = 2});
  expect_refusal("calibrate --json --runs 3", "--runs");
  expect_refusal("calibrate --json --backend reference", "no terms for the reference back end");
  expect_refusal("calibrate --json --machine m.json", "needs --rule");
  expect_refusal("calibrate --json --machine m.json --rule Life --save runs", "--save is for a whole calibration");
  expect_refusal("calibrate --json --machine m.json --rule Life", "there is no machine profile m.json");
  EXPECT_THAT(files(), ::testing::IsEmpty());
}

TEST_F(ModelCommands, PredictGivesAnObjectForEachMachineSizeAndBothReports) {
  const std::string command = kH100 + "--nodes 1..4,7 --gpus-per-node 4 --json --report a.html --csv a.csv";
  const auto rows = halocell(command).json();
  ASSERT_EQ(rows.size(), 4);
  EXPECT_EQ(rows[3].at("devices"), 28);
  for (const auto& row : rows) {
    EXPECT_LT(row.at("low_seconds"), row.at("step_seconds"));
    EXPECT_LT(row.at("step_seconds"), row.at("high_seconds"));
    EXPECT_LT(row.at("step_seconds"), row.at("total_seconds"));
    EXPECT_GT(row.at("bytes_per_device"), 2.5e9 / row.at("devices").get<double>());
    EXPECT_EQ(row.at("fits"), true);
  }
  EXPECT_EQ(occurrences(read("a.csv"), "\n"), 5);
  EXPECT_EQ(occurrences(read("a.html"), "<svg"), 6);
  EXPECT_EQ(halocell(command, {.ranks = 2}).json(), rows);
}

TEST_F(ModelCommands, PredictTakesANetworkOverridesAndADeadline) {
  const auto seconds = [&](const std::string& flags) {
    return halocell(kH100 + "--nodes 8 --json " + flags).json()[0].at("step_seconds");
  };
  EXPECT_GT(seconds("--network cloud-ethernet"), seconds(""));
  EXPECT_GT(seconds("--set network.bytes_per_second=1e7"), seconds(""));
  EXPECT_GT(seconds("--network cloud-ethernet --ports-per-node 0.01"), seconds("--network cloud-ethernet"));
  EXPECT_EQ(halocell(kH100 + "--deadline 1h --json").json()[0].at("nodes"), 1);
  EXPECT_THAT(halocell(kH100).out, HasSubstr("This machine is an estimate"));
}

TEST_F(ModelCommands, PredictPlansWhatARunDoes) {
  make_profile_and_record();
  const auto row = halocell("predict --json --machine machine.json --ranks 2" + kForecastSoup).json()[0];
  const auto record = halocell("run --json --machine machine.json" + kForecastSoup, {.ranks = 2}).json();
  for (const char* key : {"split", "halo_depth", "overlap", "transport", "bytes_per_device"}) {
    EXPECT_EQ(row.at(key), record.at(key)) << key;
  }
  EXPECT_EQ(row.at("step_seconds"), record.at("forecast").at("step_seconds"));
  EXPECT_EQ(record.at("checksum"), nlohmann::json::parse(read("run.json")).at("checksum"));
}

TEST_F(ModelCommands, AProbeIsKeptInTheProfileAndGradesTheRun) {
  make_profile_and_record();
  const std::string job =
      "--json --machine machine.json --rule " + source_path("examples/rules/fire.hpp").string() + kForecastSoup;
  EXPECT_EQ(halocell("predict " + job).json()[0].at("grade"), "calibrated");
  EXPECT_EQ(halocell("predict --probe " + job).json()[0].at("grade"), "probed");
  EXPECT_EQ(halocell("predict " + job).json()[0].at("grade"), "probed");
  EXPECT_EQ(halocell("run " + job).json().at("forecast").at("grade"), "probed");
  expect_refusal("predict --probe " + job, "one process", {.ranks = 2});
  expect_refusal(kH100 + "--probe --set gates_per_second=1e9", "--probe");
}

TEST_F(ModelCommands, ARunThatSkipsHasADenseForecastALikelyTimeAndNoError) {
  make_profile_and_record();
  write("glider.rle", "x = 3, y = 3\nbo$2bo$3o!");
  const std::string job =
      " --json --machine machine.json --backend cpu --threads 1 --size 3000x3000 --steps 4000 --input glider.rle";
  const auto dense = halocell("predict --skip off" + job).json()[0];
  EXPECT_EQ(halocell("predict" + job).json()[0], dense);
  EXPECT_TRUE(dense.at("likely_step_seconds").is_null());
  const auto probed = halocell("predict --probe" + job).json()[0];
  EXPECT_GT(probed.at("likely_step_seconds"), 0);
  EXPECT_LE(probed.at("likely_step_seconds"), probed.at("step_seconds"));
  EXPECT_TRUE(halocell("predict --probe --json --machine machine.json" + kForecastSoup)
                  .json()[0]
                  .at("likely_step_seconds")
                  .is_null());

  EXPECT_TRUE(halocell("run --record sparse.json" + job).json().at("forecast_error").is_null());
  const std::string validate = "validate --machine machine.json sparse.json ";
  EXPECT_THAT(halocell(validate + "--report report.html").out,
              HasSubstr("sparse.json is no test of the model, since it computed"));
  EXPECT_EQ(halocell(validate + "--json").json().at("case_count"), 0);
  const auto both = halocell(validate + "run.json --max-error 1000 --json").json();
  EXPECT_EQ(both.at("case_count"), 1);
  EXPECT_EQ(both.at("set_aside").size(), 1);
}

TEST_F(ModelCommands, CalibrateImportsAnotherBenchmarksLink) {
  make_profile_and_record();
  write("osu.txt", "# OSU MPI Latency Test v7.1\r\n8 2.0\r\n4096 5.0\r\n");
  const auto profile = halocell("calibrate --json --machine machine.json --import mpi.network=osu.txt").json();
  EXPECT_EQ(profile.at("links").at("mpi.network").at("largest_measured_bytes"), 4096);
  expect_refusal("calibrate --json --machine machine.json --import mpi.network=run.json", "run.json");
}

TEST_F(ModelCommands, AnImportKeepsAllElseOfAnEstimateAndSparesWhatItReads) {
  write("osu.txt", "# OSU MPI Allreduce Latency Test\n8 20.0\n");
  write("sheet.json", R"({"format_version": 2, "data_sheet": {}})");
  ASSERT_EQ(halocell("calibrate --machine gh200-slingshot --import sum.8=osu.txt --output m.json").exit_code, 0);
  const auto seconds_on = [&](const std::string& machine) {
    return halocell("predict --json --size 9000x9000 --steps 1000 --nodes 8 --machine " + machine)
        .json()[0]
        .at("step_seconds")
        .get<double>();
  };
  EXPECT_NEAR(seconds_on("m.json") / seconds_on("gh200-slingshot"), 1, 1e-3);
  expect_refusal("calibrate --machine m.json --import sum.8=osu.txt --output osu.txt", "would replace");
  expect_refusal("calibrate --machine sheet.json --import sum.8=osu.txt --output sheet.json", "would replace");
}

TEST_F(ModelCommands, PredictCountsOnlyWhatAResumeHasLeft) {
  const std::string run = " --rule heat --size 128x128 --checkpoint c.h5 --steps ";
  ASSERT_EQ(halocell("run --backend cpu" + run + "10").exit_code, 0);
  EXPECT_EQ(halocell("predict --json --machine h100-infiniband --resume" + run + "100").json()[0].at("steps"), 90);
}

TEST_F(ModelCommands, FiguresLeaveOutMachinesThatAreTooSmall) {
  ASSERT_EQ(halocell("predict --machine h100-infiniband --rule lbm-d2q9 --size 200000x200000 --steps 1000 --nodes "
                     "1,8,16 --report a.html")
                .exit_code,
            0);
  EXPECT_THAT(read("a.html"), HasSubstr("too little memory for the grid are left out"));
  EXPECT_THAT(read("a.html"), HasSubstr("times the rate on 64 devices"));
}

TEST_F(ModelCommands, PredictWritesEachFigureAsSvgAndPngWithACaption) {
  if (shell("command -v rsvg-convert").exit_code != 0) SKIP_FOR_WANT_OF("rsvg-convert");
  ASSERT_EQ(halocell(kH100 + "--nodes 1..8 --figures figures").exit_code, 0);
  EXPECT_THAT(read("figures/caption.txt"), HasSubstr("H100"));
  for (const std::string stem : {"time", "speed-up", "efficiency", "cost"}) {
    EXPECT_THAT(read("figures/" + stem + ".svg"), HasSubstr("<svg"));
    EXPECT_THAT(read("figures/" + stem + ".png"), StartsWith("\x89PNG"));
  }
}

TEST_F(ModelCommands, ABrowserShowsTheWholeReport) {
  if (shell("command -v chromium").exit_code != 0) SKIP_FOR_WANT_OF("chromium");
  ASSERT_EQ(halocell(kH100 + "--nodes 1..512 --report a.html").exit_code, 0);
  write("a.html", read("a.html") + R"(<script>
    const outside = (box, frame) => box.left < frame.left - 1 || box.right > frame.right + 1;
    const cut = [...document.querySelectorAll('table, svg, svg text')].filter(each =>
        outside(each.getBoundingClientRect(), (each.ownerSVGElement || each.parentElement).getBoundingClientRect()));
    const isBroken = cell => {
      const range = document.createRange();
      range.selectNodeContents(cell);
      return !cell.textContent.includes(' ') && !cell.textContent.includes('-') && range.getClientRects().length > 1;
    };
    cut.push(...[...document.querySelectorAll('th, td')].filter(isBroken));
    document.title = document.querySelectorAll('table').length > 0 ? `cut off: [${cut.map(each => each.textContent)}]` : 'no tables';
    </script>)");
  const Outcome page = shell(
      "chromium --headless --no-sandbox --disable-background-networking --window-size=1280,900 "
      "--user-data-dir=browser --dump-dom a.html");
  EXPECT_THAT(page.out, HasSubstr("<title>cut off: []</title>")) << page.err;
}

TEST_F(ModelCommands, PredictReadsAProfileFromAPipe) {
  make_profile_and_record();
  EXPECT_EQ(
      halocell("predict --json --machine pipe" + kForecastSoup, {.prelude = "mkfifo pipe; cat machine.json >pipe &"})
          .json(),
      halocell("predict --json --machine machine.json" + kForecastSoup).json());
}

TEST_F(ModelCommands, PredictRefusesBadInput) {
  write("broken.json", "{\"format_version\": 1,");
  write("newer.json", "{\"format_version\": 99}");
  expect_refusal("predict" + kForecastSoup, "--machine FILE is missing");
  expect_refusal("predict --machine h200" + kForecastSoup, "h100-infiniband");
  expect_refusal("predict --machine broken.json" + kForecastSoup, "broken.json is a broken machine profile");
  expect_refusal("predict --machine newer.json" + kForecastSoup, "from a newer halocell", {.ranks = 2});
  for (const auto& [flags, words] :
       std::vector<std::pair<std::string, std::string>>{{"--backend cpu", "the profile is of the cuda back end"},
                                                        {"--nodes 4..2", "--nodes must be like"},
                                                        {"--nodes 2 --ranks 2", "does not go with --nodes"},
                                                        {"--nodes 1,2 --split 2x4", "split 2x4 makes 8 blocks"},
                                                        {"--nodes 1048576", "past the limit"},
                                                        {"--network string", "unknown network"},
                                                        {"--set launch_seconds", "NAME=NUMBER"},
                                                        {"--set launch_seconds=nan", "must be from"},
                                                        {"--set speed=1", "has no constant 'speed'"},
                                                        {"--deadline 1s --nodes 1,2", "no count of nodes meets"},
                                                        {"--report a --csv a", "would replace"}}) {
    expect_refusal(kH100 + flags, words);
  }
}

TEST_F(ModelCommands, ValidateCountsEachRecordOnceAndFailsPastItsThreshold) {
  make_profile_and_record();
  const std::string validate = "validate --machine machine.json --json run.json ./run.json ";
  const auto result = halocell(validate + "--max-error 1000 --report v.html --csv v.csv").json();
  ASSERT_EQ(result.at("cases").size(), 1);
  EXPECT_EQ(result.at("median_error"), std::abs(result["cases"][0].at("error").get<double>()));
  EXPECT_EQ(result.at("p90_error"), result.at("median_error"));
  EXPECT_THAT(read("v.csv"), StartsWith("record,nodes,"));
  EXPECT_THAT(read("v.html"), HasSubstr("forecast against measured"));
  EXPECT_EQ(halocell(validate + "--max-error 1000", {.ranks = 2}).json(), result);

  const Outcome failed = halocell(validate + "--set launch_seconds=1 --set tile_seconds=1000");
  EXPECT_EQ(failed.exit_code, 1);
  EXPECT_THAT(failed.err, HasSubstr("past the 25% that --max-error allows"));
  EXPECT_EQ(OrderedJson::parse(failed.out).at("cases").size(), 1);
}

// Runs of built-in rules on an H100, to which the profile was not fitted. The limits lie just above the model's errors,
// and only come down while the kernels stay as they are.
TEST_F(ModelCommands, HeldOutRecordsAreForecastAsCloselyAsEver) {
  ASSERT_EQ(shell("tar xf " + source_path("tests/model/data/h100_records.tar.gz").string()).exit_code, 0);
  const auto found = halocell("validate --json records --machine " + source_path("model/profiles/h100.json").string());
  EXPECT_EQ(found.json().at("cases").size(), 100);
  EXPECT_LT(found.json().at("median_error"), 0.095);
  EXPECT_LT(found.json().at("p90_error"), 0.265);
}

// They timed other kernels than the model counts, so they are no test of its accuracy.
TEST_F(ModelCommands, RecordsOfTheFirstReleaseOpenWithItsProfileAndWithTodays) {
  ASSERT_EQ(shell("tar xf " + source_path("tests/model/data/h100_records_v1.tar.gz").string()).exit_code, 0);
  for (const char* profile : {"model/profiles/h100.json", "tests/model/data/h100_profile_v1.json"}) {
    const auto found = halocell("validate --json records --machine " + source_path(profile).string()).json();
    EXPECT_EQ(found.at("cases").size(), 100);
    EXPECT_LT(found.at("median_error"), 0.1) << profile;
  }
}

TEST_F(ModelCommands, ValidateRefusesWhatIsNoEvidence) {
  make_profile_and_record();
  std::filesystem::create_directory(path("empty"));
  expect_refusal("validate --machine h100-infiniband run.json", "other hardware");
  expect_refusal("validate --machine machine.json machine.json", "machine.json is a broken record");
  expect_refusal("validate --machine machine.json absent.json", "cannot read the record absent.json", {.ranks = 2});
  expect_refusal("validate --machine machine.json empty", "holds no records");
  expect_refusal("validate --machine machine.json run.json --cases 3", "--cases is for runs of its own");
  expect_refusal("validate --machine machine.json run.json --csv run.json", "would replace");
}

TEST_F(ModelCommands, NoCommandReplacesAFileThatItReads) {
  make_profile_and_record();
  write("mine.hpp", "FIELD(int, n);\nSTART {}\nUPDATE {}\n");
  write("own.conf", "quiet\n");
  write("block.rle", "x = 2, y = 2\n2o$2o!\n");
  std::filesystem::create_hard_link(path("mine.hpp"), path("link"));
  const std::string before = shell("cat *").out;
  for (const char* command :
       {"run --size 8x8 --soup 1 --steps 1 --machine machine.json --record machine.json",
        "run --size 8x8 --rule mine.hpp --steps 1 --stats link",
        "run --size 8x8 --soup 1 --steps 1 --config own.conf --record ./own.conf",
        "calibrate --rule mine.hpp --output mine.hpp",
        "predict --machine machine.json --input block.rle --steps 1 --csv block.rle",
        "predict --machine machine.json --rule mine.hpp --size 8x8 --steps 1 --report mine.hpp",
        "validate --machine machine.json --rule mine.hpp --csv mine.hpp", "gather --record run.json --csv run.json"}) {
    expect_refusal(command, "would replace");
  }
  EXPECT_EQ(shell("cat *").out, before);
}

TEST_F(ModelCommands, GatherTakesRecordsFromAPipeAndNothingElseForOne) {
  make_profile_and_record();
  EXPECT_EQ(
      shell("cat run.json | " + program() + " gather --json --record /dev/stdin --csv all.csv").json().at("cases"), 1);
  EXPECT_THAT(read("all.csv"), HasSubstr("\"600x400\""));
  expect_refusal("gather --record machine.json --csv all.csv", "machine.json is a broken record");
}

TEST_F(ModelCommands, ARunRecordsItsForecastFirstAndItsErrorLast) {
  make_profile_and_record();
  const auto run = [&](const std::string& flags) {
    return OrderedJson::parse(
        halocell("run --json --record r.json --machine machine.json" + kForecastSoup + flags).out);
  };
  const OrderedJson record = run("");
  EXPECT_EQ(std::next(record.begin()).key(), "forecast");
  EXPECT_EQ(std::prev(record.end()).key(), "forecast_error");
  const OrderedJson& forecast = record.at("forecast");
  EXPECT_DOUBLE_EQ(record.at("forecast_error").get<double>(),
                   forecast.at("step_seconds").get<double>() / record.at("step_seconds").get<double>() - 1);
  EXPECT_THAT(files(), Not(Contains("r.json.forecast")));

  write("machine.json", OrderedJson::parse(read("machine.json")).dump(8));
  EXPECT_EQ(run("").at("forecast").at("machine_hash"), forecast.at("machine_hash"));
  EXPECT_NE(run("--set tile_seconds=1").at("forecast").at("machine_hash"), forecast.at("machine_hash"));
}

TEST_F(ModelCommands, AForecastIsOnDiskBeforeTheRunEnds) {
  make_profile_and_record();
  const Process job = start(
      "run --backend cpu --threads 1 --size 300x300 --soup 0.5 --steps 1000000000000 --machine machine.json --record "
      "r.json");
  ASSERT_TRUE(eventually([&] { return std::filesystem::exists(path("r.json.forecast")); }));
  EXPECT_GT(OrderedJson::parse(read("r.json.forecast")).at("forecast").at("step_seconds"), 0);
}

TEST_F(ModelCommands, ARunOnOtherHardwareGoesOnWithoutAForecast) {
  const Outcome outcome = halocell("run --json --machine h100-infiniband" + kForecastSoup);
  EXPECT_FALSE(outcome.json().contains("forecast"));
  EXPECT_THAT(outcome.err, HasSubstr("this run has no forecast"));
}

TEST_F(ModelCommands, ARunWarnsOfALinkFarSlowerThanItsProfile) {
  make_profile_and_record();
  // No machine packs, sends and unpacks 32 MB in the 0.1 ms that is left when all of that is said to be free.
  std::string run =
      "run --backend cpu --threads 1 --size 131072x2048 --split 1x2 --halo-depth 1000 --overlap off --soup 0.5 --steps "
      "1 "
      "--machine machine.json";
  for (const char* time : {"copy", "whole_run", "partial_run", "scattered_row", "row"}) {
    run += fmt::format(" --set {}_seconds=0", time);
  }
  run += " --set processor_bytes_per_second=1e18 --set mpi.node.bytes_per_second=1e18 --set mpi.node.latency_seconds=";
  const std::string warning = "link mpi.node is far slower than the profile says";
  const Outcome slow = halocell(run + "0", {.ranks = 2});
  EXPECT_TRUE(slow.exit_code == 0 && occurrences(slow.err, warning) == 1) << slow;
  const Outcome expected = halocell(run + "1000", {.ranks = 2});
  EXPECT_TRUE(expected.exit_code == 0 && occurrences(expected.err, warning) == 0) << expected;
}

}  // namespace
}  // namespace halocell::test
