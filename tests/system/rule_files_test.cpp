// A rule's file or parameters, on their way through runs, checkpoints, records and ranks.
#include <nlohmann/json.hpp>
#include <png.h>

#include "io/record/record_json.hpp"
#include "rules/catalogue.hpp"
#include "tests/support/drift_table.hpp"
#include "tests/system/program.hpp"

namespace halocell::test {
namespace {

namespace fs = std::filesystem;

using ::testing::ElementsAre;

const std::string kRun = "run --backend reference --json ";
const std::string kTableSoup = "--size 20x10 --soup 0.5 ";

class RuleFiles : public ProgramTest {
 protected:
  RuleFiles() {
    for (const char* folder : {"rules", "patterns"}) fs::create_directory(path(folder));
    write("rules/Drift.rule", drift_table(1));
    write("patterns/dot.rle", "x = 1, y = 1, rule = Drift:T9,1\nB!\n");
  }

  /// The column of the one live cell.
  std::size_t column_after(const std::string& flags) const {
    halocell(kRun + "--output end.npy " + flags).json();
    const std::string bytes = read("end.npy");
    return bytes.substr(bytes.size() - 9).find('\2');
  }

  std::vector<Colour> pixels_after(const std::string& flags) const {
    halocell(kRun + "--steps 0 --output end.png " + flags).json();
    png_image image{};
    image.version = PNG_IMAGE_VERSION;
    EXPECT_NE(png_image_begin_read_from_file(&image, path("end.png").c_str()), 0);
    image.format = PNG_FORMAT_RGB;
    std::vector<Colour> pixels(std::size_t{image.width} * image.height);
    EXPECT_NE(png_image_finish_read(&image, nullptr, pixels.data(), 0, nullptr), 0);
    return pixels;
  }
};

TEST_F(RuleFiles, ThePatternsOwnFolderComesBeforeRuleDir) {
  const std::string flags = "--input patterns/dot.rle --steps 2 ";
  expect_refusal(kRun + flags, "dot.rle:1: unknown rule 'Drift'");
  EXPECT_EQ(column_after(flags + "--rule-dir rules"), 6U);
  write("patterns/Drift.rule", drift_table(-1));
  EXPECT_EQ(column_after(flags + "--rule-dir rules"), 2U);
  EXPECT_EQ(column_after(flags + "--rule rules/Drift.rule"), 6U);
  expect_refusal(kRun + flags + "--rule-dir absent", "--rule-dir absent is not a folder");
}

TEST_F(RuleFiles, APatternCannotNameAPath) {
  write("patterns/dot.rle", "x = 1, y = 1, rule = rules/Drift.rule\nB!\n");
  expect_refusal(kRun + "--input patterns/dot.rle --steps 1", "unknown rule");
}

TEST_F(RuleFiles, APathMayHaveAColonAndASuffix) {
  fs::rename(path("rules"), path("12:30"));
  EXPECT_EQ(halocell(kRun + kTableSoup + "--steps 1 --rule 12:30/Drift.rule").json()["rule"], "Drift");
  const nlohmann::json record = halocell(kRun + "--soup 0.5 --steps 1 --rule 12:30/Drift.rule:P7,5").json();
  EXPECT_EQ(record["size"], nlohmann::json({7, 5}));
  EXPECT_EQ(record["boundary"], "dead");
}

TEST_F(RuleFiles, ACheckpointBringsItsRuleHoweverLongAndResumesOnlyWithThat) {
  std::string padding;  // Past the 64 kB of a plain HDF5 attribute.
  for (int i = 0; i < 6000; ++i) padding += fmt::format("var unused{}={{0}}\n", i);
  write("rules/Drift.rule", drift_table(1) + padding);
  const std::string flags = "--input patterns/dot.rle --rule-dir rules --checkpoint saved.h5 --resume ";
  EXPECT_EQ(column_after(flags + "--steps 1"), 5U);
  write("rules/Drift.rule", drift_table(1) + "# A remark is no change.\r\n" + padding);
  EXPECT_EQ(column_after(flags + "--steps 2"), 6U);
  write("rules/Drift.rule", drift_table(-1));
  expect_refusal(kRun + flags + "--steps 3", "its rule's source is");

  write("Drift.rule", drift_table(-1));
  EXPECT_EQ(column_after("--input saved.h5 --steps 2"), 8U);
  EXPECT_EQ(column_after("--input saved.h5 --steps 2 --rule Drift"), 4U);
}

TEST_F(RuleFiles, ARecordOpensWithoutTheFile) {
  halocell(kRun + kTableSoup + "--steps 1 --rule rules/Drift.rule --record run.json").json();
  const std::string identity = rules::find_rule(path("rules/Drift.rule").string(), {})->identity();
  fs::remove_all(path("rules"));
  EXPECT_EQ(io::read_record(path("run.json")).problem.rule->identity(), identity);
}

TEST_F(RuleFiles, RanksWithDifferentTablesOfOneNameStop) {
  for (const int rank : {0, 1}) {
    fs::create_directory(path(std::to_string(rank)));
    write(fmt::format("{}/Drift.rule", rank), drift_table(2 * rank - 1));
  }
  expect_refusal(kRun + kTableSoup + "--steps 1 --rule Drift.rule", "its problem differs from rank 0's",
                 {.ranks = 2, .prelude = "cd $rank"});
}

TEST_F(RuleFiles, PicturesHaveTheRulesColours) {
  write("row.rle", "x = 6, y = 1, rule = Drift:T6,1\n2.AB.A!\n");
  const std::string flags = "--input row.rle --rule-dir rules ";
  EXPECT_THAT(pixels_after(flags + "--window 1,0,3,1"), ElementsAre(Colour{}, Colour{255, 0, 0}, Colour{255, 255, 0}));

  write("rules/Drift.rule", drift_table(1) + "@COLORS\n0 255 255 255\n1 0 0 255\n2 100 0 55\n");
  const Colour white{255, 255, 255};
  // Half of the last pixel is alive, which would make a grey of 192.
  const auto scaled = ElementsAre(white, Colour{50, 0, 155}, Colour{63, 63, 255});
  EXPECT_THAT(pixels_after(flags + "--picture-size 3 --output saved.h5"), scaled);
  EXPECT_THAT(pixels_after("--input saved.h5 --window 0,0,6,1 --picture-size 3"), scaled);
  EXPECT_THAT(pixels_after(flags + "--window 1,0,3,1"), ElementsAre(white, Colour{0, 0, 255}, Colour{100, 0, 55}));
}

TEST_F(RuleFiles, ParametersGoIntoRecordsAndCheckpoints) {
  const std::string run = kRun + kTableSoup + "--rule forest-fire --checkpoint saved.h5 --resume ";
  halocell(run + "--param growth=0.1 --param lightning=0.3 --steps 1 --record run.json").json();
  EXPECT_EQ(io::read_record(path("run.json")).problem.rule->title(), "forest-fire (growth=0.1,lightning=0.3)");
  expect_refusal(run + "--param growth=0.1 --steps 2", "its set of parameters is");
  for (const std::string rule : {"", "--rule forest-fire "}) {
    EXPECT_EQ(halocell(kRun + rule + "--input saved.h5 --param lightning=0 --steps 0").json()["parameters"],
              nlohmann::json({{"growth", 0.1}, {"lightning", 0}}));
  }
}

TEST_F(RuleFiles, ParametersThatCannotApplyAreRefused) {
  expect_refusal(kRun + kTableSoup + "--steps 1 --param p=1", "rule 'B3/S23' has no parameter 'p'");
  expect_refusal(kRun + kTableSoup + "--steps 1 --param p=1 --param P=2", "--param p is given more than once");
  expect_refusal("calibrate --json --rule Life --rule Seeds --param p=1", "a parameter of no rule that --rule names");
  // A flag replaces one of the file's parameters, and leaves the others.
  write("run.conf", "rule = ising\nparam = temperature=1\nparam = q=1\n");
  expect_refusal(kRun + kTableSoup + "--steps 1 --config run.conf --param temperature=2", "has no parameter 'q'");
}

TEST_F(RuleFiles, TheRulesCommandListsTheNames) {
  EXPECT_THAT(halocell("rules").out, ::testing::ContainsRegex("HighLife +B36/S23 "));
  const nlohmann::json list = halocell("rules --json").json();
  const auto wire =
      std::find_if(list.begin(), list.end(), [](const auto& rule) { return rule["name"] == "WireWorld"; });
  ASSERT_NE(wire, list.end());
  EXPECT_EQ((*wire)["states"], 4);
  EXPECT_EQ((*wire)["parameters"], nlohmann::json::array());
}

TEST_F(RuleFiles, TheRulesCommandShowsWhatEachRuleCompilesTo) {
  const auto list = halocell("rules --json WireWorld 5,34,45,34,58 W30 fhp").json();
  ASSERT_EQ(list.size(), 4);
  EXPECT_EQ(list[0]["skeleton"], "bit-sliced");
  EXPECT_EQ(list[0]["planes"], 2);
  EXPECT_LE(list[0]["gates"], 10);
  EXPECT_EQ(list[1]["skeleton"], "running sums");
  EXPECT_EQ(list[1]["bound_by"], "logic");
  EXPECT_EQ(list[2]["gates"], 1);
  EXPECT_EQ(list[2]["bound_by"], "memory");
  EXPECT_LT(list[3]["forecast_cells_per_second"], list[3]["memory_bound_cells_per_second"]);
}

}  // namespace
}  // namespace halocell::test
