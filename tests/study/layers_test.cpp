#include <numeric>

#include "tests/study/plain_study.hpp"

namespace halocell::test {
namespace {

constexpr const char* kLayeredRule = R"(RADIUS(2);
FIELD(int, n);
LAYER(uint8_t, small);
LAYER(double, wide);
int offset_of(int replica) { return 7 * replica; }
START { cell.n = cell.small + offset_of(replica); }
UPDATE { cell.n = (at(1, -1).n + 3 * at(-2, 1).small + int(at(2, 2).wide) + int(cell.wide)) % 1000; }
TOTAL(sum) { return cell.wide; }
)";

class Layers : public PlainStudy {
 protected:
  /// `wide` has a grid for each frame, which holds for three generations.
  static std::vector<double> layered_cells(const PlainGrid& small, const std::vector<PlainGrid>& wide, int replicas,
                                           Index steps) {
    std::vector<double> all;
    for (int replica = 0; replica < replicas; ++replica) {
      PlainGrid grid = small;
      for (double& cell : grid.cells) cell += 7 * replica;
      for (Index step = 0; step < steps; ++step) {
        const PlainGrid& now = wide[std::min(step / 3, std::ssize(wide) - 1)];
        grid.step([&](const PlainGrid& n, const Point& cell) {
          return std::fmod(n.at(cell, 1, -1) + 3 * small.at(cell, -2, 1) + now.at(cell, 2, 2) + now.at(cell), 1000);
        });
      }
      all.insert(all.end(), grid.cells.begin(), grid.cells.end());
    }
    return all;
  }
};

TEST_P(Layers, AreReadAcrossBlocksAndEdgesAndSharedByReplicas) {
  write("rule.hpp", kLayeredRule);
  for (const std::string edges : {"torus", "reflect,dead"}) {
    const PlainGrid small = PlainGrid::random({61, 37}, edges, 256, 1);
    const PlainGrid wide = PlainGrid::random({61, 37}, edges, 900, 2);
    write("small.npy", small.npy());
    write("wide.npy", wide.npy());
    const std::string problem =
        "--rule rule.hpp --layer small=small.npy --layer WIDE=wide.npy --steps 8 --output out.npy --boundary " + edges;
    run(problem);
    EXPECT_EQ(cells_in<int>("out.npy"), layered_cells(small, {wide}, 1, 8)) << edges;
    run(problem + " --replicas seed=1..3 --split 2x2x1 --halo-depth 3", 4);
    EXPECT_EQ(cells_in<int>("out.npy"), layered_cells(small, {wide}, 3, 8)) << edges;
  }
}

TEST_P(Layers, TakeTheirNextFrameOnTimeAlsoAcrossAResume) {
  write("rule.hpp", kLayeredRule);
  const PlainGrid small = PlainGrid::random({20, 9}, "torus", 256, 1);
  std::vector<PlainGrid> frames;
  PlainGrid stack{{20, 9, 3}};
  for (int frame = 0; frame < 3; ++frame) {
    frames.push_back(PlainGrid::random({20, 9}, "torus", 900, 2 + frame));
    std::ranges::copy(frames.back().cells, std::back_inserter(stack.cells));
  }
  write("small.npy", small.npy());
  write("wide.npy", stack.npy());
  const std::string problem =
      "--rule rule.hpp --layer small=small.npy --layer wide=wide.npy --output out.npy --checkpoint k.h5 --resume ";
  for (const Index steps : {3, 4, 13}) {
    const nlohmann::json record = run(problem + fmt::format("--layer-every wide=3 --steps {}", steps));
    EXPECT_EQ(cells_in<int>("out.npy"), layered_cells(small, frames, 1, steps));
    const std::vector<double>& shown = frames[std::min<Index>(steps / 3, 2)].cells;
    EXPECT_EQ(record["observables"]["sum"], std::accumulate(shown.begin(), shown.end(), 0.0));
  }
  expect_refusal("run " + problem + "--steps 20", "Give --layer-every wide=N");
  expect_refusal("run " + problem + "--steps 20 --layer-every wide=4", "another problem: its layer wide is");
  expect_refusal("run " + problem + "--steps 20 --layer-every wide=3 --stop-on-period 2", "are no period");
  stack.cells.back() += 1;
  write("wide.npy", stack.npy());
  expect_refusal("run " + problem + "--steps 20 --layer-every wide=3", "another problem: its layer wide is");
}

TEST_P(Layers, StayInPlaceWhileCellsMove) {
  write("rule.hpp", R"(FIELD(uint8_t, s, 0, 3); LAYER(bool, rock);
    UPDATE(margolus) { if (!block[0].rock && !block[3].rock) std::swap(block[0], block[3]); block[1].s |= block[1].rock; })");
  const PlainGrid rock = PlainGrid::random({12, 8}, "torus", 2, 1);
  PlainGrid grid = PlainGrid::random({12, 8}, "torus", 4, 2);
  write("rock.npy", rock.npy());
  write("in.npy", grid.npy());
  for (Index step = 0; step < 5; ++step) {
    grid.step([&](const PlainGrid& old, const Point& cell) {
      const Index dx = (cell[kX] + step) % 2;
      const Index dy = (cell[kY] + step) % 2;
      if (dx != dy) return real(static_cast<int>(old.at(cell)) | (dx == 1 ? static_cast<int>(rock.at(cell)) : 0));
      const Index other = 1 - 2 * dx;
      return rock.at(cell) + rock.at(cell, other, other) == 0 ? old.at(cell, other, other) : old.at(cell);
    });
  }
  run("--rule rule.hpp --layer rock=rock.npy --input in.npy --steps 5 --output out.npy", 2);
  EXPECT_EQ(cells_in("out.npy"), grid.cells);
}

ON_CPU_AND_GPU(Layers);

class LayerFiles : public ProgramTest {
 protected:
  void SetUp() override {
    write("rule.hpp", "FIELD(float, u); LAYER(uint8_t, fuel); START {} UPDATE { cell.u += cell.fuel; }");
    write("holed.npy", npy_bytes<float>("'<f4'", "2, 2", {1, 2, NAN, 4}));
  }

  const std::string run_ = "run --rule rule.hpp --steps 2 ";
};

TEST_F(LayerFiles, NeedAMeaningForCellsWithNoData) {
  expect_refusal(run_ + "--layer fuel=holed.npy", "holed.npy has no data at (0, 1)");
  expect_refusal(run_ + "--layer fuel=holed.npy --no-data fuel=-1", "must be a finite uint8_t");
  halocell(run_ + "--layer fuel=holed.npy --no-data fuel=9 --output u.npy --json").json();
  EXPECT_THAT(npy_items<float>(read("u.npy")), ::testing::ElementsAre(2, 4, 18, 8));
}

TEST_F(LayerFiles, AreRefusedBeforeTheFirstGenerationWithTheCause) {
  write("large.npy", npy_bytes<float>("'<f4'", "2, 2", {1, 2, 3, 256}));
  write("later.npy", npy_bytes<float>("'<f4'", "2, 2, 2", {1, 2, 3, 4, 5, 0.5, 7, 8}));
  expect_refusal(run_ + "--size 2x2", "give --layer fuel=FILE");
  expect_refusal(run_ + "--layer fule=holed.npy", "has no layer 'fule', only: fuel");
  expect_refusal(run_ + "--layer fuel=large.npy", "has 256 at (1, 1), which does not fit");
  expect_refusal(run_ + "--layer fuel=large.npy --size 3x2", "is 2x2, and the grid is 3x2");
  expect_refusal(run_ + "--layer fuel=later.npy --layer-every fuel=1 --stats s.csv", "at (1, 0) of frame 1");
  expect_refusal(run_ + "--layer fuel=holed.npy --no-data fuel=0 --output holed.npy", "would replace");
  EXPECT_THAT(files(), ::testing::ElementsAre("holed.npy", "large.npy", "later.npy", "rule.hpp"));
}

TEST_F(LayerFiles, CannotBeWrittenByARule) {
  write("rule.hpp", "FIELD(float, u);\nLAYER(float, fuel);\nSTART {}\nUPDATE { cell.fuel = 0; }");
  expect_refusal(run_ + "--layer fuel=holed.npy --no-data fuel=0",
                 "Parameters, layers, statics and globals are constants");
}

TEST_F(LayerFiles, LeaveTheNewWordsToRulesThatUseThemAsTheirOwn) {
  write("rule.hpp", R"(FIELD(int, n); constexpr int LAYER = 2, TABLE[] = {3}, replica = 5;
    START { cell.n = LAYER * TABLE[0] * replica; } UPDATE {})");
  halocell(run_ + "--size 1x1 --output n.npy --json").json();
  EXPECT_THAT(npy_items<int>(read("n.npy")), ::testing::ElementsAre(30));
}

using RuleTables = ProgramTest;

TEST_F(RuleTables, TakeTheirValuesFromTheRuleOrAFile) {
  write("rule.hpp", R"(FIELD(float, u);
    TABLE(float, weights[2][3]);
    TABLE(int, offsets[2]) = {10,
                              20};
    START { cell.u = weights[y][x] + offsets[y]; }
    UPDATE { if (generation == 5) fail("late"); })");
  write("weights.csv", "0.5,1,2\r\n-3,4e2,0.1\r\n");
  write("offsets.csv", "1\n2\n");
  const std::string run = "run --rule rule.hpp --size 3x2 --output u.npy --json --table weights=weights.csv ";
  halocell(run + "--steps 0").json();
  EXPECT_THAT(npy_items<float>(read("u.npy")), ::testing::ElementsAre(10.5, 11, 12, 17, 420, 20.1F));
  halocell(run + "--steps 1 --table offsets=offsets.csv --checkpoint k.h5").json();
  EXPECT_THAT(npy_items<float>(read("u.npy")), ::testing::ElementsAre(1.5, 2, 3, -1, 402, 2.1F));
  expect_refusal(run + "--steps 9 --table offsets=offsets.csv", "rule.hpp, line 6: late");
  expect_refusal(run + "--steps 2 --checkpoint k.h5 --resume", "another problem");
  expect_refusal("run --rule rule.hpp --size 3x2 --steps 0", "give --table weights=FILE");
  write("offsets.csv", "fuel,offset\nwater,\ngrass,1\npine,2\n");
  expect_refusal(run + "--steps 0 --table offsets=offsets.csv", "offsets.csv:2: this row has no numbers");
  write("offsets.csv", "1\n2.5\n");
  expect_refusal(run + "--steps 0 --table offsets=offsets.csv", "it has 2.5, which is no int");
}

TEST_F(RuleTables, KeepARuleOfFewStatesInGates) {
  write("rule.hpp", R"(FIELD(uint8_t, s, 0, 1); TABLE(bool, next[2][10]);
    UPDATE { cell.s = next[cell.s][sum_over(box(1), [](auto c) { return c.s; })]; })");
  write("life.csv", "0 0 0 1 0 0 0 0 0 0\n0 0 0 1 1 0 0 0 0 0\n");
  const std::string soup = "run --size 70x50 --soup 0.4 --steps 9 --json ";
  const Outcome outcome = halocell(soup + "--rule rule.hpp --table next=life.csv");
  EXPECT_EQ(outcome.json()["checksum"], halocell(soup).json()["checksum"]);
  EXPECT_THAT(outcome.err, ::testing::HasSubstr("gates for 32 cells"));
}

}  // namespace
}  // namespace halocell::test
