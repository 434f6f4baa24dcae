// Parameters that change between steps, held against runs that restart from a saved file with the new values.
#include <cmath>

#include "base/files.hpp"
#include "tests/api/support.hpp"
#include "tests/support/expect.hpp"

namespace halocell::api {
namespace {

using Values = std::map<std::string, double>;

const Layout kOneReference{.backend = Backend::kReference, .threads = 1};

/// It grows with each kernel that is loaded.
double compile_seconds(Simulation& simulation) {
  const std::string json = simulation.record().json;
  return std::stod(json.substr(json.find(':', json.find("compile_seconds")) + 1));
}

class Parameters : public ::testing::TestWithParam<Layout> {
 protected:
  void SetUp() override {
    if (GetParam().backend == Backend::kCuda) SKIP_WITHOUT_GPU();
  }

  /// Makes each change after some steps, and tells for each whether it took a new kernel.
  std::vector<bool> change(const Problem& problem, const std::vector<Values>& changes) const {
    constexpr int kSteps = 19;
    Simulation steered(problem, GetParam());
    std::vector<bool> took_kernel;
    steered.advance(kSteps);
    for (const Values& values : changes) {
      steered.save(folder / "before.h5");
      const double compiled = compile_seconds(steered);
      steered.set_parameters(values);
      took_kernel.push_back(compile_seconds(steered) != compiled);
      steered.advance(kSteps);

      Problem again{.rule = problem.rule,
                    .input = folder / "before.h5",
                    .layers = problem.layers,
                    .schedules = problem.schedules};
      Simulation unchanged(again, kOneReference);
      again.parameters = values;
      Simulation restarted(again, kOneReference);
      for (Simulation* each : {&unchanged, &restarted}) each->advance(kSteps);
      EXPECT_EQ(steered.checksum(), restarted.checksum()) << problem.rule << " at " << steered.generation();
      EXPECT_NE(steered.checksum(), unchanged.checksum()) << problem.rule << " at " << steered.generation();
      EXPECT_EQ(steered.parameters(), restarted.parameters());
      EXPECT_EQ(steered.observables(), restarted.observables());
    }
    return took_kernel;
  }

  static bool has_gates() { return GetParam().backend != Backend::kReference; }

  ScratchFiles folder;
};

TEST_P(Parameters, OfBuiltInRulesNeedNoKernel) {
  EXPECT_THAT(change({.rule = "ising", .size = {128, 48}, .soup = 0.5}, {{{"temperature", 1}}, {{"temperature", 5}}}),
              ElementsAre(false, false));
  EXPECT_THAT(change({.rule = "domany-kinzel", .size = {700}, .soup = 0.5, .schedules = {"p1=0:0.9,100:0.8"}},
                     {{{"p2", 0.5}}, {{"p2", 1}}}),
              ElementsAre(false, false));
}

TEST_P(Parameters, OfRealFieldsNeedNoKernel) {
  EXPECT_THAT(
      change({.rule = "heat", .size = {128, 48}, .soup = 0.5}, {{{"diffusivity", 0.1}}, {{"diffusivity", 0.25}}}),
      ElementsAre(false, false));
}

TEST_P(Parameters, OfGatesNeedOneKernelAndARangeOneEachTime) {
  EXPECT_THAT(
      change({.rule = "potts", .parameters = {{"q", 4}}, .size = {256, 48}},
             {{{"temperature", 2}}, {{"temperature", 0.5}}, {{"q", 5}, {"temperature", 1}}, {{"temperature", 3}}}),
      ElementsAre(has_gates(), false, true, false));
}

TEST_P(Parameters, OfWeightsAndWholeNumbersAreCompiledIn) {
  const auto rule = folder.write("blur.hpp", R"(FIELD(float, a);
PARAMETER(double, spread, 2, 0.5, 4, "Of the bell.");
PARAMETER(float, rate, 0.5, 0, 1, "Of blurring.");
PARAMETER(int, period, 2, 1, 9, "Of the source.");
CONVOLUTION(bell, a, 4, normalised) { return portable_exp(-distance * distance / spread); }
UPDATE { cell.a += rate * (bell() - cell.a) + (x % period == 0 ? 0.1F : 0); }
MEAN(speed) { return rate * cell.a; }
)");
  EXPECT_THAT(
      change({.rule = rule, .size = {128, 48}, .soup = 0.5}, {{{"rate", 0.25}}, {{"spread", 1}}, {{"period", 3}}}),
      ElementsAre(false, true, true));
}

TEST_P(Parameters, ANewKernelKeepsTheLayers) {
  const auto rule = folder.write("fed.hpp", R"(FIELD(int, a);
LAYER(uint8_t, food);
PARAMETER(int, share, 2, 1, 9, "Of the food.");
UPDATE { cell.a = (at(1, 0).a + share * at(0, 1).food) % 1000; }
)");
  Simulation({.size = {128, 48}, .soup = 0.5}, kOneReference).save(folder / "food.npy");
  EXPECT_THAT(
      change({.rule = rule, .soup = 0.5, .layers = {"food=" + (folder / "food.npy").string()}}, {{{"share", 7}}}),
      ElementsAre(true));
}

TEST_P(Parameters, OfOneReplicaLeaveTheOthersAlone) {
  for (const std::string rule : {"ising", "potts"}) {
    const Problem problem{.rule = rule, .size = {256, 48}, .soup = 0.5, .replicas = {"seed=1..3"}};
    Simulation all(problem, GetParam());
    all.advance(9);
    all.set_parameters({{"temperature", 4}}, 1);
    all.advance(9);
    all.set_replica_parameters({{{"temperature", 1.5}}, {{"temperature", 3}}, {}});
    all.advance(9);
    const double usual = all.parameters(2).at("temperature");
    const std::vector<std::vector<double>> courses{{usual, usual, 1.5}, {usual, 4, 3}, {usual, usual, usual}};
    for (std::uint64_t z = 0; z < courses.size(); ++z) {
      Simulation alone({.rule = rule, .size = problem.size, .soup = 0.5, .seed = z + 1}, kOneReference);
      for (const double temperature : courses[z]) {
        alone.set_parameters({{"temperature", temperature}});
        alone.advance(9);
      }
      EXPECT_EQ(all.record().results[z].checksum, alone.checksum()) << rule << z;
    }
  }
}

INSTANTIATE_TEST_SUITE_P(
    Cpu, Parameters,
    ::testing::Values(kThreeBlocks, Layout{.backend = Backend::kCpu, .threads = 2, .slices = 2, .halo_depth = 3}));
INSTANTIATE_TEST_SUITE_P(Gpu, Parameters,
                         ::testing::Values(Layout{.backend = Backend::kCuda},
                                           Layout{.backend = Backend::kCuda, .slices = 2, .halo_depth = 3}));

TEST(ChangedRanges, ThatDoNotFitAreRefusedAndChangeNothing) {
  const Problem problem{.rule = "potts", .parameters = {{"q", 4}}, .size = {64, 32}, .replicas = {"seed=1,2"}};
  Simulation potts(problem, kThreeBlocks);
  EXPECT_THAT([&] { potts.set_parameters({{"q", 3}, {"temperature", 2}}); }, is_refused_with("the cells do not fit"));
  EXPECT_THAT([&] { potts.set_parameters({{"q", 5}}, 1); }, is_refused_with("replicas cannot differ in q"));
  EXPECT_THAT([&] { potts.set_parameters({{"q", 4.5}}); }, is_refused_with("whole number"));
  Simulation untouched(problem, kThreeBlocks);
  for (Simulation* each : {&potts, &untouched}) each->advance(5);
  EXPECT_EQ(potts.checksum(), untouched.checksum());
  EXPECT_THAT(potts.record().json, ::testing::Not(HasSubstr("parameters_changed_at")));
}

TEST(ChangedRanges, AreResumedAndLabelTheAnalyses) {
  const ScratchFiles folder;
  const auto open = [&](const std::string& name) {
    return Simulation::open(
        {{.rule = "potts", .parameters = {{"q", 4}}, .size = {64, 32}, .steps = 12, .replicas = {"seed=1,2"}},
         kThreeBlocks,
         {.checkpoint = {.path = folder / (name + ".h5"), .resume = true},
          .analyses = {.histograms = {{.path = folder / (name + ".csv")}}, .every = 4}}});
  };
  const auto begin = [](Simulation potts) {
    potts.advance(6);
    potts.set_parameters({{"q", 5}, {"temperature", 8}});
    potts.advance(3);
    potts.checkpoint();
    return potts;
  };
  const Record whole = begin(open("whole")).finish();
  begin(open("parts"));
  EXPECT_EQ(open("parts").finish().checksum, whole.checksum);
  EXPECT_EQ(read_file(folder / "parts.csv"), read_file(folder / "whole.csv"));
  EXPECT_THAT(read_file(folder / "whole.csv"), ::testing::AllOf(HasSubstr(",4,0.8\n"), HasSubstr(",5,8\n")));
}

TEST(ChangedLoops, KeepTheirGatesOnceAndThenNeedNoKernel) {
  const ScratchFiles folder;
  const auto rule = folder.write("loop.hpp", R"(FIELD(uint8_t, s, 0, 3);
PARAMETER(double, times, 1, 0, 1000000, "That the neighbour is added.");
UPDATE {
  int sum = cell.s;
  for (int i = 0; i < times; ++i) sum += at(1, 0).s;
  cell.s = sum % 4;
}
)");
  const Problem problem{.rule = rule, .size = {128, 6}, .soup = 0.5};
  Simulation quick(problem, {.backend = Backend::kCpu, .threads = 1});
  Simulation plain(problem, kOneReference);
  std::vector<bool> is_gates;
  for (const double times : {2.5, 5.0, 2.0}) {
    for (Simulation* each : {&quick, &plain}) {
      each->set_parameters({{"times", times}});
      each->advance(3);
    }
    is_gates.push_back(quick.description().kernel != "fields");
    EXPECT_EQ(quick.checksum(), plain.checksum());
  }
  EXPECT_THAT(is_gates, ElementsAre(true, false, false));
}

TEST(EndedReplicas, KeepTheirParametersAndCellsUnderANewKernel) {
  const ScratchFiles folder;
  const auto rule = folder.write("count.hpp", R"(FIELD(int, a);
PARAMETER(int, gain, 1, 0, 9, "In each step.");
UPDATE { cell.a += gain; }
MEAN(level) { return cell.a; }
)");
  Simulation counts = Simulation::open(
      {{.rule = rule, .size = {9, 6}, .replicas = {"gain=1,5"}}, kThreeBlocks, {.stops = {.when = {"level >= 10"}}}},
      {}, {.endless = true});
  counts.advance(3);
  EXPECT_THAT([&] { counts.set_parameters({{"gain", 2}}, 1); }, is_refused_with("replica 1 ended at generation 2"));
  counts.set_parameters({{"gain", 2}});
  counts.advance(2);
  EXPECT_THAT(counts.read<std::int32_t>({.size = {1, 1, 2}}, "a"), ElementsAre(7, 10));
  EXPECT_EQ(counts.parameters(1).at("gain"), 5);
}

}  // namespace

}  // namespace halocell::api
