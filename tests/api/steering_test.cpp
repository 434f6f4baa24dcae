// A simulation with no fixed steps: its statistics, checkpoints, changed parameters and interrupts.
#include <cmath>

#include "base/files.hpp"
#include "base/text.hpp"
#include "tests/api/support.hpp"

namespace halocell::api {
namespace {

using ::testing::DoubleNear;
using ::testing::Pair;

constexpr Steering kOpenEnded{.endless = true, .keeps_statistics = true};
const Problem kMagnet{.rule = "ising", .size = {24, 18}, .soup = 0.5, .seed = 4, .steps = 10};
constexpr const char* kGlider = "x = 3, y = 3\nbo$2bo$3o!";

void expect_same(const std::vector<Column>& found, const std::vector<Column>& wanted) {
  ASSERT_EQ(found.size(), wanted.size());
  for (std::size_t i = 0; i < found.size(); ++i) {
    EXPECT_EQ(found[i].name, wanted[i].name);
    EXPECT_TRUE(found[i].values == wanted[i].values) << found[i].name;
  }
}

TEST(Endless, LeavesTheFilesOfARunOfAsManySteps) {
  const ScratchFiles folder;
  const auto spec_of = [&](const std::string& name, const Problem& problem) {
    return RunSpec{problem,
                   kThreeBlocks,
                   {.files = {folder / (name + ".png"), folder / (name + ".gif")},
                    .picture_size = 16,
                    .frames_every = 7,
                    .stats = folder / (name + ".csv"),
                    .stats_every = 3,
                    .burn_in = 12,
                    .estimates = {.derived = {"twice=2*density"}},
                    .analyses = {.cluster_sizes = {{.path = folder / (name + "-sizes.csv")}}, .every = 20}}};
  };
  for (Problem problem : {kMagnet, Problem{.rule = "W30", .size = {90}, .soup = 0.5, .steps = 10}}) {
    Simulation endless = Simulation::open(spec_of("a", problem), {}, kOpenEnded);
    for (const int steps : {4, 40, 23}) endless.advance(steps);
    EXPECT_FALSE(endless.is_over());
    const Record record = endless.finish();
    problem.steps = 67;
    const Record fixed = run(spec_of("b", problem));
    EXPECT_EQ(record.checksum, fixed.checksum);
    EXPECT_EQ(record.steps_left, 0);
    EXPECT_EQ(record.results[0].means.at("twice").mean, fixed.results[0].means.at("twice").mean);
    for (const std::string end : {".png", ".gif", ".csv", "-sizes.csv"})
      EXPECT_TRUE(read_file(folder / ("a" + end)) == read_file(folder / ("b" + end))) << problem.rule << end;
  }
}

TEST(Endless, AGliderGoesFarOnASmallGridAndIsResumedThere) {
  const ScratchFiles folder;
  const RunSpec spec{{.input = folder.write("g.rle", kGlider), .steps = 2},
                     {.backend = Backend::kCpu, .threads = 1},
                     {.checkpoint = {.path = folder / "g.h5", .resume = true}}};
  {
    Simulation life = Simulation::open(spec, {}, {.endless = true});
    life.advance(40'000);
    EXPECT_LT(life.description().bytes_per_device, 1'000'000);
    life.checkpoint();
  }
  Simulation life = Simulation::open(spec, {}, {.endless = true});
  life.advance(4000);
  EXPECT_EQ(life.generation(), 44'000);
  EXPECT_THAT(life.picture().cells, ElementsAre(11'000, 11'000, 3, 3));
  EXPECT_EQ(life.checksum(), Simulation(spec.problem, spec.layout).checksum());
}

TEST(Endless, AStopEndsIt) {
  Simulation life =
      Simulation::open({{.size = {20, 20}}, kThreeBlocks, {.stops = {.on_extinction = true}}}, {}, kOpenEnded);
  life.write({.size = {2, 1, 1}}, std::vector<std::uint8_t>{1, 1});
  life.advance(100);
  EXPECT_TRUE(life.is_over());
  EXPECT_THAT(column_of<std::int64_t>(life.statistics(), "population"), ElementsAre(2, 0));
}

TEST(Statistics, InMemoryAreThoseOfTheFile) {
  const ScratchFiles folder;
  Problem problem = kMagnet;
  problem.replicas = {"seed=18446744073709551615,2", "temperature=1,3"};
  problem.seed.reset();
  Simulation ising = Simulation::open(
      {problem,
       kThreeBlocks,
       {.stats = folder / "s.csv", .stats_every = 2, .estimates = {.derived = {"beta=1/temperature"}}}},
      {}, {.keeps_statistics = true});
  ising.advance(5);
  ising.set_parameters({{"temperature", 4}}, 3);
  EXPECT_EQ(ising.observables(3).at("beta"), 0.25);
  ising.finish();

  const std::vector<Column> columns = ising.statistics();
  const std::vector<std::string> lines = split(trimmed(read_file(folder / "s.csv")), "\n");
  ASSERT_EQ(lines.size(), 1 + 6 * 4);
  ASSERT_EQ(split(lines.front(), ",").size(), columns.size());
  for (std::size_t i = 0; i < columns.size(); ++i) {
    EXPECT_EQ(split(lines.front(), ",")[i], columns[i].name);
    const auto check = [&](const auto& values) {
      ASSERT_EQ(values.size() + 1, lines.size());
      for (std::size_t row = 0; row < values.size(); ++row)
        EXPECT_NEAR(std::stod(fmt::to_string(values[row])), std::stod(split(lines[row + 1], ",")[i]), 1e-8);
    };
    std::visit(check, columns[i].values);
  }
  EXPECT_THAT(column_of<double>(ising.statistics(20), "temperature"), ElementsAre(1, 3, 1, 4));
  EXPECT_THAT(column_of<double>(ising.statistics(INT64_MAX), "beta"), ElementsAre());
}

TEST(ChangedParameters, StartTheMeansAgainAndGetAColumn) {
  Simulation ising = Simulation::open({kMagnet, kThreeBlocks, {.burn_in = 3}}, {}, kOpenEnded);
  ising.set_parameters({{"Temperature", 9}});
  ising.advance(10);
  ising.set_parameters({{"temperature", 1}});
  EXPECT_TRUE(ising.record().results[0].means.empty());
  ising.advance(4);
  ising.set_parameters({{"temperature", 1}});
  ising.advance(1);
  const std::vector<double> energies = column_of<double>(ising.statistics(14), "energy");
  EXPECT_THAT(ising.record().results[0].means.at("energy").mean, DoubleNear((energies[0] + energies[1]) / 2, 1e-12));
  EXPECT_THAT(column_of<double>(ising.statistics(9), "temperature"), ElementsAre(9, 9, 1, 1, 1, 1, 1));
  EXPECT_THAT(ising.finish().json, HasSubstr("\"parameters_changed_at\": 10"));
}

TEST(ChangedParameters, AreWhatAResumeOfTheSameSpecGoesOnWith) {
  const ScratchFiles folder;
  const auto spec_of = [&](const std::string& name) {
    return RunSpec{kMagnet, kThreeBlocks, {.burn_in = 2, .checkpoint = {.path = folder / name, .resume = true}}};
  };
  const auto anneal = [&](const std::string& name, std::int64_t until) {
    Simulation ising = Simulation::open(spec_of(name), {}, kOpenEnded);
    ising.add(std::make_shared<Calling>([](Simulation& cells) {
                cells.set_parameters({{"temperature", 0.9 * cells.parameters().at("temperature")}});
                cells.checkpoint();
              }),
              Trigger::every(8));
    ising.advance(until - ising.generation());
    return ising;
  };
  Simulation whole = anneal("whole.h5", 30);
  anneal("parts.h5", 21);
  {
    Simulation parts = anneal("parts.h5", 30);
    EXPECT_EQ(parts.record().start_generation, 16);
    EXPECT_EQ(parts.checksum(), whole.checksum());
    EXPECT_EQ(parts.record().results[0].means.at("energy").mean, whole.record().results[0].means.at("energy").mean);
    expect_same(parts.statistics(), whole.statistics());
  }
  RunSpec plain = spec_of("parts.h5");
  plain.problem.steps = 30;
  EXPECT_EQ(run(plain).checksum, whole.checksum());
  plain.problem.parameters = {{"temperature", 7}};
  EXPECT_THAT([&] { run(plain); }, is_refused_with("its first set of parameters is"));
}

TEST(ChangedParameters, AreInEveryFileThatIsSaved) {
  const ScratchFiles folder;
  Simulation ising =
      Simulation::open({kMagnet, kThreeBlocks, {.checkpoint = {.path = folder / "c.h5"}}}, {}, kOpenEnded);
  ising.advance(5);
  ising.checkpoint();
  ising.set_parameters({{"temperature", 1.25}});
  ising.checkpoint();
  for (const char* name : {"s.h5", "s.rle"}) ising.save(folder / name);
  ising.advance(20);
  for (const char* name : {"c.h5", "s.h5", "s.rle"}) {
    Simulation again({.input = folder / name}, kThreeBlocks);
    EXPECT_THAT(again.parameters(), ElementsAre(Pair("temperature", 1.25))) << name;
    again.advance(20);
    EXPECT_EQ(again.checksum(), ising.checksum()) << name;
  }
}

TEST(Misuse, IsRefusedAndTheSimulationLivesOn) {
  const Problem problem{.rule = "domany-kinzel", .size = {90}, .soup = 0.5, .schedules = {"p1=0:1,10:0.5"}};
  Simulation line(problem, kThreeBlocks);
  for (const double value : {std::nan(""), HUGE_VAL, -1.0})
    EXPECT_THAT([&] { line.set_parameters({{"p2", value}}); }, is_refused_with("out of range"));
  EXPECT_THAT([&] { line.set_parameters({{"p2", 0.1}, {"p3", 0.1}}); }, is_refused_with("no parameter 'p3'"));
  EXPECT_THAT([&] { line.set_parameters({{"P1", 0.1}}); }, is_refused_with("has a schedule"));
  for (const std::int64_t replica : {INT64_MIN, std::int64_t{1}}) {
    EXPECT_THAT([&] { line.set_parameters({{"p2", 0.1}}, replica); }, is_refused_with("no replica"));
    EXPECT_THAT([&] { line.parameters(replica); }, is_refused_with("no replica"));
    EXPECT_THAT([&] { line.observables(replica); }, is_refused_with("no replica"));
  }
  EXPECT_THAT([&] { line.set_replica_parameters({}); }, is_refused_with("has 1 replica"));
  EXPECT_THAT([&] { line.advance(INT64_MAX); }, is_refused_with("cannot advance"));
  EXPECT_THAT([&] { line.checkpoint(); }, is_refused_with("no checkpoint file"));
  EXPECT_THAT([&] { line.statistics(); }, is_refused_with("keep statistics"));

  Simulation untouched(problem, kThreeBlocks);
  for (Simulation* each : {&line, &untouched}) each->advance(5);
  EXPECT_EQ(line.parameters().at("p1"), 0.75);
  EXPECT_EQ(line.finish().checksum, untouched.checksum());
  EXPECT_THAT([&] { line.set_parameters({{"p2", 0.1}}); }, is_refused_with("finished"));
  EXPECT_THAT([&] { line.finish(); }, is_refused_with("finished"));
  EXPECT_EQ(line.record().generation, 5);
  EXPECT_THAT(
      [] {
        Simulation({.size = {9, 9}}, kThreeBlocks).set_parameters({{"p", 1}});
      },
      is_refused_with("parameter"));
}

struct Impatient final : Reporter {
  bool is_set = true;
  std::function<void(std::int64_t, std::int64_t)> on_progress = [](std::int64_t, std::int64_t) {};

  bool wants_interrupt() override { return std::exchange(is_set, false); }
  void progress(std::int64_t done, std::int64_t total) override { on_progress(done, total); }
};

TEST(Interrupts, LeaveAWholeGenerationToGoOnFrom) {
  Impatient reporter;
  Simulation ising = Simulation::open({kMagnet, kThreeBlocks}, {.reporter = &reporter}, kOpenEnded);
  EXPECT_THROW(ising.advance(std::int64_t{1} << 50), Interrupted);
  std::pair<std::int64_t, std::int64_t> last;
  reporter.on_progress = [&](std::int64_t done, std::int64_t total) { last = {done, total}; };
  ising.advance(7);
  EXPECT_THAT(last, Pair(7, 7));

  reporter.on_progress = [&](std::int64_t, std::int64_t) { ising.set_parameters({{"temperature", 1}}); };
  EXPECT_THAT([&] { ising.advance(100); }, is_refused_with("within its reporter"));
  Simulation unbroken = Simulation::open({kMagnet, kThreeBlocks}, {}, kOpenEnded);
  unbroken.advance(ising.generation());
  EXPECT_EQ(ising.finish().checksum, unbroken.checksum());
  expect_same(ising.statistics(), unbroken.statistics());
}

TEST(Interrupts, OfARunLeaveItsCheckpoint) {
  const ScratchFiles folder;
  Impatient reporter;
  RunSpec spec{kMagnet, kThreeBlocks, {.checkpoint = {.path = folder / "c.h5", .resume = true}}};
  spec.problem.steps = std::int64_t{1} << 50;
  EXPECT_THROW(run(spec, {.reporter = &reporter}), Interrupted);
  Simulation resumed = Simulation::open(spec);
  Simulation unbroken(kMagnet, kThreeBlocks);
  unbroken.advance(resumed.generation());
  EXPECT_GT(resumed.generation(), 0);
  EXPECT_EQ(resumed.checksum(), unbroken.checksum());
}

}  // namespace

}  // namespace halocell::api
