#include "simulation/run.hpp"

#include <fstream>

#include "base/files.hpp"
#include "base/process.hpp"
#include "device/host/host_machine.hpp"
#include "rules/catalogue.hpp"
#include "simulation/planning.hpp"
#include "tests/simulation/run_listener.hpp"
#include "tests/support/expect.hpp"
#include "tests/support/naive_grid.hpp"

namespace halocell::test {
namespace {

namespace fs = std::filesystem;
using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

class Running : public ::testing::Test {
 protected:
  Running() {
    std::ofstream(*request.input, std::ios::binary) << start.npy();
    options.devices = {.backend = DeviceKind::kReference, .threads = 1, .slicing = {4}};
    options.layout.split = {2, 2, 1};
    listener.on_round = [this](Index done) { generations.push_back(done); };
  }

  Record go() { return simulation::run(simulation::resolve(request), options, comm::World(), listener); }
  NaiveGrid array(const char* name) const { return NaiveGrid::from_npy(read_file(folder / name)); }

  void expect_refusal_before_stepping(const api::Outputs& outputs, const std::string& words) {
    options.outputs = outputs;
    EXPECT_THAT([&] { go(); }, is_refused_with(words));
    EXPECT_THAT(generations, IsEmpty());
    EXPECT_EQ(std::distance(fs::directory_iterator(folder / "."), {}), 1);
  }

  const TemporaryFolder folder;
  const NaiveGrid start = NaiveGrid::random(75, 31, 1);
  const NaiveGrid end = start.stepped("B3/S23", 10);
  simulation::ProblemRequest request{.steps = 10, .input = folder / "start.npy"};
  simulation::RunOptions options;
  RunListener listener;
  std::vector<Index> generations;
};

TEST_F(Running, LeavesTheLastGenerationAndARecordOfIt) {
  options.outputs.files = {folder / "end.npy"};
  options.layout.halo_depth = 3;
  const Record record = go();
  EXPECT_EQ(array("end.npy"), end);
  EXPECT_EQ(record.totals.population, end.population());
  EXPECT_EQ(record.generation, 10);
  EXPECT_EQ(record.halo_depth, 3);
  EXPECT_EQ(record.transport, "peer");
  EXPECT_TRUE(record.overlap);
  EXPECT_EQ(record.device_times.size(), 4);
}

TEST_F(Running, ZeroStepsCopyTheInputAtARateOfZero) {
  request.steps = 0;
  options.outputs.files = {folder / "end.npy"};
  EXPECT_EQ(go().cell_updates_per_second(), 0);
  EXPECT_EQ(array("end.npy"), start);
}

TEST_F(Running, GoesOnFromItsOwnPatternAsIfItHadNotStopped) {
  request.boundary = Sourced{"dead,torus"};
  options.outputs.files = {folder / "half.rle"};
  go();
  request = {.steps = 7, .input = folder / "half.rle"};
  options.outputs.files = {folder / "half.rle", folder / "end.npy"};
  const Record record = go();
  EXPECT_EQ(record.start_generation, 10);
  EXPECT_EQ(record.generation, 17);
  EXPECT_EQ(array("end.npy"), start.stepped("B3/S23", 17, false, true));
}

TEST_F(Running, AWindowAcrossBlocksLimitsEveryOutputButNotThePopulation) {
  options.outputs = {.files = {folder / "part.npy", folder / "part.rle", folder / "part.png"},
                     .window = {33, 9, 35, 14}};
  EXPECT_EQ(go().totals.population, end.population());
  const NaiveGrid part = end.part(33, 9, 35, 14);
  EXPECT_EQ(array("part.npy"), part);
  EXPECT_THAT(read_file(folder / "part.png"), HasSubstr(std::string("IHDR\0\0\0\x23\0\0\0\x0e", 12)));

  request = {.input = folder / "part.rle"};
  options.outputs = {.files = {folder / "back.npy"}};
  EXPECT_EQ(go().totals.population, part.population());
  EXPECT_EQ(array("back.npy").part(33, 9, 35, 14), part);
}

TEST_F(Running, ALargePictureIsScaledDown) {
  options.outputs = {.files = {folder / "small.PNG"}, .picture_size = 25};
  go();
  EXPECT_THAT(read_file(folder / "small.PNG"), HasSubstr(std::string("IHDR\0\0\0\x19\0\0\0\x0b", 12)));
}

TEST_F(Running, ProgressRisesToTheLastStepAcrossRowsOfStatistics) {
  options.outputs = {.stats = folder / "stats.csv", .stats_every = 4};
  options.layout.halo_depth = 3;
  EXPECT_EQ(go().totals.population, end.population());
  EXPECT_TRUE(std::ranges::is_sorted(generations));
  EXPECT_THAT(generations, Contains(7));
  EXPECT_EQ(generations.back(), 10);
}

TEST_F(Running, OutputsThatCannotWorkAreRefusedBeforeTheFirstStep) {
  const fs::path good = folder / "good.rle";
  expect_refusal_before_stepping({.files = {good, folder / "absent/a.rle"}}, "absent/a.rle: No such file");
  expect_refusal_before_stepping({.files = {good, folder / "a.jpg"}}, "must end in");
  expect_refusal_before_stepping({.files = {good, folder / "./good.rle"}}, "twice");
  expect_refusal_before_stepping({.files = {good}, .window = {70, 0, 6, 1}}, "does not lie within");
  expect_refusal_before_stepping({.stats = folder / "."}, "Is a directory");
  expect_refusal_before_stepping({.stats = folder / "s.csv", .stats_every = 0}, "at least 1");
  expect_refusal_before_stepping({.record = folder / "./start.npy"}, "which this command also uses");
}

TEST_F(Running, AnOutputThatFailsLateDoesNotCostTheOthers) {
  fs::create_directory(folder / "gone");
  options.outputs = {.files = {folder / "gone/end.rle", folder / "end.npy"}, .record = folder / "record.json"};
  listener.on_round = [&](Index /*done*/) { fs::remove(folder / "gone"); };
  EXPECT_THAT([&] { go(); }, is_refused_with("gone/end.rle"));
  EXPECT_EQ(array("end.npy"), end);
  EXPECT_TRUE(fs::exists(folder / "record.json"));
}

TEST_F(Running, AGridBeyondTheMemoryIsRefusedWithWhatItNeeds) {
  request = {.size = Sourced{"100000000x100000000"}, .steps = 1, .soup = Soup{}};
  expect_refusal_before_stepping({}, "PB of memory on " + host_name());
}

TEST_F(Running, BlocksThatEachFitAreRefusedIfTogetherTheyDoNot) {
  options.devices.slicing.slices = 16;
  const Devices devices = simulation::open_devices(options.devices, comm::World(), listener);
  // Two buffers of a bit a cell make four times the free memory.
  const Problem problem{rules::parse_rule("Life"), {1 << 16, devices.front()->free_bytes() >> 12, 1}};
  const Plan plan = simulation::make_plan(problem, {}, devices, comm::World());
  ASSERT_LT(plan.block(0).bytes(), devices.front()->free_bytes());
  EXPECT_THAT([&] { simulation::check_memory(plan, devices, comm::World()); }, is_refused_with("of memory"));
}

TEST(GpuRunning, AGridBeyondTheGpusMemoryIsRefused) {
  SKIP_WITHOUT_GPU();
  Reporter silent;
  const auto setup = simulation::resolve({.size = Sourced{"4000000x4000000"}, .steps = 1, .soup = Soup{}});
  EXPECT_THAT([&] { simulation::run(setup, {}, comm::World(), silent); }, is_refused_with("more GPUs"));
}

TEST(OpenDevices, WarnsOnlyOfMoreThreadsThanCores) {
  const auto cores = static_cast<int>(allowed_cpus().size());
  RunListener listener;
  const Devices devices =
      simulation::open_devices({.backend = DeviceKind::kCpu, .threads = cores}, comm::World(), listener);
  EXPECT_EQ(devices.front()->description().processors, cores);
  EXPECT_THAT(listener.warnings, IsEmpty());
  simulation::open_devices({.backend = DeviceKind::kCpu, .threads = cores + 1}, comm::World(), listener);
  EXPECT_THAT(listener.warnings, ElementsAre(HasSubstr("more threads than cores")));
}

TEST(OpenDevices, TakesAGpuIfThereIsOneAndOtherwiseTheCpu) {
  Reporter silent;
  EXPECT_EQ(simulation::open_devices({}, comm::World(), silent).front()->description().kind,
            survey_gpus().uuids.empty() ? DeviceKind::kCpu : DeviceKind::kCuda);
}

TEST(GpuOpenDevices, RefusesAGpuThatIsAbsentOrNamedTwice) {
  SKIP_WITHOUT_GPU();
  Reporter silent;
  const auto opening = [&](const std::vector<int>& ordinals) {
    return [&silent, ordinals] { simulation::open_devices({.gpus = ordinals}, comm::World(), silent); };
  };
  EXPECT_THAT(opening({999}), is_refused_with("there is no GPU 999"));
  EXPECT_THAT(opening({0, 0}), is_refused_with("named twice"));
}

TEST(ShareGpus, GivesOneToEachRankByItsPlaceAndSharesWhenTheyRunOut) {
  EXPECT_THAT(simulation::share_gpus({0, 1, 2, 3}, false, 2, 3), ElementsAre(2));
  EXPECT_THAT(simulation::share_gpus({0, 1}, false, 2, 4), ElementsAre(0));
  EXPECT_THAT(simulation::share_gpus({5, 7}, true, 3, 4), ElementsAre(7));
}

TEST(ShareGpus, DealsAListOutEvenlyOrNotAtAll) {
  EXPECT_THAT(simulation::share_gpus({3, 1, 0, 2}, true, 0, 1), ElementsAre(3, 1, 0, 2));
  EXPECT_THAT(simulation::share_gpus({3, 1, 0, 2}, true, 1, 2), ElementsAre(0, 2));
  EXPECT_THAT([] { simulation::share_gpus({0, 1, 2}, true, 0, 2); }, is_refused_with("3 GPUs cannot be shared evenly"));
}

}  // namespace
}  // namespace halocell::test
