// Tables, CSV, charts and pages.
#include "report/report.hpp"

#include <nlohmann/json.hpp>

#include "base/csv.hpp"
#include "base/text.hpp"
#include "report/figures.hpp"
#include "report/plot.hpp"
#include "report/tables.hpp"
#include "tests/model/jobs.hpp"

namespace halocell::test {
namespace {

using namespace model;
using ::testing::Contains;
using ::testing::ContainsRegex;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;

std::vector<Forecast> rows_on(const Machine& machine, const Problem& problem, const std::vector<Index>& nodes) {
  std::vector<Allocation> allocations(nodes.size());
  for (std::size_t i = 0; i < nodes.size(); ++i) allocations[i].nodes = nodes[i];
  return forecast_scaling(machine, {problem}, allocations, Scaling::kStrong);
}

/// The numbers up the side of a chart of two dots.
std::vector<std::string> ticks_up(report::Axis::Scale scale, double least, double most) {
  const std::string svg =
      report::plot_svg("", {}, {"", scale}, {{"", report::Series::kDots, 0, {{1, least, ""}, {2, most, ""}}}});
  constexpr std::string_view kMark = "text-anchor=\"end\" >";
  std::vector<std::string> ticks;
  for (std::size_t at = svg.find(kMark); at != std::string::npos; at = svg.find(kMark, at)) {
    at += kMark.size();
    ticks.push_back(svg.substr(at, svg.find('<', at) - at));
  }
  return ticks;
}

TEST(Charts, HaveRoundTicksThatJustHoldTheirDots) {
  EXPECT_THAT(ticks_up(report::Axis::kLinear, 3, 112), ElementsAre("0", "20", "40", "60", "80", "100", "120"));
  EXPECT_THAT(ticks_up(report::Axis::kLinear, -12, 22), ElementsAre("-20", "-10", "0", "10", "20", "30"));
  EXPECT_THAT(ticks_up(report::Axis::kLinear, 0, 0), Contains("1"));
  EXPECT_THAT(ticks_up(report::Axis::kLog10, 0.22, 0.45), ElementsAre("0.2", "0.3", "0.4", "0.5"));
  EXPECT_THAT(ticks_up(report::Axis::kLog10, 0.21, 2.1), ElementsAre("0.2", "0.5", "1", "2", "5"));
  EXPECT_THAT(ticks_up(report::Axis::kLog10, 0.05, 70), ElementsAre("0.01", "0.1", "1", "10", "100"));
  EXPECT_THAT(ticks_up(report::Axis::kLog10, 1, 1), ElementsAre("1", "2"));
  EXPECT_THAT(ticks_up(report::Axis::kLog2, 8, 48), ElementsAre("8", "16", "32", "64"));
  EXPECT_LE(ticks_up(report::Axis::kLog2, 1, 1 << 20).size(), 9);
  EXPECT_LE(ticks_up(report::Axis::kLog10, 1e-9, 1e40).size(), 9);
}

TEST(Reports, KeepTextAsText) {
  const std::string hostile = "=<script>alert('\"&')</script>";
  Machine machine = h100();
  machine.name = hostile;
  const std::vector<Forecast> rows = rows_on(machine, life(9000, 9000, 100), {1, 2});
  const Validation validation({{hostile, rows[0], 1, 2, 0.5}, {"a,b\nc", rows[1], 1, 2, 0.5}});
  for (const std::string& page :
       {report::scaling_report(machine, rows, validation.cases), report::validation_report(machine, validation),
        report::plot_svg(hostile, {hostile}, {hostile}, {{hostile, report::Series::kDots, 0, {{1, 1, hostile}}}}),
        report::shares_svg(hostile, {hostile}, {{hostile, {1}, hostile}})}) {
    EXPECT_THAT(page, Not(HasSubstr("<script")));
    EXPECT_THAT(page, HasSubstr("=&#60;script&#62;alert(&#39;&#34;&#38;&#39;)"));
    EXPECT_THAT(page, Not(ContainsRegex("(src|href)=")));
  }
  EXPECT_THAT(report::to_csv(validation), HasSubstr("\n\"'=<script>alert('\"\"&')</script>\",1,8,"));
  EXPECT_THAT(report::to_csv(validation), HasSubstr("\n\"a,b\nc\",2,16,"));
  EXPECT_EQ(nlohmann::json::parse(report::to_json(validation))["cases"][0]["record"], hostile);
  for (const std::string formula : {"+1", "-1", "@a", "\t=1"}) EXPECT_EQ(csv_text(formula), "\"'" + formula + "\"");
}

TEST(Reports, HoldOnlyFiniteNumbersForEmptyAndEndlessRuns) {
  for (const Index steps : {Index{0}, Index{1}, kMaxGenerations}) {
    const std::vector<Forecast> rows = rows_on(h100(), life(64, 64, steps), {1, 4});
    for (const std::string& text : {report::to_json(rows), report::to_csv(rows), report::to_text(rows),
                                    report::scaling_report(h100(), rows, {})}) {
      EXPECT_THAT(text, Not(ContainsRegex("[^a-z](nan|inf)[^a-z]|\"(step|total|low|high)_seconds\": null")));
    }
  }
}

TEST(Reports, CaptionTheirFiguresWithTheHardwareAndAllThatIsAssumed) {
  Machine machine = h100();
  use_network_preset(machine, "slingshot");
  override_constant(machine, "launch_seconds", 1e-5);
  const std::string caption = report::caption_of(machine, rows_on(machine, life(9000, 9000, 100), {1, 2}));
  for (const char* words : {"H100", "estimated", "the network is slingshot", "launch_seconds is set to 1e-05"})
    EXPECT_THAT(caption, HasSubstr(words));
}

TEST(Tables, FitAWideTerminalAndExplainEachMarkOnce) {
  Machine machine = h100();
  machine.estimate = false;
  machine.largest_measured_cells = 1e10;
  machine.measured_devices = 2;
  use_network_preset(machine, "cloud-ethernet");
  const std::vector<Forecast> rows = rows_on(machine, life(2'000'000, 2'000'000, 100'000), {1, 8, 64, 512});
  const Table table = report::table_of(rows);
  for (const std::string& line : split(aligned(table), "\n")) EXPECT_LE(line.size(), 120) << line;

  const std::vector<std::string> lines = split(report::to_text(rows), "\n");
  const auto mark_of = [&](const std::string& words) {
    const auto explains = [&](const std::string& line) { return line.ends_with(words); };
    EXPECT_EQ(std::ranges::count_if(lines, explains), 1) << words;
    const auto line = std::ranges::find_if(lines, explains);
    return line == lines.end() ? "none" : line->substr(0, 1);
  };
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const std::string& marks = table[i + 1].back();
    EXPECT_EQ(marks.size(), 1 + rows[i].unmeasured.size());
    EXPECT_THAT(marks, HasSubstr(mark_of("bound by " + rows[i].bottleneck)));
    for (const std::string& what : rows[i].unmeasured) EXPECT_THAT(marks, HasSubstr(mark_of("unmeasured: " + what)));
  }
  EXPECT_THAT(table[1], Contains(::testing::EndsWith("GB!")));
  EXPECT_EQ(mark_of("does not fit in memory"), "!");
}

TEST(Tables, SayWhereDevicesStopPayingWhateverTheOrderOfTheRows) {
  const Problem problem = life(200'000, 200'000, 100'000);
  const auto in_order = report::remarks_on(h100(), rows_on(h100(), problem, {1, 2, 4096}));
  EXPECT_THAT(in_order, Contains(HasSubstr("stop paying after 16: on 32768")));
  EXPECT_EQ(report::remarks_on(h100(), rows_on(h100(), problem, {4096, 1, 2})), in_order);
}

TEST(Tables, SayThatAnUnboundedPatternsForecastIsItsWorstCase) {
  Problem problem = life(9000, 9000, 100);
  const auto says_so = Contains(HasSubstr("fastest possible growth"));
  EXPECT_THAT(report::remarks_on(h100(), rows_on(h100(), problem, {1})), Not(says_so));
  problem.plane.emplace();
  EXPECT_THAT(report::remarks_on(h100(), rows_on(h100(), problem, {1})), says_so);
}

}  // namespace
}  // namespace halocell::test
