// Checkpoints that are written while the run steps on. The tests of the program have the ranks, kills and bad disks.
#include "io/checkpoint/checkpoint_file.hpp"
#include "io/checkpoint/direct_cells.hpp"
#include "tests/simulation/measured_run.hpp"
#include "tests/simulation/run_listener.hpp"

namespace halocell::test {
namespace {

namespace fs = std::filesystem;

class BackgroundCheckpoints : public MeasuredRun {
 protected:
  BackgroundCheckpoints() {
    use(DeviceKind::kReference, 4);
    options.layout.split = {2, 2, 1};
    options.layout.halo_depth = 1;
    options.outputs.checkpoint = {.path = path, .every_seconds = 1e-9, .resume = true, .at_end = false};
    soup("B3/S23", "77x30", 0.4);
  }

  Record listen(Index steps) {
    request.steps = steps;
    return simulation::run(simulation::resolve(request), options, comm::World(), listener);
  }
  Index saved_generation() const { return io::CheckpointReader(path).header().generation; }

  const fs::path path = folder / "run.h5";
  RunListener listener;
};

TEST_F(BackgroundCheckpoints, TheRunStepsOnBeforeOneHasItsName) {
  listener.on_round = [&](Index done) { EXPECT_TRUE(done > 3 || !fs::exists(path)) << done; };
  EXPECT_GE(listen(20).checkpoints, 1);
  EXPECT_LT(saved_generation(), 20);
  EXPECT_THAT(listener.warnings, ::testing::IsEmpty());
}

TEST_F(BackgroundCheckpoints, EveryKindOfCellResumesToTheSameEnd) {
  const std::string mixed = folder.write("mixed.hpp", R"(
FIELD(uint8_t, a);
FIELD(double, b[3]);
UPDATE { cell.a = at(1, 0).a + 1; cell.b[generation % 3] = at(0, -1).a + x / 7.0; })");
  for (const auto& [rule, size] : {std::pair<std::string, std::string>{"345/2/4", "77x30"},
                                   {"3D4,5/5", "41x9x7"},
                                   {"potts", "78x30"},
                                   {mixed, "45x12"}}) {
    soup(rule, size, 0.4);
    request.steps = 30;
    const Totals whole = [&] {
      simulation::Run run(simulation::resolve(request), options, comm::World(), listener);
      run.advance(3);
      run.advance(27);
      return run.finish().totals;
    }();
    EXPECT_GT(saved_generation(), 3) << rule;
    const Index saved = saved_generation();
    const Record resumed = listen(30);
    EXPECT_EQ(resumed.start_generation, saved) << rule;
    EXPECT_EQ(resumed.totals, whole) << rule;
    for (const char* name : {"run.h5", "run.h5.previous"}) fs::remove(folder / name);
  }
  EXPECT_THAT(listener.warnings, ::testing::IsEmpty());
}

TEST_F(BackgroundCheckpoints, OneThatFailsCostsOnlyAWarning) {
  listener.on_round = [&](Index done) {
    for (const std::string& name : folder.names()) {
      if (done == 1 && name.ends_with(".partial")) fs::remove(folder / name);
    }
  };
  listen(20);
  EXPECT_THAT(listener.warnings, ::testing::ElementsAre(::testing::HasSubstr("with no checkpoint to fall back on")));
  EXPECT_THAT(folder.names(), ::testing::Each(::testing::StartsWith("run.h5")));
}

TEST_F(BackgroundCheckpoints, NoneIsUnderWayWhenACallReturns) {
  request.steps = 100;
  simulation::Run run(simulation::resolve(request), options, comm::World(), listener);
  for (const Index generation : {2, 4, 6}) {
    run.advance(2);
    EXPECT_EQ(saved_generation(), generation);
  }
}

TEST_F(BackgroundCheckpoints, DirectCallsFindAnyBoxWhereHdf5Does) {
  options.outputs.checkpoint = {.path = path};
  for (const char* rule : {"3D4,5/5", "lbm-d3q19"}) {
    soup(rule, "75x9x7", 0.4);
    listen(0);
    const io::CheckpointReader file(path);
    const io::DirectCells direct(path, file.header().run, file.cell_offsets());
    for (const Box& box : {Box{{0, 0, 0}, {75, 9, 7}}, Box{{0, 2, 1}, {75, 5, 4}}, Box{{40, 1, 2}, {67, 8, 5}}})
      EXPECT_TRUE(std::ranges::equal(direct.read(box).words(), file.read(box).words())) << rule;
    fs::remove(path);
  }
}

}  // namespace
}  // namespace halocell::test
