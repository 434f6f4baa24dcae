// A run whose cuts move gives what one block gives.
#include <nlohmann/json.hpp>

#include "base/atomic_file.hpp"
#include "io/record/record_json.hpp"
#include "tests/simulation/field_run.hpp"
#include "tests/simulation/run_listener.hpp"
#include "tests/support/random_cuts.hpp"
#include "tests/support/staged_balancing.hpp"

namespace halocell::test {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

class CutShuffler final : public simulation::RunObserver {
 public:
  CutShuffler(simulation::Run& run, Dice& dice) : RunObserver(run, api::Trigger::every(5)), dice_(dice) {}

  void look(Index /*step*/) override {
    Layout layout = run_.present_layout();
    const Problem problem = run_.record().problem;
    layout.cuts = random_cuts(problem, run_.record().split, dice_);
    run_.move_to(problem, layout);
  }

 private:
  Dice& dice_;
};

class MovingCuts : public FieldRun {
 protected:
  void start_with_a_layer() {
    start(rule_of(R"(FIELD(float, u); LAYER(uint8_t, fuel); START { cell.u = random(); }
UPDATE { cell.u = (at(1, 0).u + at(-1, -1).u + at(0, 1).fuel * random()) / 3; }
MEAN(heat) { return cell.u * at(1, 1).fuel; })"),
          "70x38");
    Dice dice(1);
    std::vector<std::uint8_t> fuel(std::size_t{70} * 38);
    std::ranges::generate(fuel, [&] { return static_cast<std::uint8_t>(dice.bits()); });
    request.layers = {Sourced{"fuel=" + folder.write("fuel.npy", npy_bytes("'|u1'", "38, 70", fuel)).string()}};
  }

  template <class Observer, class... Arguments>
  Record go_with(Index steps, Arguments&&... arguments) {
    request.steps = steps;
    const comm::World world;
    simulation::Run run(simulation::checked_setup(simulation::resolve(request), options, world), options, world,
                        listener);
    run.add(std::make_unique<Observer>(run, std::forward<Arguments>(arguments)...), false);
    return run.finish();
  }

  /// The rows of statistics and analyses, and then no more of them.
  std::string take_rows() const {
    std::string rows;
    for (const char* name : {"stats.csv", "pairs.csv", "clusters.csv"}) {
      rows += read_file(folder / name);
      std::filesystem::remove(folder / name);
    }
    return rows;
  }

  /// Each run stops half way, and is resumed from its uneven blocks' checkpoint.
  void expect_cells_of_one_block(const std::vector<Point>& splits) {
    constexpr Index kSteps = 24;
    options.outputs = {.stats = stats,
                       .stats_every = 3,
                       .stops = options.outputs.stops,
                       .analyses = {.correlations = {{"", folder / "pairs.csv"}},
                                    .max_distance = 5,
                                    .cluster_stats = {{"", folder / "clusters.csv"}},
                                    .every = 6}};
    use(DeviceKind::kReference, 1);
    const Record wanted = go(kSteps);
    options.engine.skips = engine::Skips::kEagerly;
    const std::string rows = take_rows();
    Dice dice(splits.size());
    for (const Point& split : splits) {
      SCOPED_TRACE(format_extents(split, kAxes));
      use(GetParam(), static_cast<int>(Box::of_size(split).cells()));
      options.layout = {.split = split, .halo_depth = dice.between(1, 7), .overlap = dice.coin()};
      options.outputs.checkpoint = {.path = folder / (format_extents(split, kAxes) + ".h5"), .resume = true};
      go_with<CutShuffler>(kSteps / 2, dice);
      const Record found = go_with<CutShuffler>(kSteps, dice);
      EXPECT_EQ(found.start_generation, kSteps / 2);
      EXPECT_EQ(found.totals, wanted.totals);
      EXPECT_EQ(found.results.back().observables, wanted.results.back().observables);
      EXPECT_EQ(take_rows(), rows);
    }
  }

  RunListener listener;
};
INSTANTIATE_TEST_SUITE_P(Cpu, MovingCuts, ::testing::Values(DeviceKind::kCpu));
INSTANTIATE_TEST_SUITE_P(Gpu, MovingCuts, ::testing::Values(DeviceKind::kCuda));

TEST_P(MovingCuts, BetweenWalls) {
  soup("Life", "301x83", 0.4);
  request.boundary = Sourced{"reflect,torus"};
  expect_cells_of_one_block({{3, 2, 1}, {1, 4, 1}});
}

TEST_P(MovingCuts, BetweenReplicasInThreeDimensionsOfWhichSomeEnd) {
  soup("3D4,5/5", "40x9x5", 0.2);
  request.soup.reset();
  request.replicas = {Sourced{"soup=0.02,0.3,0.01,0.2,0.25"}};
  options.outputs.stops.on_extinction = true;
  expect_cells_of_one_block({{1, 2, 3}});
}

TEST_P(MovingCuts, WhileASignalRunsAtLightSpeedThroughWhatIsSkipped) {
  request = {.size = Sourced{"700x300"},
             .input = folder.write("spark.rle", "x = 3, y = 2, rule = B1/S\nobo$2o!"),
             .at = Point{690, 140, 0}};
  expect_cells_of_one_block({{2, 2, 1}, {1, 3, 1}});
}

TEST_P(MovingCuts, WithFloatsDrawsAndALayer) {
  start_with_a_layer();
  expect_cells_of_one_block({{2, 3, 1}});
}

TEST_P(MovingCuts, StayOnceALayersFileIsGone) {
  start_with_a_layer();
  use(GetParam(), 6);
  options.layout = {.split = Point{2, 3, 1}, .halo_depth = 1};
  const std::vector<double> slowness{5, 5, 1, 1, 1, 1};
  const Record moved = go_with<StagedBalancing>(40, slowness);
  EXPECT_TRUE(moved.balance);
  listener.on_round = [&](Index /*done*/) { std::filesystem::remove(folder / "fuel.npy"); };
  EXPECT_EQ(go_with<StagedBalancing>(40, slowness).totals, moved.totals);
  EXPECT_THAT(listener.notes, Contains(HasSubstr("the cuts stay, as a layer's file has changed")).Times(1));
}

TEST_P(MovingCuts, ForASlowDeviceAreNotedAndRecorded) {
  soup("Life", "301x160", 0.4);
  request.boundary = Sourced{"reflect,torus"};
  use(DeviceKind::kReference, 1);
  const Record wanted = go(40);
  use(GetParam(), 4);
  options.layout = {.split = Point{1, 4, 1}, .halo_depth = 2};
  const Record found = go_with<StagedBalancing>(40, std::vector<double>{1, 5, 1, 1});
  EXPECT_EQ(found.totals, wanted.totals);
  EXPECT_THAT(listener.notes, Contains(HasSubstr("moved the cuts to save")).Times(1));
  EXPECT_THAT(listener.warnings, Contains(HasSubstr("takes 400% longer")));

  const nlohmann::json balance = nlohmann::json::parse(io::to_json(found))["balance"];
  EXPECT_EQ(balance["moves"], 1);
  EXPECT_EQ(balance["cuts"], nlohmann::json::parse("[[], [50, 60, 110]]"));
  EXPECT_GT(balance["seconds"], 0);
  EXPECT_LT(balance["seconds"], found.step_seconds);
  write_file(folder / "record.json", io::to_json(found));
  EXPECT_THAT(io::read_record(folder / "record.json").balance.value_or(Balance{}).slowness, ElementsAre(1, 5, 1, 1));

  EXPECT_FALSE(go_with<StagedBalancing>(40, std::vector<double>(4, 1)).balance);
}

}  // namespace
}  // namespace halocell::test
