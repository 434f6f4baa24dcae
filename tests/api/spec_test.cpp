// Specs, and the runs, forecasts and jobs that are made of them.
#include "base/files.hpp"
#include "tests/api/support.hpp"

namespace halocell::api {
namespace {

TEST(Specs, FlagsWinOverAConfigFileAndJsonHoldsTheResult) {
  const ScratchFiles folder;
  const std::string config =
      folder.write("run.conf", "input = gun.rle\nsize = 8x8\nparam = p1=0.1\nparam = p2=0.2\nsteps = 5\n");
  const auto spec = from_flags<RunSpec>({{"config", config},
                                         {"soup", ".5"},
                                         {"param", "p2=1"},
                                         {"seed", "18446744073709551615"},
                                         {"output", "a.png"},
                                         {"wall-time", "2m"}});
  const RunSpec again = from_json(to_json(spec));
  EXPECT_FALSE(again.problem.input);
  EXPECT_EQ(again.problem.soup, 0.5);
  EXPECT_EQ(again.problem.seed, UINT64_MAX);
  EXPECT_THAT(again.problem.size, ElementsAre(8, 8));
  EXPECT_EQ(again.problem.parameters, (std::map<std::string, double>{{"p1", 0.1}, {"p2", 1}}));
  EXPECT_THAT(again.outputs.files, ElementsAre("a.png"));
  EXPECT_EQ(again.outputs.checkpoint.wall_seconds, 120);
  EXPECT_THAT(to_json(spec), HasSubstr("\"soup\": 0.5,"));
}

TEST(Specs, AMemberThatIsChangedLaterWinsOverItsFlag) {
  auto spec = from_flags<RunSpec>({{"size", "8x8"}, {"graphs", "off"}, {"output", "a.png"}});
  spec.problem.size = {9, 9};
  spec.layout.graphs = true;
  spec.outputs.files.clear();
  EXPECT_EQ(to_json(spec), to_json({{.size = {9, 9}}}));
}

TEST(Specs, MembersFlagsAndJsonMeetTheSameChecks) {
  EXPECT_THAT([] { run({{.size = {8, 8}, .soup = 2}}); }, is_refused_with("--soup must be a number from 0 to 1"));
  EXPECT_THAT([] { from_flags<RunSpec>({{"soup", "2"}}); }, is_refused_with("--soup must be a number from 0 to 1"));
  EXPECT_THAT([] { from_json(R"({"soup": 2})"); }, is_refused_with("--soup must be a number from 0 to 1"));
  EXPECT_THAT([] { run({.outputs = {.frames_every = 3}}); }, is_refused_with("--frames-every needs --frames"));
  EXPECT_THAT([] { from_json(R"({"size": [8, 8]})"); }, is_refused_with("like \"64x64\""));
  EXPECT_THAT([] { from_json(R"({"sop": 1})"); }, is_refused_with("is not an option"));
  EXPECT_THAT([] { from_json(R"({"format_version": 2})"); }, is_refused_with("format_version 1"));
  EXPECT_THAT([] { from_json(R"({"soup": )"); }, is_refused_with("one whole object"));
}

TEST(Runs, OneInPiecesLeavesTheFilesOfOneAtOnce) {
  const ScratchFiles folder;
  const auto spec = [&](const std::string& name) {
    return RunSpec{{.size = {70, 30}, .soup = 0.4, .steps = 30},
                   kThreeBlocks,
                   {.files = {folder / (name + ".npy")},
                    .stats = folder / (name + ".csv"),
                    .stats_every = 4,
                    .checkpoint = {.path = folder / (name + ".h5")}}};
  };
  const Record whole = run(spec("whole"));
  Simulation life = Simulation::open(spec("pieces"));
  while (!life.is_over()) life.advance(7);
  EXPECT_EQ(life.generation(), 30);
  EXPECT_THAT([&] { life.save(folder / "pieces.h5"); }, is_refused_with("pieces.h5"));
  EXPECT_EQ(life.finish().checksum, whole.checksum);
  EXPECT_EQ(read_file(folder / "pieces.csv"), read_file(folder / "whole.csv"));
  EXPECT_EQ(read_file(folder / "pieces.npy"), read_file(folder / "whole.npy"));
}

TEST(Runs, OneThatIsOutOfTimeSaysSoAndResumes) {
  const ScratchFiles folder;
  RunSpec spec{{.size = {70, 30}, .soup = 0.4, .steps = 30},
               kThreeBlocks,
               {.checkpoint = {.path = folder / "run.h5", .resume = true, .wall_seconds = 0}}};
  EXPECT_EQ(run(spec).stopped_by, "time limit");
  spec.outputs.checkpoint.wall_seconds.reset();
  EXPECT_EQ(run(spec).checksum, run({spec.problem, spec.layout}).checksum);
}

TEST(Runs, ReplicasHaveResultsAndCellsOfTheirOwn) {
  const Problem problem{
      .rule = "ising", .size = {16, 16}, .soup = 1, .steps = 20, .replicas = {"param.temperature=0.1,9", "seed=1,2"}};
  const Record record = run({problem, kThreeBlocks, {.burn_in = 10}});
  ASSERT_EQ(record.results.size(), 4);
  EXPECT_EQ(record.results[1].means.at("energy").mean, -2);
  EXPECT_EQ(record.results[3].seed, 2);
  EXPECT_THAT(record.pooled.at(1).replicas, ElementsAre(2, 3));

  Simulation all(problem, kThreeBlocks);
  Simulation last({.rule = "ising", .parameters = {{"temperature", 9}}, .size = {16, 16}, .soup = 1, .seed = 2},
                  kThreeBlocks);
  all.advance(20);
  last.advance(20);
  EXPECT_THAT(all.size(), ElementsAre(16, 16, 4));
  EXPECT_EQ(all.read({.corner = {0, 0, 3}, .size = {0, 0, 1}}), last.read());
  EXPECT_EQ(all.observables(3), last.observables());
  EXPECT_EQ(record.results[3].checksum, last.checksum());
}

const RunSpec kLargeRun{{.size = {400'000, 400'000}, .soup = 0.5, .steps = 100'000}};

TEST(Forecasts, APredictionHasTheForecastOfEachAllocation) {
  PredictionSpec spec{.run = kLargeRun, .nodes = {1, 4}};
  spec.run.layout.machine = "h100-infiniband";
  const Prediction prediction = predict(spec);
  ASSERT_EQ(prediction.rows.size(), 2);
  EXPECT_EQ(prediction.rows[1].step_seconds, forecast(spec.run.problem, spec.run.layout, {.nodes = 4}).step_seconds);

  spec.run.problem.rule = "heat";
  spec.run.outputs.files = {"end.rle"};
  EXPECT_THAT([&] { predict(spec); }, is_refused_with("can hold only states"));
}

TEST(Jobs, ADryRunGivesTheScriptsOfASpecAndWritesNothing) {
  const ScratchFiles folder;
  JobSpec job{.job_dir = folder / "job",
              .machine = "h100-infiniband",
              .nodes = 2,
              .dry_run = true,
              .site = {.partition = "gpu", .seconds = 5400},
              .program = "/bin/sh"};
  const RunSpec spec{{.size = {4096, 4096}, .soup = 0.5}, {}, {.files = {"end.png"}}};
  EXPECT_THAT(submit(job, spec).text,
              ::testing::AllOf(HasSubstr("--nodes=2"), HasSubstr("--partition=gpu"), HasSubstr("01:30:00"),
                               HasSubstr("--steps 1000"), HasSubstr("/end.png")));
  EXPECT_THAT(submit_sweep({job, {"steps=10,20", "seed=1..3"}}, spec).text, HasSubstr("6 of its 6 cases"));
  EXPECT_THAT(submit_scaling({job, {1, 2}}, spec).text, HasSubstr("nodes-0002/job.sbatch"));
  EXPECT_THAT([&] { submit_sweep({job, {"soup=0.1,0.2"}}, spec); }, is_refused_with("--soup is both varied"));
  // A folder knows its problem by the words that it was given in.
  EXPECT_THAT(submit(job, from_flags<RunSpec>({{"size", "64X64"}, {"soup", ".50"}})).text, HasSubstr("--soup .50"));
  EXPECT_THAT(folder.names(), ::testing::IsEmpty());
  job.program = "no-such-program";
  EXPECT_THAT([&] { submit(job, spec); }, is_refused_with("no-such-program"));
}

}  // namespace

}  // namespace halocell::api
