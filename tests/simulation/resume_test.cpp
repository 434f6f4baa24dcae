// Checkpoints within one process. The tests of the program have the ranks, signals and kills.
#include "io/checkpoint/checkpoint_file.hpp"
#include "io/record/record_json.hpp"
#include "model/automaton/job.hpp"
#include "simulation/run.hpp"
#include "tests/simulation/run_listener.hpp"
#include "tests/support/expect.hpp"
#include "tests/support/naive_grid.hpp"
#include "tests/support/scramble_rule.hpp"
#include "tests/support/scratch_files.hpp"

namespace halocell::test {
namespace {

constexpr std::uint64_t kVersionOneChecksum = 0x1e0738dccd1d5bf8;

namespace fs = std::filesystem;
using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::StartsWith;

class Resuming : public ::testing::Test {
 protected:
  Resuming() {
    options.outputs.checkpoint = {.path = path, .resume = true};
    options.layout.halo_depth = 3;
    split(2, 2);
  }

  void split(int across, int down) {
    options.devices = {.backend = DeviceKind::kReference, .threads = 1, .slicing = {across * down}};
    options.layout.split = {across, down, 1};
  }

  Record go(Index steps) {
    request.steps = steps;
    return simulation::run(simulation::resolve(request), options, comm::World(), listener);
  }

  auto going(Index steps) {
    return [this, steps] { go(steps); };
  }

  NaiveGrid cells_after(Index steps) {
    options.outputs.files = {folder / "end.npy"};
    go(steps);
    return NaiveGrid::from_npy(read_file(folder / "end.npy"));
  }

  void flip_a_cell(const fs::path& file) const {
    std::string bytes = read_file(file);
    bytes[bytes.size() - 15] ^= 4;
    folder.write(file, bytes);
  }

  static Index generation_in(const fs::path& file) { return io::CheckpointReader(file).header().generation; }

  const ScratchFiles folder;
  const fs::path path = folder / "run.h5";
  const fs::path previous = folder / "run.h5.previous";
  const NaiveGrid start = NaiveGrid::random(75, 31, 1);
  simulation::ProblemRequest request{.input = folder.write("start.npy", start.npy())};
  simulation::RunOptions options;
  RunListener listener;
};

TEST_F(Resuming, EachAttemptMayHaveAnotherSplitDownToBlocksNarrowerThanAByte) {
  Index steps = 0;
  for (const auto& [across, down] : {std::pair{1, 1}, {3, 1}, {16, 1}, {1, 5}, {7, 2}, {2, 3}}) {
    split(across, down);
    steps += 4;
    EXPECT_EQ(cells_after(steps), start.stepped("B3/S23", steps)) << across << "x" << down;
  }
  EXPECT_THAT(listener.warnings, IsEmpty());
  EXPECT_THAT(folder.names(), ElementsAre("end.npy", "run.h5", "run.h5.previous", "start.npy"));
}

TEST_F(Resuming, ARuleOfSeveralPlanesGoesOnAsIfUnbroken) {
  simulation::Setup setup{.problem = {std::make_shared<ScrambleRule>(), {75, 31, 1}}, .soup = Soup{}};
  setup.problem.steps = 5;
  simulation::run(setup, options, comm::World(), listener);
  setup.problem.steps = 11;
  split(5, 1);
  const Record resumed = simulation::run(setup, options, comm::World(), listener);
  options.outputs = {};
  EXPECT_EQ(resumed.start_generation, 5);
  EXPECT_EQ(resumed.totals, simulation::run(setup, options, comm::World(), listener).totals);
}

TEST_F(Resuming, GridsOfManyBandsAndRowsLongerThanABandComeBack) {
  for (const char* size : {"9001x8000", "17000003x2"}) {
    fs::remove(path);
    request = {.size = Sourced{size}, .soup = Soup{}};
    options.layout.halo_depth = 1;
    split(3, 1);
    const Totals written = go(0).totals;
    split(2, 2);
    EXPECT_EQ(go(0).totals, written);
  }
}

TEST_F(Resuming, TheRecordIsOfThisAttemptAndListsTheOthers) {
  request.input = folder.write("start.rle", "#CXRLE Gen=100\n" + start.rle("B3/S23:T75,31"));
  go(4);
  go(9);
  options.outputs.record = folder / "record.json";
  const Record record = go(20);
  EXPECT_EQ(std::tie(record.start_generation, record.generation, record.checkpoints), std::tuple(109, 120, 1));
  ASSERT_EQ(record.earlier_attempts.size(), 2);
  EXPECT_EQ(record.earlier_attempts[1].start_generation, 104);
  EXPECT_EQ(record.earlier_attempts[1].generation, 109);
  EXPECT_THAT(read_file(folder / "record.json"), HasSubstr("\"steps\": 20,"));
  EXPECT_EQ(model::job_of(io::read_record(folder / "record.json")).problem.steps, 11);
}

TEST_F(Resuming, AFinishedRunWritesItsOutputsAgainAndNoCheckpoint) {
  go(6);
  EXPECT_EQ(go(6).checkpoints, 0);
  EXPECT_EQ(cells_after(6), start.stepped("B3/S23", 6));
  EXPECT_THAT(going(5), is_refused_with("already 6 steps from the start, past --steps 5"));
}

TEST_F(Resuming, ARunOutOfTimeLeavesACheckpointButNoOutputOrRecord) {
  options.outputs.checkpoint.wall_seconds = 0;
  options.outputs.files = {folder / "end.npy"};
  options.outputs.record = folder / "record.json";
  const Record record = go(10);
  EXPECT_EQ(record.stopped_by, "time limit");
  EXPECT_EQ(std::tie(record.generation, record.steps_left), std::tuple(0, 10));
  EXPECT_THAT(folder.names(), ElementsAre("run.h5", "start.npy"));
}

TEST_F(Resuming, TwiceTheLastAttemptsCheckpointIsKeptInHand) {
  const auto note_seconds = [&](double seconds) {
    const std::vector<std::uint64_t> checksums = io::CheckpointReader(path).read_parts().second;
    io::finish_checkpoint(path, checksums, seconds);
  };
  go(2);
  note_seconds(10'000);
  options.outputs.checkpoint.wall_seconds = 25'000;
  EXPECT_EQ(go(4).checkpoints, 1);
  // That forces a checkpoint at once, which proves quick enough for the run to go on.
  note_seconds(15'000);
  const Record record = go(6);
  EXPECT_EQ(std::tie(record.checkpoints, record.generation), std::tuple(2, 6));
}

TEST_F(Resuming, ADamagedCheckpointFallsBackAndDoesNotReplaceTheWholeOne) {
  const std::vector<std::function<void()>> harms{[&] { flip_a_cell(path); }, [&] { fs::resize_file(path, 4200); },
                                                 [&] { folder.write(path, ""); }, [&] { fs::remove(path); }};
  options.outputs.stats = folder / "stats.csv";
  go(5);
  go(10);
  const std::string rows = read_file(folder / "stats.csv");
  for (const auto& harm : harms) {
    harm();
    listener.warnings.clear();
    EXPECT_EQ(cells_after(10), start.stepped("B3/S23", 10));
    EXPECT_THAT(listener.warnings, ElementsAre(HasSubstr("falling back to " + previous.string() + " at generation 5")));
    EXPECT_EQ(generation_in(previous), 5);
    EXPECT_EQ(read_file(folder / "stats.csv"), rows);
  }
}

TEST_F(Resuming, WithNoWholeCheckpointTheRunStopsAndTouchesNothing) {
  options.outputs.stats = folder / "stats.csv";
  go(5);
  go(10);
  flip_a_cell(path);
  flip_a_cell(previous);
  const auto all = [&] { return read_file(path) + read_file(previous) + read_file(folder / "stats.csv"); };
  const std::string before = all();
  EXPECT_THAT(going(15), AllOf(is_refused_with("no whole checkpoint"), is_refused_with("run.h5.previous is damaged")));
  EXPECT_EQ(all(), before);
}

TEST_F(Resuming, ACheckpointFromANewerReleaseIsNotTakenForDamaged) {
  go(5);
  go(10);
  io::hdf5::Handle file(H5Fopen(path.c_str(), H5F_ACC_RDWR, io::hdf5::file_access().get()));
  io::hdf5::Attributes(file).set_number("format_version", Index{io::kCheckpointFormatVersion + 1});
  file.close();
  EXPECT_THAT(going(15), is_refused_with("from a newer halocell"));
}

TEST_F(Resuming, AnotherProblemIsRefusedByItsDifference) {
  const simulation::ProblemRequest soup{.size = Sourced{"75x31"}, .soup = Soup{0.5, 1}};
  const auto expect_refusal = [&](const simulation::ProblemRequest& other, const std::string& words) {
    request = other;
    EXPECT_THAT(going(9), is_refused_with(words));
  };
  const fs::path input = *request.input;
  go(5);
  expect_refusal({.rule = Sourced{"B36/S23"}, .input = input}, "its rule is B3/S23, not B36/S23");
  expect_refusal({.boundary = Sourced{"dead"}, .input = input}, "its boundary is torus, not dead");
  expect_refusal({.size = Sourced{"80x31"}, .input = input}, "its size is 75x31, not 80x31");
  expect_refusal({.input = folder.write("other.npy", NaiveGrid::random(75, 31, 2).npy())}, "its start is an input");
  expect_refusal(soup, "not a soup of density 0.5");

  request = {.input = folder.write("moved.npy", start.npy())};
  EXPECT_EQ(go(9).start_generation, 5);
  fs::remove(path);
  fs::remove(previous);
  request = soup;
  go(5);
  expect_refusal({.size = soup.size, .soup = Soup{0.5, 2}}, "its seed is 1, not 2");
}

TEST_F(Resuming, WithoutResumeACheckpointIsNeverLostSilently) {
  go(5);
  go(10);
  options.outputs.checkpoint.resume = false;
  EXPECT_THAT(going(15), is_refused_with("exists: give --resume"));
  fs::remove(path);
  EXPECT_THAT(going(3), is_refused_with("run.h5.previous exists: give --resume"));
  EXPECT_EQ(generation_in(previous), 5);
  fs::remove(previous);
  EXPECT_EQ(go(3).start_generation, 0);
}

TEST_F(Resuming, StatisticsAreThoseOfAnUnbrokenRunWhereverItBreaks) {
  options.outputs.stats = folder / "pieces.csv";
  options.outputs.stats_every = 4;
  options.outputs.checkpoint.every_seconds = 1e-9;
  for (const Index steps : {0, 3, 8, 8, 9, 30}) go(steps);
  options.outputs = {.stats = folder / "whole.csv", .stats_every = 4};
  go(30);
  EXPECT_EQ(read_file(folder / "pieces.csv"), read_file(folder / "whole.csv"));
}

TEST_F(Resuming, StatisticsThatAreNotTheRunsAreSetAsideWithAWarning) {
  options.outputs.stats = folder / "stats.csv";
  go(5);
  folder.write("stats.csv", "edited");
  go(6);
  EXPECT_THAT(listener.warnings, ElementsAre(HasSubstr("does not hold this run's rows up to generation 5")));
  EXPECT_EQ(read_file(folder / "stats.csv.old"), "edited");
  EXPECT_THAT(read_file(folder / "stats.csv"), StartsWith("generation,population,density,state_0,state_1\n5,"));
}

TEST_F(Resuming, ACheckpointThatFailsAlongTheWayCostsAWarning) {
  fs::create_directory(folder / "disk");
  options.outputs.checkpoint = {.path = folder / "disk/run.h5", .every_seconds = 1e-9, .resume = true};
  go(0);
  listener.on_round = [&](Index done) {
    if (done == 3) fs::rename(folder / "disk", folder / "gone");
  };
  listener.on_warning = [&] { fs::rename(folder / "gone", folder / "disk"); };
  EXPECT_EQ(cells_after(30), start.stepped("B3/S23", 30));
  EXPECT_THAT(listener.warnings.at(0), HasSubstr("The run goes on, with the checkpoint of generation 0"));
  EXPECT_EQ(generation_in(folder / "disk/run.h5"), 30);
}

TEST_F(Resuming, PathsThatCannotWorkAreRefused) {
  options.outputs.files = {path};
  EXPECT_THAT(going(1), is_refused_with("named as an output twice"));
  options.outputs = {.checkpoint = api::Checkpoints{folder / "run.npy"}};
  EXPECT_THAT(going(1), is_refused_with("must end in .h5"));
  options.outputs = {.checkpoint = api::Checkpoints{folder / "absent/run.h5"}};
  EXPECT_THAT(going(1), is_refused_with("absent/run.h5: No such file"));
  EXPECT_THAT(folder.names(), ElementsAre("start.npy"));
}

TEST_F(Resuming, AnOutputIsAnInputThatBringsItsRuleGridAndGeneration) {
  request.rule = Sourced{"B36/S23"};
  request.boundary = Sourced{"dead,torus"};
  options.outputs = {.files = {path}};
  go(5);
  request = {.input = path};
  EXPECT_EQ(go(2).generation, 7);
  EXPECT_EQ(cells_after(3), start.stepped("B36/S23", 10, false, true));

  request.size = Sourced{"101x41"};
  EXPECT_EQ(cells_after(0).part(13, 5, 75, 31), start.stepped("B36/S23", 7, false, true));
  flip_a_cell(path);
  EXPECT_THAT(going(0), is_refused_with("run.h5 is damaged"));
  request.size.reset();
  EXPECT_THAT(going(0), is_refused_with("run.h5 is damaged"));
}

TEST_F(Resuming, AWindowOfACheckpointIsWhatTheRunWouldHaveWritten) {
  const auto outputs = [&](const std::string& stem) {
    return api::Outputs{.files = {folder / (stem + ".npy"), folder / (stem + ".rle"), folder / (stem + ".png")},
                        .window = {33, 9, 35, 14},
                        .picture_size = 12};
  };
  go(5);
  options.outputs = outputs("run");
  const Totals totals = go(5).totals;
  request = {.input = path};
  options.outputs = outputs("read");
  EXPECT_EQ(go(0).totals, totals);
  for (const std::string extension : {".npy", ".rle", ".png"}) {
    EXPECT_EQ(read_file(folder / ("read" + extension)), read_file(folder / ("run" + extension))) << extension;
  }
}

// The file is never to be written again: users have others like it.
TEST_F(Resuming, AVersionOneFileStillResumes) {
  fs::copy_file(source_path("tests/data/checkpoint-v1.h5"), path);
  request = {Sourced{"B36/S23"}, Sourced{"75x31"}, Sourced{"torus,dead"}, 0, Soup{0.5, 7}};
  EXPECT_EQ(go(20).totals.checksum, kVersionOneChecksum);
  const Record resumed = go(50);
  options.outputs = {};
  EXPECT_EQ(resumed.start_generation, 20);
  EXPECT_EQ(resumed.totals, go(50).totals);
}

}  // namespace
}  // namespace halocell::test
