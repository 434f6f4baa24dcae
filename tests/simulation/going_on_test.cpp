// A run that goes on from a file equals an unbroken one, or is refused with the way forward.
#include "tests/simulation/measured_run.hpp"
#include "tests/support/npy_bytes.hpp"

namespace halocell::test {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

class GoingOn : public MeasuredRun {
 protected:
  /// Runs to a file, which becomes the whole of the next request.
  void leg(Index steps, const std::string& name) {
    options.outputs = {.files = {folder / name}};
    go(steps);
    request = {.input = folder / name};
    options.outputs = {};
  }

  /// Reading it compiles nothing.
  Parameters parameters_under(const std::string& declarations) {
    request.rule = Sourced{folder.write("mine.hpp", "FIELD(float, u); UPDATE {}\n" + declarations)};
    return simulation::resolve(request).problem.rule->parameters();
  }

  static std::vector<std::uint64_t> seeds_of(const Problem& problem) {
    std::vector<std::uint64_t> seeds(problem.replica_count());
    std::ranges::transform(*problem.replicas, seeds.begin(), &Replica::seed);
    return seeds;
  }
};

TEST_F(GoingOn, ARandomRuleKeepsItsParametersSeedEdgesAndGeneration) {
  const auto start = [&] {
    soup("ising", "20x14", 0.5, {{"temperature", 3}});
    request.seed = 77;
    request.boundary = Sourced{"torus,dead"};
  };
  start();
  const Record whole = go(12);
  for (const char* name : {"mid.rle", "mid.npy", "mid.h5"}) {
    start();
    leg(5, name);
    const Record chained = go(7);
    EXPECT_EQ(std::tie(chained.generation, chained.totals), std::tie(whole.generation, whole.totals)) << name;
  }
}

TEST_F(GoingOn, ParametersOutliveAnEditOfTheRule) {
  for (const char* name : {"mid.h5", "mid.npy"}) {
    const std::string rule = "FIELD(float, u); UPDATE {}\nPARAMETER(float, Rate, 1); PARAMETER(int, k, 2);";
    soup(folder.write("mine.hpp", rule), "4x4", 0, {{"rate", 5}});
    leg(1, name);
    EXPECT_THAT(parameters_under("PARAMETER(int, k, 2); PARAMETER(float, Rate, 3); PARAMETER(int, more, 4);"),
                ElementsAre(Parameter{"k", 2}, Parameter{"Rate", 5}, Parameter{"more", 4}));
    EXPECT_THAT([&] { parameters_under("PARAMETER(float, Rate, 1); PARAMETER(int, k, 7);"); },
                is_refused_with("give --param k=2 or --param k=7"));
    EXPECT_THAT([&] { parameters_under("PARAMETER(float, speed, 1);"); }, is_refused_with("give --param speed=VALUE"));
    request.rule_options.parameters = {{"SPEED", 6}};
    EXPECT_THAT(parameters_under("PARAMETER(float, speed, 1);"), ElementsAre(Parameter{"speed", 6}));
  }
}

TEST_F(GoingOn, AnArrayOfOneFieldGoesBackIntoThatField) {
  soup(folder.write("mine.hpp", "FIELD(int, u); UPDATE { cell.u += 7; }"), "1x1", 0);
  leg(1, "mid.npy");
  request.rule = Sourced{folder.write("mine.hpp", "FIELD(int, w); FIELD(int, u); UPDATE { cell.u += 7; }")};
  leg(1, "end.npy");
  EXPECT_THAT(npy_items<int>(read_file(folder / "end.npy")), ElementsAre(0, 14));
}

TEST_F(GoingOn, APatternThatHasForgottenItsParametersAsksForThem) {
  request = {.input = folder.write("old.rle", "#CXRLE Pos=0,0 Gen=21\nx = 1, y = 1, rule = ising:T4,4\no!")};
  EXPECT_THAT(going(1), is_refused_with("give its --param and --seed"));
  request.rule_options.parameters = {{"temperature", 2.5}};
  EXPECT_EQ(go(1).generation, 22);
}

TEST_F(GoingOn, ATableThatHasChangedMustBeNamed) {
  const std::string table = "@TABLE\nn_states:3\nneighborhood:vonNeumann\nsymmetries:none\n";
  soup(folder.write("Moss.rule", table + "1,0,0,0,0,2\n"), "4x4", 0.2);
  leg(1, "mid.rle");
  EXPECT_NO_THROW(go(1));
  folder.write("Moss.rule", table + "1,0,0,0,0,0\n");
  EXPECT_THAT(going(1), is_refused_with("give --rule Moss"));
  request.rule = Sourced{"Moss"};
  EXPECT_NO_THROW(go(1));
}

TEST_F(GoingOn, APatternsOwnRuleWinsAndTravelsWithIt) {
  const std::string table = "@RULE Moss\n@TABLE\nn_states:3\nneighborhood:vonNeumann\nsymmetries:none\n";
  const std::filesystem::path file = folder.write("Moss.rule", table + "1,0,0,0,0,0\n");
  request = {.input = folder.write("start.rle", "x = 1, y = 1, rule = Moss\nA!\n\n" + table + "1,0,0,0,0,2\n")};
  leg(0, "mid.rle");
  EXPECT_EQ(go(1).totals.population, 1);
  request.rule = Sourced{"Moss"};
  EXPECT_EQ(go(1).totals.population, 1);
  request.rule = Sourced{file};
  EXPECT_EQ(go(1).totals.population, 0);
}

// Under B0/S8 a file's cells are the complement, so the dual of Life shows a blinker as Life does.
TEST_F(GoingOn, PatternsOfB0RulesAreAsGollyShowsThem) {
  request = {.input = folder.write("start.rle", "x = 3, y = 1, rule = B0123478/S01234678:T5,5\n3o!")};
  options.outputs.files = {folder / "end.rle", folder / "end.npy"};
  EXPECT_EQ(go(1).totals.population, 22);
  EXPECT_THAT(read_file(folder / "end.rle"), HasSubstr(":T5,5\no$o$o!"));
  EXPECT_EQ(npy_items<char>(read_file(folder / "end.npy")).front(), 1);

  soup("B03/S23", "12x9", 0.4);
  const Totals whole = go(6).totals;
  leg(3, "odd.rle");
  EXPECT_EQ(go(3).totals, whole);
  soup("B03/S23", "12x9", 0);
  leg(1, "flash.rle");
  EXPECT_THAT(read_file(folder / "flash.rle"), HasSubstr("x = 0, y = 0"));
}

TEST_F(GoingOn, ReplicasNeverShareASeedThatNobodyGave) {
  constexpr std::uint64_t kApart = std::uint64_t{1} << 32;
  soup("domany-kinzel", "64", 0.5);
  request.replicas = {{"param.p1=0.7,0.8,0.9"}};
  EXPECT_THAT(seeds_of(simulation::resolve(request).problem), ElementsAre(0, kApart, 2 * kApart));
  request.seed = 4;
  EXPECT_THAT(seeds_of(simulation::resolve(request).problem), ElementsAre(4, 4, 4));
  leg(1, "all.h5");
  request.seed = 9;
  const Problem reseeded = simulation::resolve(request).problem;
  EXPECT_THAT(seeds_of(reseeded), ElementsAre(9, 9 + kApart, 9 + 2 * kApart));
  EXPECT_EQ(reseeded.replica(2).rule->parameters().front().value, 0.9);
  leg(0, "all.npy");
  EXPECT_THAT(going(1), is_refused_with("go on from an .h5"));
}

// The first release gave them all the seed 0, and stored the name in lower case.
TEST_F(GoingOn, TheFirstReleasesReplicasResumeWithTheirOwnSeeds) {
  soup(source_path("tests/data/noise.h"), "8x8", 0.5);
  request.replicas = {{"param.Chance=0.25,0.5"}};
  request.seed = 0;
  options.outputs = {.burn_in = 1};
  const Record whole = go(9);
  request.seed.reset();
  std::filesystem::copy(source_path("tests/data/replicas-v1.h5"), resumable.path);
  options.outputs.checkpoint = resumable;
  const Record resumed = go(9);
  EXPECT_EQ(resumed.start_generation, 4);
  EXPECT_THAT(seeds_of(resumed.problem), ElementsAre(0, 0));
  EXPECT_EQ(resumed.totals, whole.totals);
  EXPECT_EQ(resumed.results[1].means.front().mean, whole.results[1].means.front().mean);
}

}  // namespace
}  // namespace halocell::test
