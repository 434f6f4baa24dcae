// Maps of means, histograms, correlations and clusters, as the program writes them.
#include <nlohmann/json.hpp>

#include <cmath>
#include <numeric>

#include "base/text.hpp"
#include "io/rasters/geotiff_writer.hpp"
#include "io/rasters/raster.hpp"
#include "tests/support/naive_analyses.hpp"
#include "tests/support/npy_bytes.hpp"
#include "tests/system/program.hpp"

namespace halocell::test {
namespace {

using ::testing::HasSubstr;
using ::testing::StartsWith;

/// Patches of four values that drift about, far from 0 so that a careless sum of squares would cancel.
constexpr const char* kPatches = R"(
FIELD(double, u);
PARAMETER(double, step, 0.25);
START { cell.u = 1e6 + step * random_below(4); }
UPDATE { if (chance(0.5)) cell.u = inside(1, 0) && chance(0.5) ? at(1, 0).u : inside(0, -1) ? at(0, -1).u : cell.u; }
MEAN(odd) { return x == 0 && y < 2 ? (y == 0 ? 0 / (cell.u - cell.u) : -1 / (cell.u - cell.u)) : x % 3; }
)";

/// A fire that wanders on after it is all but out, so a replica's cells depend on when it stops.
constexpr const char* kEmbers = R"(
FIELD(uint8_t, s, 0, 2);
START { cell.s = x % 8 == 0 && y % 8 == 0; }
UPDATE {
  if (cell.s == 1) cell.s = 2;
  else if (cell.s == 2) cell.s = chance(0.02) ? 0 : 2;
  else if (at(-1, 0).s == 1 || at(1, 0).s == 1 || at(0, -1).s == 1 || at(0, 1).s == 1) cell.s = chance(0.45);
}
TOTAL(burning) { return cell.s == 1; }
MEAN(burnt) { return cell.s != 0; }
)";

class Analyses : public ProgramTest {
 protected:
  void SetUp() override {
    write("patches.hpp", kPatches);
    write("embers.hpp", kEmbers);
  }

  nlohmann::json run(const std::string& flags, const Launch& launch = {}) const {
    const bool has_backend = flags.find("--backend") != std::string::npos;
    return halocell("run --json --threads 1 " + flags + (has_backend ? "" : " --backend cpu"), launch).json();
  }

  /// Without the heading.
  std::vector<std::vector<std::string>> rows(const std::string& name) const {
    std::vector<std::vector<std::string>> all;
    for (const std::string& line : split(trimmed(read(name)), "\n")) all.push_back(split(line, ","));
    return {all.begin() + 1, all.end()};
  }

  static std::string every_file(const std::string& name) {
    return fmt::format(
        " --mean-map {0}.npy --mean-map {0}.tif --mean-map {0}.png --histogram {0}-h.csv --correlation {0}-c.csv "
        "--cluster-sizes {0}-z.csv --cluster-stats {0}-s.csv --max-distance 30 --cluster-neighbours all ",
        name);
  }
  void expect_the_same_files(const std::string& one, const std::string& other) const {
    for (const std::string end : {".npy", ".tif", ".png", "-h.csv", "-c.csv", "-z.csv", "-s.csv"})
      EXPECT_EQ(read(one + end), read(other + end)) << other << end;
  }
  void expect_the_same_on(const std::string& layout, const Launch& launch = {}) const {
    for (const std::string problem : {"--rule patches.hpp --size 45x22 --replicas seed=1..3 --analyse-every 4",
                                      "--rule embers.hpp --size 150x24 --replicas seed=1..3 --pool-seeds",
                                      "--rule 3D4,5/5 --soup 0.3 --size 37x9x6 --boundary torus,dead,torus"}) {
      run(fmt::format("{} --steps 6{}", problem, every_file("one")));
      run(fmt::format("{} --steps 6{}{}", problem, every_file("many"), layout), launch);
      expect_the_same_files("one", "many");
    }
  }
  void expect_the_mean_of_runs_alone(const std::string& layout) const {
    constexpr int kRuns = 4;
    const std::string fire = "--rule embers.hpp --size 24x16 --stop-when 'burning == 0' ";
    std::vector<double> expected(Index{24} * 16);
    std::vector<int> endings;
    for (int seed = 1; seed <= kRuns; ++seed) {
      endings.push_back(run(fire + fmt::format("--steps 200 --seed {} --output alone.npy", seed)).at("generation"));
      const auto cells = npy_items<std::uint8_t>(read("alone.npy"));
      for (std::size_t i = 0; i < cells.size(); ++i) expected[i] += cells[i] != 0 ? 1.0 / kRuns : 0;
    }
    ASSERT_LT(std::ranges::min(endings) + 2, std::ranges::max(endings));
    const std::string all = fire + layout + " --replicas seed=1..4 --mean-map burnt=map.npy ";
    run(all + "--steps 200");
    EXPECT_EQ(npy_items<double>(read("map.npy")), expected);
    run(all + fmt::format("--checkpoint c.h5 --steps {}", std::ranges::min(endings) + 1));
    EXPECT_NE(npy_items<double>(read("map.npy")), expected);
    run(all + "--checkpoint c.h5 --resume --steps 200");
    EXPECT_EQ(npy_items<double>(read("map.npy")), expected);
  }
};

class GpuAnalyses : public Analyses {
 protected:
  void SetUp() override {
    SKIP_WITHOUT_GPU();
    Analyses::SetUp();
  }
};

TEST_F(Analyses, AMapOfStoppedReplicasIsTheMeanOfTheirRunsAlone) {
  expect_the_mean_of_runs_alone("--slices 2 --split 1x1x2");
}
TEST_F(GpuAnalyses, AMapOfStoppedReplicasIsTheMeanOfTheirRunsAlone) {
  expect_the_mean_of_runs_alone("--backend cuda --slices 2 --split 1x1x2");
}

TEST_F(Analyses, RanksWriteTheFilesOfOneProcess) {
  expect_the_same_on("--slices 2 --split 3x2x1", {.ranks = 3});
  expect_the_same_on("--backend reference --split 2x1x2", {.ranks = 4});
}
TEST_F(GpuAnalyses, SlicesWriteTheFilesOfTheCpu) {
  expect_the_same_on("--backend cuda");
  expect_the_same_on("--backend cuda --slices 4 --split 2x1x2");
}

TEST_F(Analyses, ReplicasInThreeDimensionsHaveTheirOwnClustersAndPairs) {
  const std::string cubes = "--rule 3D4,5/5 --soup 0.3 --size 9x8x5 --boundary reflect,dead,torus --steps 2 ";
  run(cubes + "--replicas seed=1..3" + every_file("one"));
  run(cubes + "--replicas seed=1..3 --split 2x1x1x2" + every_file("many"), {.ranks = 4});
  expect_the_same_files("one", "many");
  run(cubes + "--seed 2" + every_file("alone"));
  for (const std::string end : {"-c.csv", "-z.csv"}) {
    const std::string alone = read("alone" + end);
    EXPECT_THAT(read("one" + end), HasSubstr(replaced(alone.substr(alone.find('\n') + 1), "\n", ",1,2\n")));
  }
}

TEST_F(Analyses, AFieldsFilesAgreeWithItsArray) {
  run("--rule patches.hpp --size 45x22 --boundary torus,dead --steps 9 --slices 4 --output u.npy" + every_file("u2"));
  const NaiveValues cells{{45, 22, 1}, {true, false, false}, npy_items<double>(read("u.npy"))};
  EXPECT_EQ(npy_items<double>(read("u2.npy")), cells.values);
  std::map<Index, Index> expected;
  std::map<Index, Index> found;
  cells.add_clusters(true, false, expected);
  for (const auto& row : rows("u2-z.csv")) found[std::stol(row[1])] = std::stol(row[2]);
  EXPECT_EQ(found, expected);
  const double mean = std::reduce(cells.values.begin(), cells.values.end()) / (45 * 22);
  const auto correlations = rows("u2-c.csv");
  ASSERT_EQ(correlations.size(), 31 + 22);
  for (const auto& row : correlations) {
    NaiveValues::Pairs pairs;
    cells.add_pairs(row[1] == "x" ? kX : kY, std::stol(row[2]), mean, pairs);
    EXPECT_NEAR(std::stod(row[4]), pairs.products / real(pairs.count), 1e-9);
    EXPECT_DOUBLE_EQ(std::stod(row[5]), std::stod(row[4]) / std::stod(correlations[0][4]));
    EXPECT_EQ(std::stod(row[6]), real(pairs.equal) / real(pairs.count));
  }
  EXPECT_EQ(rows("u2-h.csv").size(), 100);
}

TEST_F(Analyses, ValuesOutsideTheBinsAreCounted) {
  const std::string odd = "--rule patches.hpp --size 4x2 --steps 0 --histogram odd=h.csv ";
  run(odd + "--cluster-stats odd=s.csv --correlation odd=c.csv --max-distance 1 --mean-map odd=m.npy");
  EXPECT_EQ(read("h.csv"),
            "generation,low,high,count,fraction\n0,-inf,0,1,0.125\n0,0,1,2,0.25\n0,1,2,2,0.25\n0,2,3,2,0.25\n"
            "0,nan,nan,1,0.125\n");
  EXPECT_EQ(read("s.csv"),
            "generation,clusters,cells,mean_size,weighted_mean_size,largest\n0,3,5,1.6666666666666667,1.8,2\n");
  EXPECT_THAT(read("c.csv"), HasSubstr("\n0,y,1,8,nan,nan,0.75\n"));
  EXPECT_TRUE(std::isnan(npy_items<double>(read("m.npy"))[0]));
  EXPECT_EQ(npy_items<double>(read("m.npy"))[2], 2);
  run(odd + "--bins odd=0.1,1,3");
  EXPECT_THAT(read("h.csv"),
              HasSubstr("\n0,-inf,0.1,3,0.375\n0,0.1,0.4,0,0\n0,0.4,0.7,0,0\n0,0.7,1,2,0.25\n0,1,inf,2,"));
  run(odd + "--bins 0.01,100,4,log");
  EXPECT_THAT(read("h.csv"), HasSubstr("\n0,0.1,1,0,0\n0,1,10,4,0.5\n"));
}

TEST_F(Analyses, ReplicasHaveTheRowsOfTheirRunsAloneOrShareThem) {
  const std::string patches = "--rule patches.hpp --size 20x10 --steps 3 --cluster-stats s.csv ";
  const std::string replicas = "--replicas seed=1..2 --replicas param.step=1,2 ";
  int clusters = 0;
  run(patches + replicas);
  const std::string apart = read("s.csv");
  for (const std::string seed : {"1", "2"}) {
    run(fmt::format("{}--param step=2 --seed {}", patches, seed));
    EXPECT_THAT(apart, ::testing::ContainsRegex(fmt::format("{},[0-3],{},2\n", split(read("s.csv"), "\n")[1], seed)));
    clusters += std::stoi(rows("s.csv")[0][1]);
  }
  run(patches + replicas + "--pool-seeds");
  EXPECT_THAT(read("s.csv"), HasSubstr("largest,replicas,step\n"));
  ASSERT_EQ(rows("s.csv").size(), 2);
  EXPECT_THAT(split(read("s.csv"), "\n")[2],
              ::testing::AllOf(StartsWith(fmt::format("3,{},400,", clusters)), ::testing::EndsWith(",2,2")));
}

TEST_F(Analyses, AResumedRunWritesTheSameFiles) {
  const std::string life = "--backend reference --size 40x30 --soup 0.4 --replicas seed=1..2 --analyse-per-decade 2 ";
  run(life + "--steps 12" + every_file("one"));
  run(life + "--steps 3 --checkpoint c.h5" + every_file("many"));
  run(life + "--steps 7 --checkpoint c.h5 --resume --slices 2" + every_file("many"));
  run(life + "--steps 12 --checkpoint c.h5 --resume" + every_file("many"));
  expect_the_same_files("one", "many");
  std::string generations;
  for (const auto& row : rows("many-s.csv")) generations += row[0] + " ";
  EXPECT_EQ(generations, "0 0 1 1 3 3 10 10 12 12 ");
  EXPECT_EQ(read("one-00000010.npy"), read("many-00000010.npy"));
  const std::string before = read("many-h.csv");
  run(life + "--steps 13 --checkpoint c.h5 --resume --histogram state_1=many-h.csv");
  EXPECT_EQ(read("many-h.csv.old"), before) << "rows of another quantity are set aside";
}

TEST_F(Analyses, AMapOfALayerLiesWhereTheLayerDoes) {
  const Georeference place{{500000, 30, 0, 4200000, 0, -30}};
  io::write_geotiff(
      path("ground.tif"), {6, 4, 1}, {}, {"ground"}, place, [](const Box& box, Index, std::span<double> values) {
        for_each_point(box, [&](const Point& cell) { values[box.index_of(cell)] = real(cell[kX] + 10 * cell[kY]); });
      });
  write("still.hpp", "FIELD(int, n);\nLAYER(float, ground);\nSTART { cell.n = 1; }\nUPDATE {}\n");
  run("--rule still.hpp --layer ground=ground.tif --steps 1 --replicas seed=1..3 --window 1,2,2,2 "
      "--mean-map ground=m.tif --mean-map ground=m.npy");
  EXPECT_THAT(npy_items<double>(read("m.npy")), ::testing::ElementsAre(21, 22, 31, 32));
  EXPECT_EQ(io::open_raster(path("m.tif").string(), 2)->shape().georeference.value_or(Georeference{}).transform,
            (std::array<double, 6>{500030, 30, 0, 4199940, 0, -30}));
}

TEST_F(Analyses, AMapKeepsToTheWindow) {
  run("--backend reference --size 40x30 --soup 0.5 --steps 2 --window 5,7,9,4 --output a.npy --mean-map state_0=m.npy");
  std::vector<double> expected;
  for (const std::uint8_t state : npy_items<std::uint8_t>(read("a.npy"))) expected.push_back(1 - state);
  EXPECT_EQ(npy_items<double>(read("m.npy")), expected);
}

TEST_F(Analyses, AJobPlacesTheirFiles) {
  const Outcome outcome = halocell(
      "submit --dry-run --machine h100-infiniband --nodes 1 --job-dir job -- --size 4096x4096 --soup 0.5 --steps 10 "
      "--histogram state_1=h.csv --mean-map m.tif");
  ASSERT_EQ(outcome.exit_code, 0) << outcome;
  EXPECT_THAT(outcome.out, ::testing::ContainsRegex("state_1=/[^ =]*/h.csv"));
  EXPECT_THAT(outcome.out, ::testing::ContainsRegex("/[^ =]*/m.tif"));
}

TEST_F(Analyses, AForecastHasTheirTime) {
  const auto seconds = [&](const std::string& flags) {
    const std::string predict = "predict --json --machine h100-infiniband --size 16384x16384 --soup 0.5 --steps 100 ";
    return halocell(predict + flags).json().at(0).at("total_seconds").get<double>();
  };
  EXPECT_GT(seconds("--cluster-stats s.csv"), seconds("") + 0.1);
  EXPECT_GT(seconds("--cluster-stats s.csv --analyse-every 10"), seconds("--cluster-stats s.csv") + 1);
  EXPECT_GT(seconds("--correlation c.csv --max-distance 4000"), seconds("--correlation c.csv") + 1);
}

TEST_F(Analyses, WhatCannotWorkIsRefusedBeforeTheRun) {
  const std::string life = "run --size 64x64 --soup 0.5 --steps 1000000000000 ";
  write("glider.rle", "x = 3, y = 3\nbo$2bo$3o!\n");
  expect_refusal(life + "--histogram state_2=h.csv", "state_0 to state_1");
  expect_refusal(life + "--rule embers.hpp --correlation heat=c.csv", "only: burning, burnt, s");
  expect_refusal(life + "--mean-map m.csv", "must end in .tif, .npy or .png");
  expect_refusal(life + "--histogram h.png", "h.png");
  expect_refusal(life + "--histogram no/h.csv", "no/h.csv");
  expect_refusal(life + "--histogram a.csv --cluster-stats a.csv", "twice");
  expect_refusal(life + "--histogram state=", "NAME=FILE");
  expect_refusal(life + "--histogram h.csv --bins 1,0,5", "the lower end first");
  expect_refusal(life + "--histogram h.csv --bins state_1=0,1,5", "has no --histogram");
  expect_refusal(life + "--histogram h.csv --bins 0,1,60000 --replicas seed=1..100", "--pool-seeds");
  expect_refusal(life + "--max-distance 4", "needs --correlation");
  expect_refusal(life + "--mean-map m.npy --analyse-every 1", "raise --analyse-every");
  expect_refusal("run --input glider.rle --steps 4 --cluster-sizes z.csv", "give --size");
  EXPECT_THAT(files(), ::testing::ElementsAre("embers.hpp", "glider.rle", "patches.hpp"));
}

}  // namespace
}  // namespace halocell::test
