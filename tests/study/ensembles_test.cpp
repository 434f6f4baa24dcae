#include "tests/study/plain_study.hpp"

namespace halocell::test {
namespace {

class Ensembles : public PlainStudy {
 protected:
  /// Each replica has the cells and observables of the run with its flags `alone`.
  void expect_runs_alone(const std::string& problem, const std::string& replicas, const std::vector<std::string>& alone,
                         const std::string& blocks) const {
    SCOPED_TRACE(problem);
    const std::string together = fmt::format("{} {} --steps 5 ", problem, replicas);
    const std::array records{halocell("run --json --backend reference " + together).json(), run(together),
                             run(together + "--output all.npy --halo-depth 2 --split " + blocks, 4)};
    std::vector<char> cells;
    for (std::size_t i = 0; i < alone.size(); ++i) {
      const nlohmann::json wanted = run(fmt::format("{} {} --steps 5 --output one.npy", problem, alone[i]));
      std::ranges::copy(npy_items<char>(read("one.npy")), std::back_inserter(cells));
      for (const nlohmann::json& record : records) {
        EXPECT_EQ(record["replicas"][i]["checksum"], wanted["checksum"]) << i;
        EXPECT_EQ(record["replicas"][i].value("observables", nlohmann::json()),
                  wanted.value("observables", nlohmann::json()))
            << i;
      }
    }
    EXPECT_EQ(npy_items<char>(read("all.npy")), cells);
  }
};

TEST_P(Ensembles, OfBuiltInRulesInThreeDimensionsKeepTheirOwnEdges) {
  for (const std::string edges : {"torus", "reflect,torus,fixed:1", "dead,dead,reflect"}) {
    expect_runs_alone("--rule ising3d --size 34x6x4 --soup 0.5 --seed 3 --boundary " + edges,
                      "--replicas param.temperature=2,4,9",
                      {"--param temperature=2", "--param temperature=4", "--param temperature=9"}, "1x2x1x2");
  }
  EXPECT_THAT(read("all.npy"), ::testing::HasSubstr("'shape': (3, 4, 6, 34)"));
  expect_runs_alone("--rule 3D4..9/5..7 --size 32x7x5 --soup 0.3 --boundary torus,torus,dead", "--replicas seed=1,2",
                    {"--seed 1", "--seed 2"}, "2x1x1x2");
}

TEST_P(Ensembles, OfACppRuleInThreeDimensionsKeepTheirOwnEdgesAndShareItsLayers) {
  write("rule.hpp", R"(DIMENSIONS(3); RADIUS(2); FIELD(uint8_t, s, 0, 7); LAYER(int, bias); PARAMETER(int, k, 1);
    UPDATE(checkerboard) { cell.s = (at(1, 0, 2).s + k * at(0, -1, -1).s + at(0, 1, -2).bias + z + depth + inside(0, 0, 1) +
                                     random_below(2)) % 8; }
    MEAN(behind) { return cell.s * at(0, 0, 1).s; })");
  write("bias.npy", PlainGrid::random({10, 6, 4}, "torus", 5, 1).npy());
  for (const std::string edges : {"torus", "fixed:2,reflect,fixed:5"}) {
    expect_runs_alone("--rule rule.hpp --layer bias=bias.npy --soup 0.5 --seed 1 --boundary " + edges,
                      "--replicas param.k=1,3", {"--param k=1", "--param k=3"}, "1x2x1x2");
  }
}

TEST_P(Ensembles, MayDifferInTheirSoupsOrTheirInputs) {
  expect_runs_alone("--size 50x40 --seed 2", "--replicas soup=0.2..0.6:0.2", {"--soup 0.2", "--soup 0.4", "--soup 0.6"},
                    "2x1x2");
  write("a.npy", PlainGrid::random({50, 40}, "torus", 2, 1).npy());
  write("b.rle", "x = 3, y = 3\nb2o$2o$bo!");
  expect_runs_alone("--size 50x40", "--replicas seed=1,2 --replicas input=a.npy,b.rle",
                    {"--input a.npy", "--input b.rle", "--input a.npy", "--input b.rle"}, "2x1x2");
}

ON_CPU_AND_GPU(Ensembles);

using EnsembleFiles = ProgramTest;

TEST_F(EnsembleFiles, GoOnInThreeDimensionsFromACheckpointOrOneStart) {
  write("in.npy", PlainGrid::random({8, 6, 4}, "torus", 2, 1).npy());
  const std::string start = "run --json --rule ising3d --input in.npy --replicas seed=1..3 --steps ";
  const nlohmann::json whole = halocell(start + "9 --record whole.json").json();
  EXPECT_EQ(whole["size"], nlohmann::json({8, 6, 4}));
  EXPECT_EQ(whole["replicas"][2]["checksum"],
            halocell("run --json --rule ising3d --input in.npy --seed 3 --steps 9").json()["checksum"]);
  halocell(start + "4 --checkpoint k.h5").json();
  EXPECT_EQ(halocell("run --json --input k.h5 --steps 5").json()["checksum"], whole["checksum"]);
  EXPECT_EQ(halocell(start + "9 --checkpoint k.h5 --resume", {.ranks = 2}).json()["checksum"], whole["checksum"]);
  expect_refusal(start + "1 --split 1x1x2", "not cut along z", {.ranks = 2});
}

TEST_F(EnsembleFiles, AreAnotherProblemWithOtherStarts) {
  for (const int seed : {1, 2, 3})
    write(fmt::format("{}.npy", seed), PlainGrid::random({9, 9}, "torus", 2, seed).npy());
  write("wide.npy", PlainGrid::random({10, 9}, "torus", 2, 1).npy());
  const std::string run = "run --json --steps 2 --resume --checkpoint ";
  halocell(run + "k.h5 --replicas input=1.npy,2.npy").json();
  expect_refusal(run + "k.h5 --replicas input=1.npy,3.npy", "another problem: its start is");
  expect_refusal(run + "k.h5 --replicas input=1.npy,wide.npy", "replicas share a grid");
  expect_refusal(run + "k.h5 --replicas input=1.npy,2.npy --soup 0.5", "no other --soup or --input");
  for (const std::string name : {"west", "east"}) {
    halocell("run --json --steps 0 --input 1.npy --output " + name + ".png").json();
    write(name + ".pgw", fmt::format("30\n0\n0\n-30\n{}\n0\n", name == "east" ? 3000 : 0));
  }
  expect_refusal(run + "p.h5 --replicas input=west.png,east.png", "east.png is not on the grid");
  halocell(run + "s.h5 --size 9x9 --replicas soup=0.1,0.2").json();
  expect_refusal(run + "s.h5 --size 9x9 --replicas soup=0.1,0.3", "another problem: its set of replicas");
  expect_refusal(run + "s.h5 --size 9x9 --replicas soup=0.1,2", "from 0 to 1");
}

}  // namespace
}  // namespace halocell::test
