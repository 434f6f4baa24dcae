// --stop-when, and the minima and maxima that it often goes by.
#include <nlohmann/json.hpp>

#include <set>

#include "base/text.hpp"
#include "tests/system/program.hpp"

namespace halocell::test {
namespace {

using nlohmann::json;
using ::testing::HasSubstr;

class StopWhen : public ProgramTest {
 protected:
  json run(const std::string& flags, const Launch& launch = {}) const {
    return halocell("run --json --threads 1 " + flags, launch).json();
  }

  const std::string decay =
      "--backend reference --rule domany-kinzel --param p1=0.6 --param p2=0.6 --size 96 --soup 1 ";
};

TEST_F(StopWhen, EndsAtTheFirstMeasurementWhereItHolds) {
  run(decay + "--steps 60 --stats-every 2 --stats all.csv");
  std::vector<std::pair<int, int>> rows;
  for (const std::string& line : split(trimmed(read("all.csv")), "\n")) {
    if (!line.starts_with("gen")) rows.emplace_back(std::stoi(line), std::stoi(split(line, ",")[1]));
  }
  const int middle = rows[5].second;
  const auto expect_end = [&](const std::string& name, const std::string& sign, int value, const auto& holds) {
    const auto first = std::ranges::find_if(rows, holds, &std::pair<int, int>::second);
    const json record = run(fmt::format("{}--steps 60 --stats-every 2 --stop-when '{}{}{}'", decay, name, sign, value));
    EXPECT_EQ(record.at("generation"), first->first) << name << sign;
    EXPECT_EQ(record.at("ended_by"), "condition");
    EXPECT_EQ(record.at("condition"), fmt::format("{} {} {}", name, trimmed(sign), value));
  };
  expect_end("population", " <= ", middle, [&](int n) { return n <= middle; });
  expect_end("population", "<", middle, [&](int n) { return n < middle; });
  expect_end("state_1", "== ", middle, [&](int n) { return n == middle; });
  expect_end("state_0", ">=", 96 - middle, [&](int n) { return n <= middle; });
  expect_end("state_0", " >", 96 - middle, [&](int n) { return n < middle; });
  expect_end("density", "==", 1, [](int n) { return n == 96; });
  EXPECT_FALSE(run(decay + "--steps 9 --stop-when 'density > 1'").contains("ended_by"));
}

TEST_F(StopWhen, EachReplicaEndsAsItWouldAloneAcrossResumesAndRanks) {
  write("run.conf", "stop-when = density > 2\nstop-when = 'population<=20'  # the second\n");
  const std::string flags = decay + "--config run.conf --replicas seed=1..4 --frames-every 6 ";
  const auto files = [](const std::string& name) {
    return fmt::format("--output {0}.npy --stats {0}.csv --frames {0}-frame.npy ", name);
  };
  const json whole = run(flags + files("whole") + "--steps 500");
  std::set<int> ends;
  for (const json& replica : whole.at("replicas")) {
    const json alone = run(fmt::format("{}--steps 500 --config run.conf --seed {}", decay, replica.at("seed").dump()));
    for (const char* key : {"generation", "checksum", "condition"}) EXPECT_EQ(replica.at(key), alone.at(key)) << key;
    ends.insert(alone.at("generation").get<int>());
  }
  ASSERT_GT(ends.size(), 2);
  EXPECT_EQ(whole.at("generation"), *ends.rbegin());

  const auto first =
      std::ranges::min_element(whole.at("replicas"), {}, [](const json& each) { return each.at("generation"); });
  const auto cells_of_first = [&](const std::string& file) {
    return read(file).substr(read(file).size() - 96 * (4 - first->at("replica").get<std::size_t>()), 96);
  };
  const std::string last_frame = fmt::format("-frame-{:08}.npy", *ends.rbegin() / 6 * 6);
  EXPECT_EQ(cells_of_first("whole" + last_frame), cells_of_first("whole.npy"));

  const std::string piece = flags + files("pieces") + "--checkpoint c.h5 --resume --steps ";
  run(piece + std::to_string(*ends.begin() + 1), {.ranks = 2});
  expect_refusal("run " + replaced(piece, "--config run.conf", "--stop-when 'population<9'") + "500",
                 "has ended by --stop-when 'density > 2' --stop-when 'population <= 20', so that must stay");
  EXPECT_EQ(run(piece + "500 --split 2x1", {.ranks = 2}).at("replicas"), whole.at("replicas"));
  for (const std::string& name : std::vector<std::string>{".npy", ".csv", last_frame})
    EXPECT_EQ(read("pieces" + name), read("whole" + name)) << name;
}

TEST_F(StopWhen, AJobKeepsItsQuotes) {
  const Outcome drafted = halocell(
      "submit --machine h100-infiniband --nodes 1 --job-dir job --dry-run -- --size 64x64 "
      "--soup 0.5 --steps 9 --stop-when 'population <= 10' --burn-in 1 --derive 'v=var(density) * 2'");
  ASSERT_EQ(drafted.exit_code, 0) << drafted;
  const std::string script = std::filesystem::exists(path("job/job.sbatch")) ? read("job/job.sbatch") : drafted.out;
  EXPECT_THAT(script, HasSubstr("population <= 10'"));
  EXPECT_THAT(script, HasSubstr("v=var(density) * 2'"));
}

TEST_F(StopWhen, MistakesAreRefused) {
  const std::string run = "run --backend reference --rule ising --size 8x8 --soup 1 --steps 1 --stop-when ";
  expect_refusal(run + "'heat < 1'", "ising has no 'heat'. It has: energy, magnetisation, abs_magnetisation");
  for (const std::string text : {"'energy = 1'", "'energy < nan'", "'< 1'", "'energy <'", "'energy < 1 2'"})
    expect_refusal(run + text, "like 'population <= 10'");
  expect_refusal(run + "energy", "it needs its quotes");
  expect_refusal(run + "'v > 1' --burn-in 0 --derive 'v=var(energy)'", "v is made of means");
}

class Extremes : public StopWhen {
 protected:
  /// Each value is known: u = gain^generation * (x - 5.5 y + 3), on 37 x 10 cells.
  void expect_exact(const std::string& layout, const Launch& launch = {}) const {
    write("ramp.hpp", R"(
      PARAMETER(double, gain, 1, -2, 1e9, "");
      FIELD(double, u);
      START { cell.u = x - 5.5 * y + 3; }
      UPDATE { cell.u *= gain; }
      MINIMUM(lowest) { return cell.u; }
      MEAN(middle) { return cell.u; }
      MAXIMUM(highest) { return cell.u; }
      MAXIMUM(below) { return -1 - fabs(cell.u - at(1, 0).u); }
      MINIMUM(when) { return generation; }
      MAXIMUM(broken) { return x == 20 && y == 7 ? sqrt(-fabs(cell.u)) : 1; }
    )");
    const json replicas =
        run("--rule ramp.hpp --size 37x10 --steps 101 --replicas gain=-1,1,1e9 --stop-when 'highest > 1e3' " + layout,
            launch)
            .at("replicas");
    EXPECT_EQ(
        replicas[0].at("observables"),
        json::parse(R"({"lowest": -39, "middle": 3.75, "highest": 46.5, "below": -2, "when": 101, "broken": null})"));
    EXPECT_EQ(replicas[1].at("observables").at("lowest"), -46.5);
    // Had it gone on unchecked, it would have overflowed.
    EXPECT_EQ(replicas[2].at("observables").at("highest"), 39e9);
    EXPECT_EQ(replicas[2].at("observables").at("when"), 1);
  }
};

TEST_F(Extremes, AreExactOnAnyLayout) {
  expect_exact("--backend reference");
  expect_exact("--backend cpu --slices 4 --split 2x2 --halo-depth 2");
  expect_exact("--backend cpu --split 1x2", {.ranks = 2});
  expect_exact("--backend cpu", {.ranks = 2});
}

TEST_F(Extremes, BelongToEachReplicaInThreeDimensions) {
  write("cube.hpp", R"(
    DIMENSIONS(3);
    PARAMETER(int, gain, 1, -9, 9, "");
    FIELD(int, n);
    START { cell.n = x + 10 * y + 100 * z; }
    UPDATE { cell.n += gain; }
    MAXIMUM(top) { return cell.n; }
  )");
  for (const std::string layout : {"", "--slices 2", "--slices 2 --split 1x2x1x1"}) {
    const json replicas =
        run("--backend cpu --rule cube.hpp --size 4x5x6 --steps 9 --replicas gain=-1,2 --stop-when 'top>=549' " +
            layout)
            .at("replicas");
    EXPECT_EQ(replicas[0].at("observables").at("top"), 534) << layout;
    EXPECT_EQ(replicas[1].at("observables").at("top"), 549) << layout;
    EXPECT_EQ(replicas[1].at("generation"), 3) << layout;
  }
}

using GpuExtremes = Extremes;

TEST_F(GpuExtremes, AreExact) {
  SKIP_WITHOUT_GPU();
  expect_exact("--backend cuda");
  expect_exact("--backend cuda --slices 4 --split 2x2");
}

}  // namespace
}  // namespace halocell::test
