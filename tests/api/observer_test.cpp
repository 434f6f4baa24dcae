// A user's own observers.
#include <csignal>
#include <stdexcept>

#include "base/files.hpp"
#include "tests/api/support.hpp"

namespace halocell::api {
namespace {

/// Keeps the generations that it is called at, and the sum of their populations.
struct Notebook : Observer {
  std::vector<std::int64_t> generations;
  std::int64_t sum = 0;
  std::int64_t enough = INT64_MAX;

  void observe(Simulation& simulation) override {
    generations.push_back(simulation.generation());
    sum += simulation.population();
  }
  bool ends_run() const override { return sum >= enough; }
  std::string name() const override { return "notebook"; }
  std::string state() const override { return std::to_string(sum); }
  void restore(const std::string& state) override { sum = state.empty() ? -1 : std::stoll(state); }
};

const Problem kSoup{.size = {70, 30}, .soup = 0.4, .seed = 3, .steps = 25};

std::shared_ptr<Notebook> watch(Simulation& simulation, const Trigger& trigger) {
  auto notebook = std::make_shared<Notebook>();
  simulation.add(notebook, trigger);
  return notebook;
}

std::vector<std::int64_t> generations_seen(const Trigger& trigger) {
  Simulation life = Simulation::open({kSoup, kThreeBlocks});
  const auto notebook = watch(life, trigger);
  life.advance(10);
  Simulation moved = std::move(life);
  moved.finish();
  return notebook->generations;
}

TEST(Observers, AreCalledOnceAtEachStepOfTheirTrigger) {
  EXPECT_THAT(generations_seen(Trigger::every(10)), ElementsAre(0, 10, 20));
  EXPECT_THAT(generations_seen(Trigger::per_decade(3)), ElementsAre(0, 1, 2, 5, 10, 22));
  EXPECT_THAT(generations_seen(Trigger::at_end()), ElementsAre(25));
  EXPECT_THAT(generations_seen(Trigger::every_seconds(1e6)), ElementsAre());
  EXPECT_EQ(generations_seen(Trigger::every_seconds(1e-12)).size(), 25);
  EXPECT_THAT([] { Trigger::every(0); }, is_refused_with("from 1"));
}

TEST(Observers, GoOnFromACheckpointAsIfUnbroken) {
  const ScratchFiles folder;
  const auto attempt = [&](std::int64_t steps, const char* name) {
    RunSpec spec{kSoup, kThreeBlocks, {.checkpoint = {.path = folder / name, .resume = true}}};
    spec.problem.steps = steps;
    Simulation life = Simulation::open(spec);
    auto notebook = watch(life, Trigger::every(5));
    life.finish();
    return notebook;
  };
  attempt(10, "pieces.h5");
  const auto resumed = attempt(25, "pieces.h5");
  EXPECT_THAT(resumed->generations, ElementsAre(15, 20, 25));
  EXPECT_EQ(resumed->sum, attempt(25, "whole.h5")->sum);

  run({kSoup, kThreeBlocks, {.checkpoint = {.path = folder / "unwatched.h5"}}});
  EXPECT_EQ(attempt(25, "unwatched.h5")->sum, -1);
}

TEST(Observers, OneCanEndTheRunWhichStillWritesItsOutputs) {
  const ScratchFiles folder;
  Simulation life = Simulation::open({kSoup, kThreeBlocks, {.files = {folder / "end.rle"}}});
  watch(life, Trigger::every(4))->enough = life.population() + 1;
  life.advance(20);
  EXPECT_TRUE(life.is_over());
  const Record record = life.finish();
  EXPECT_EQ(record.generation, 4);
  EXPECT_FALSE(record.stopped_by);
  EXPECT_EQ(record.steps_left, 21);
  EXPECT_EQ(Simulation({.input = folder / "end.rle"}, kThreeBlocks).checksum(), record.checksum);
}

TEST(Observers, OneMayHaveTwoTriggersAndItsFailureAtTheEndCostsNoRecord) {
  const ScratchFiles folder;
  Simulation life = Simulation::open({kSoup, kThreeBlocks, {.record = folder / "r.json"}});
  const auto notebook = watch(life, Trigger::every(20));
  life.add(notebook, Trigger::at_end());
  life.add(std::make_shared<Calling>([](Simulation& /*cells*/) { throw std::domain_error("mine"); }),
           Trigger::at_end());
  EXPECT_THROW(life.finish(), std::domain_error);
  EXPECT_THAT(notebook->generations, ElementsAre(0, 20, 25));
  EXPECT_THAT(read_file(folder / "r.json"), HasSubstr("\"generation\": 25"));
}

TEST(Signals, OneStopsOneRun) {
  const ScratchFiles folder;
  const RunSpec spec{kSoup, kThreeBlocks, {.checkpoint = {.path = folder / "run.h5", .resume = true}}};
  catch_stop_signals();
  std::raise(SIGUSR1);
  EXPECT_EQ(run(spec).stopped_by, "SIGUSR1");
  EXPECT_EQ(run(spec).generation, 25);
  for (const int signal : {SIGTERM, SIGINT, SIGUSR1}) std::signal(signal, SIG_DFL);
}

TEST(Observers, WhatOneWritesIsInTheStatisticsOfThatStep) {
  const ScratchFiles folder;
  Simulation life = Simulation::open({kSoup, kThreeBlocks, {.stats = folder / "s.csv", .stats_every = 25}});
  life.add(std::make_shared<Calling>([](Simulation& cells) { cells.write({}, std::vector<std::uint8_t>(2100, 1)); }),
           Trigger::every(25));
  EXPECT_EQ(life.finish().population, 2100);
  EXPECT_THAT(read_file(folder / "s.csv"), HasSubstr("\n25,2100,"));
}

TEST(Observers, OneFollowsAnUnboundedPatternToALargerGrid) {
  const ScratchFiles folder;
  Simulation life({.input = folder.write("r.rle", "x = 3, y = 3\nb2o$2o$bo!"), .steps = 2}, kThreeBlocks);
  const auto notebook = watch(life, Trigger::every(100));
  for (int leg = 0; leg < 4; ++leg) life.advance(25);
  EXPECT_EQ(notebook->sum, 5 + 121);
  EXPECT_EQ(life.finish().population, 121);
}

TEST(Observers, TheirExceptionsPassThroughAndMisuseIsRefused) {
  const auto advancing_with = [](const std::function<void(Simulation&)>& work) {
    return [=] {
      Simulation life(kSoup, kThreeBlocks);
      life.add(std::make_shared<Calling>(work), Trigger::every(1));
      life.advance(2);
    };
  };
  EXPECT_THAT(advancing_with([](Simulation& /*life*/) { throw std::domain_error("mine"); }),
              ::testing::Throws<std::domain_error>());
  EXPECT_THAT(advancing_with([](Simulation& life) { life.advance(1); }), is_refused_with("within an observer"));

  Simulation life(kSoup, kThreeBlocks);
  watch(life, Trigger::at_end());
  EXPECT_THAT([&] { watch(life, Trigger::at_end()); }, is_refused_with("two observers have the name"));
  life.finish();
  EXPECT_THAT([&] { life.advance(1); }, is_refused_with("finished"));
}

TEST(Observers, AfterOneThrowsTheOthersSeeThatStepAndTheRunGoesOn) {
  Simulation life = Simulation::open({kSoup, kThreeBlocks}, {}, {.keeps_statistics = true});
  life.add(std::make_shared<Calling>([](Simulation& cells) {
             if (cells.generation() == 10) throw std::domain_error("mine");
           }),
           Trigger::every(5));
  const auto notebook = watch(life, Trigger::every(5));
  EXPECT_THROW(life.advance(20), std::domain_error);
  EXPECT_EQ(life.generation(), 10);
  EXPECT_EQ(life.finish().checksum, run({kSoup, kThreeBlocks}).checksum);
  EXPECT_THAT(notebook->generations, ElementsAre(0, 5, 10, 15, 20, 25));
  EXPECT_EQ(column_of<std::int64_t>(life.statistics(), "generation").size(), 26);
}

TEST(Observers, OneThatIsRemovedIsLetGoWithItsNameAndItsEnd) {
  Simulation life(kSoup, kThreeBlocks);
  const auto notebook = watch(life, Trigger::every(2));
  life.add(notebook, Trigger::at_end());
  notebook->enough = life.population() + 1;
  life.advance(10);
  life.remove(*notebook);
  EXPECT_EQ(notebook.use_count(), 1);
  EXPECT_THAT([&] { life.remove(*notebook); }, is_refused_with("no such observer"));

  int calls = 0;
  const Observer* itself = nullptr;
  auto once = std::make_shared<Calling>([&](Simulation& cells) {
    cells.remove(*itself);
    ++calls;
  });
  itself = once.get();
  life.add(std::move(once), Trigger::every(1));
  const auto namesake = watch(life, Trigger::every(4));
  life.advance(7);
  life.finish();
  EXPECT_EQ(calls, 1);
  EXPECT_THAT(notebook->generations, ElementsAre(0, 2));
  EXPECT_THAT(namesake->generations, ElementsAre(4, 8));
}

}  // namespace

}  // namespace halocell::api
