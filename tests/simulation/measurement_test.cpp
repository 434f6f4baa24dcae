// Seeds, means, stops and replicas in whole runs, broken and unbroken.
#include <nlohmann/json.hpp>

#include "io/checkpoint/checkpoint_file.hpp"
#include "io/record/record_json.hpp"
#include "jobs/campaign/gather.hpp"
#include "tests/simulation/measured_run.hpp"
#include "tests/support/npy_bytes.hpp"

namespace halocell::test {
namespace {

using nlohmann::json;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::StartsWith;

json json_of(const Record& record) { return json::parse(io::to_json(record)); }

/// What a record, or one of its replicas, says that a run came to.
json result_in(const json& record) {
  json result;
  for (const char* key : {"generation", "population", "checksum", "ended_by", "period", "observables", "means"}) {
    if (record.contains(key)) result[key] = record[key];
  }
  return result;
}

class Measuring : public MeasuredRun {
 protected:
  void pattern(const std::string& cells, const std::string& rule = "Life") {
    request = {
        .rule = Sourced{rule}, .size = Sourced{"30x30"}, .input = folder.write("in.rle", "x = 0, y = 0\n" + cells)};
  }

  /// Each piece on another count of blocks.
  Record in_pieces(const std::vector<Index>& ends) {
    options.outputs.checkpoint = resumable;
    Record record;
    for (std::size_t i = 0; i < ends.size(); ++i) {
      use(DeviceKind::kReference, static_cast<int>(1 + i % 4));
      record = go(ends[i]);
    }
    return record;
  }

  /// `lone` makes the request that of one replica alone.
  void expect_as_alone(const std::vector<Index>& ends, const std::function<void(const json& replica)>& lone) {
    options.outputs.files = {folder / "cells.npy"};
    options.outputs.stats = stats;
    const json replicas = json_of(in_pieces(ends)).at("replicas");
    constexpr std::size_t kHeaderBytes = 128;
    const std::string cells = without_npy_comment(read_file(folder / "cells.npy")).substr(kHeaderBytes);
    const std::vector<double> owners = column("replica");
    const std::vector<double> populations = column("population");
    options.outputs.checkpoint = {};
    request.replicas.clear();
    for (std::size_t z = 0; z < replicas.size(); ++z) {
      lone(replicas[z]);
      EXPECT_EQ(result_in(replicas[z]), result_in(json_of(go(ends.back()))));
      const std::size_t bytes = cells.size() / replicas.size();
      EXPECT_EQ(cells.substr(z * bytes, bytes),
                without_npy_comment(read_file(folder / "cells.npy")).substr(kHeaderBytes));
      std::vector<double> own;
      for (std::size_t row = 0; row < owners.size(); ++row) {
        if (owners[row] == static_cast<double>(z)) own.push_back(populations[row]);
      }
      EXPECT_EQ(own, column("population"));
    }
  }
};

TEST_F(Measuring, ARandomRulesSeedCountsWithAnInputAndComesWithACheckpoint) {
  pattern("5o$5o$5o!", "ising");
  request.seed = 3;
  const Record whole = go(9);
  EXPECT_EQ(json_of(whole).at("seed"), 3);
  in_pieces({4});
  request.seed = 4;
  EXPECT_THAT(going(9), is_refused_with("its seed is 3, not 4"));
  options.outputs = {};
  request = {.input = resumable.path};
  EXPECT_EQ(go(5).totals, whole.totals);
  request.seed = 4;
  EXPECT_NE(go(5).totals, whole.totals);
}

TEST_F(Measuring, IsingTakesItsDimensionsFromTheGridAndNeedsAnEvenTorus) {
  soup("ising", "4x6x8", 0.5, {{"temperature", 3}});
  options.outputs.files = {folder / "solid.npy"};
  EXPECT_EQ(go(1).problem.rule->title(), "ising3d (temperature=3)");
  EXPECT_EQ(simulation::resolve({.rule = Sourced{"ising"}, .input = folder / "solid.npy"}).problem.rule->name(),
            "ising3d");
  soup("ising", "4x7", 0.5);
  EXPECT_THAT([&] { simulation::resolve(request); }, is_refused_with("must be even"));
  pattern("o!", "ising");
  request.size.reset();
  EXPECT_THAT(going(1), is_refused_with("give --size. 6x6 leaves room"));
}

TEST_F(Measuring, StatisticsCountEachState) {
  pattern("AAAB!", "forest-fire");
  request.rule_options.parameters = {{"growth", 0}, {"lightning", 0}};
  options.outputs.stats = stats;
  go(2);
  EXPECT_THAT(read_file(stats),
              StartsWith("generation,population,density,state_0,state_1,state_2,tree_density,fire_density\n"));
  EXPECT_THAT(column("state_0"), ElementsAre(896, 897, 898));
  EXPECT_THAT(column("state_1"), ElementsAre(3, 2, 1));
  EXPECT_THAT(column("state_2"), ElementsAre(1, 1, 1));
}

TEST_F(Measuring, MeansAreThoseOfTheRowsAfterTheBurnInWhereverTheRunBreaks) {
  soup("ising", "12x10", 0.5);
  options.outputs = {.stats = stats, .stats_every = 2, .burn_in = 10};
  const json whole = result_in(json_of(go(301)));
  const std::vector<double> energies = column("energy");
  double sum = 0;
  for (std::size_t row = 6; row < energies.size(); ++row) sum += energies[row] * energies[row];
  EXPECT_EQ(whole["means"]["samples"], 145);
  EXPECT_NEAR(whole["means"]["energy_2"]["mean"], sum / 145, 1e-12);
  options.outputs.stats.reset();
  EXPECT_EQ(result_in(json_of(in_pieces({0, 7, 12, 12, 138, 139, 301}))), whole);
}

TEST_F(Measuring, MeansThatHaveBegunGoOnOnlyAsTheyWere) {
  soup("ising", "12x10", 0.5);
  in_pieces({5});
  options.outputs.burn_in = 3;
  EXPECT_THAT(going(9), is_refused_with("has run 5 steps with no --burn-in"));
  options.outputs.burn_in = 5;
  EXPECT_EQ(go(9).results.front().samples, 4);
  options.outputs.stats_every = 2;
  EXPECT_THAT(going(12), is_refused_with("cannot go on with --burn-in 5 --stats-every 2"));
  options.outputs.burn_in.reset();
  EXPECT_THAT(going(12), is_refused_with("cannot go on with no --burn-in"));
}

TEST_F(Measuring, DamagedMeansFallBackToTheCheckpointBefore) {
  soup("ising", "12x10", 0.5);
  options.outputs.burn_in = 0;
  const json whole = result_in(json_of(go(9)));
  in_pieces({3, 6});
  std::string bytes = read_file(resumable.path);
  bytes.at(bytes.find("sums") + 9) ^= 1;
  folder.write(resumable.path, bytes);
  const Record record = go(9);
  EXPECT_EQ(record.start_generation, 3);
  EXPECT_EQ(result_in(json_of(record)), whole);
}

TEST_F(Measuring, DiehardEndsAtGeneration130AndStaysThere) {
  pattern("6bo$2o$bo3b3o!");
  request.size = Sourced{"48x48"};
  options.outputs = {.files = {folder / "end.rle"}, .stops = {.on_extinction = true}};
  const Record record = in_pieces({60, 500, 900});
  EXPECT_EQ(record.stopped_by, std::nullopt);
  EXPECT_EQ(json_of(record).at("ended_by"), "extinction");
  EXPECT_EQ(std::tie(record.generation, record.steps_left), std::tuple(130, 770));
  EXPECT_THAT(read_file(folder / "end.rle"), HasSubstr("Gen=130"));
  options.outputs.stops = {};
  EXPECT_THAT(going(900), is_refused_with("has ended by --stop-on-extinction"));
}

TEST_F(Measuring, ARowOfTenEndsAsAPentadecathlon) {
  pattern("10o!");
  const auto ending = [](const Record& record) {
    return std::pair(record.generation, json_of(record).value("period", 0));
  };
  options.outputs.stops.longest_period = 14;
  EXPECT_EQ(ending(go(60)), std::pair(Index{60}, 0));
  options.outputs.stops.longest_period = 15;
  EXPECT_EQ(ending(go(60)), std::pair(Index{17}, 15));
  options.outputs.stats_every = 40;
  EXPECT_EQ(ending(in_pieces({9, 40, 47, 54, 200})), std::pair(Index{55}, 15));
  pattern("10o!", "ising");
  EXPECT_THAT(going(9), is_refused_with("ising is random"));
}

TEST_F(Measuring, ReplicasOfSeedsAndTemperaturesGiveWhatEachWouldAlone) {
  soup("ising", "12x10", 0.5);
  request.replicas = {{"param.temperature=2..3:0.5"}, {"seed=1,18446744073709551615"}};
  options.outputs = {.stats_every = 3, .burn_in = 4};
  expect_as_alone({5, 11, 19, 30}, [&](const json& replica) {
    request.seed = replica["seed"].get<std::uint64_t>();
    request.rule_options.parameters = {{"temperature", replica["parameters"]["temperature"]}};
  });
}

TEST_F(Measuring, ReplicasOfOneInputDieOutEachInItsOwnTime) {
  pattern("3o!", "domany-kinzel");
  request.size = Sourced{"75"};
  request.rule_options.parameters = {{"p1", 0.6}};
  request.replicas = {{"seed=1..8"}};
  options.outputs = {.burn_in = 2, .stops = {.on_extinction = true}};
  expect_as_alone({3, 9, 20, 40}, [&](const json& replica) { request.seed = replica["seed"].get<std::uint64_t>(); });
}

TEST_F(Measuring, ReplicasKeepTheCellsThatTheyBecamePeriodicWith) {
  soup("Life", "12x11", 0.4);
  request.replicas = {{"seed=1..12"}};
  options.outputs.stops.longest_period = 4;
  std::set<std::pair<Index, Index>> endings;
  expect_as_alone({30, 61, 90, 152}, [&](const json& replica) {
    request.seed = replica["seed"].get<std::uint64_t>();
    endings.emplace(replica.value("period", 0), replica["generation"].get<Index>() % 2);
  });
  // A blinker that was stepped on to the last generation would be in its other phase.
  EXPECT_TRUE(endings.contains({2, 1}) && endings.contains({1, 1})) << ::testing::PrintToString(endings);
}

TEST_F(Measuring, ReplicasComeFirstInFilesAndBackFromThem) {
  soup("domany-kinzel", "75", 1);
  request.replicas = {{"p1=0.7,0.8"}, {"seed=4..6"}};
  options.outputs = {.files = {folder / "cells.npy"}, .record = folder / "record.json"};
  const Record whole = go(9);
  EXPECT_THAT(read_file(folder / "cells.npy"), HasSubstr("(6, 75)"));
  EXPECT_EQ(json_of(whole).at("parameters"), json({{"p2", 0.705485}}));
  EXPECT_EQ(io::read_record(folder / "record.json").problem.replica(3).rule->title(),
            "domany-kinzel (p1=0.8,p2=0.705485)");
  const std::vector<std::string> rows = split(trimmed(jobs::gather_records({folder / "record.json"}).csv), "\n");
  ASSERT_EQ(rows.size(), 7);
  EXPECT_THAT(rows[0], StartsWith("case,replica,seed,parameters.p1,parameters.p2,generation,population,checksum,"));
  EXPECT_THAT(rows[5], HasSubstr(fmt::format(",4,5,0.8,0.705485,9,{},", whole.results[4].totals.population)));

  in_pieces({4});
  request.replicas.front().text = "p1=0.7,0.9";
  EXPECT_THAT(going(9), is_refused_with("its set of replicas is 6 with digest"));
  options.outputs = {};
  request = {.input = resumable.path};
  EXPECT_EQ(json_of(go(5)).at("replicas"), json_of(whole).at("replicas"));
  request.replicas = {{"seed=1..5"}};
  EXPECT_THAT(going(5), is_refused_with("has 6 replicas, and --replicas makes 5"));
  request = {.size = Sourced{"80"}, .input = resumable.path};
  EXPECT_THAT(going(5), is_refused_with("keep their place and their grid of 75"));
}

TEST_F(Measuring, ReplicasThatCannotBeAreRefused) {
  const auto expect_refusal = [&](const std::vector<Sourced>& lists, const std::string& words) {
    request.replicas = lists;
    EXPECT_THAT(going(1), is_refused_with(words));
  };
  soup("ising", "8x8", 0.5);
  expect_refusal({{"seed"}}, "--replicas needs NAME=LIST");
  expect_refusal({{"seed=1,-2"}}, "seed must be a whole number");
  expect_refusal({{"size=8x8,16x16"}}, "only in: seed, soup, input, param.temperature");
  expect_refusal({{"temperature=2,-1"}}, "out of range");
  expect_refusal({{"temperature=1"}, {"param.temperature=2"}}, "given twice");
  expect_refusal({{"seed=1..200"}, {"temperature=1..200"}}, "at most 16384 replicas");
  options.outputs.files = {folder / "one.png"};
  expect_refusal({{"seed=1..2"}}, "can hold only one grid");
  request.seed = 1;
  expect_refusal({{"seed=1..2"}}, "not both");
}

}  // namespace
}  // namespace halocell::test
