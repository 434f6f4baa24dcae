#include <random>

#include "io/checkpoint/checkpoint_file.hpp"
#include "io/checkpoint/checkpoint_paths.hpp"
#include "io/record/stats_file.hpp"
#include "tests/support/cell_array.hpp"
#include "tests/support/expect.hpp"
#include "tests/support/scratch_files.hpp"

namespace halocell::test {
namespace {

namespace fs = std::filesystem;
using ::testing::ElementsAre;
using ::testing::ElementsAreArray;
using ::testing::EndsWith;
using ::testing::IsEmpty;

class CheckpointFile : public ::testing::Test {
 protected:
  CheckpointFile() {
    std::mt19937 random(1);
    for (Index i = 0; i < grid.cells(); ++i) cells.fill(i % 75, i / 75, 1, static_cast<State>(random() % 5));
  }

  void save(const fs::path& to, const Tile& tile) const {
    io::lay_out_checkpoint(to, header);
    io::CheckpointWriter file(to, MPI_COMM_NULL);
    file.write(tile);
    file.close();
  }

  void set_attribute(const char* name, Index value) const {
    const io::hdf5::Handle access = io::hdf5::file_access();
    const io::hdf5::Handle file(H5Fopen(path.c_str(), H5F_ACC_RDWR, access.get()));
    io::hdf5::Attributes(file).set_number(name, value);
  }

  void expect_header(const io::CheckpointHeader& found) const {
    EXPECT_THAT(io::differences(found.run, header.run), IsEmpty());
    EXPECT_EQ(std::tie(found.generation, found.steps, found.totals, found.kept.stats, found.attempts,
                       found.checkpoint_seconds),
              std::tie(header.generation, header.steps, header.totals, header.kept.stats, header.attempts,
                       header.checkpoint_seconds));
  }

  const ScratchFiles folder;
  const fs::path path = folder / "run.h5";
  const Box grid = Box::rectangle(0, 0, 75, 9);
  Tile cells{grid, 3};
  io::CheckpointHeader header{.run = {.rule = "mine.hpp",
                                      .rule_source = "// caf\xC3\xA9\nstruct Rule {};\n",
                                      .parameters = R"({"p":0.25})",
                                      .states = 5,
                                      .grid = {grid.size(), parse_boundaries("dead,torus", 2)},
                                      .soup = 0.1,
                                      .seed = UINT64_MAX,
                                      .start_generation = 100},
                              .generation = 5'000'000'100,
                              .steps = 6'000'000'000,
                              .totals = {7'000'000'000, 0x0123456789ABCDEF},
                              .kept = {.stats = {8'000'000'000, 0xFFFFFFFF}},
                              .attempts = {{100, 200, "cuda", 2, 4, 0.5, 1.5}, {200, 5'000'000'100, "cpu", 3, 3, 2, 3}},
                              .checkpoint_seconds = 1.25};
};

TEST_F(CheckpointFile, HoldsEverySliceOfItsGridWhateverTheRulesDimensions) {
  Dice dice(2);
  for (const int dimensions : {2, 3}) {
    header.run.dimensions = dimensions;
    header.run.grid.size = {75, 4, 6};
    const CellArray solid = CellArray::random(Box::of_size(header.run.grid.size), 5, dice);
    save(path, solid.tile(solid.box(), 3));
    const io::CheckpointReader file(path);
    expect_header(file.header());
    EXPECT_EQ(file.header().run.dimensions, dimensions);
    for (int trial = 0; trial < 10; ++trial) {
      const Box window = dice.box_within(solid.box());
      EXPECT_EQ(cells_of(file.read(window)), solid.cut(window));
    }
  }
}

TEST_F(CheckpointFile, GivesBackItsHeaderAndAnyWindowOfItsPlanes) {
  save(path, cells);
  const io::CheckpointReader file(path);
  expect_header(file.header());
  EXPECT_LE(fs::file_size(path), io::checkpoint_bytes(header));
  for (const Box& window : {grid, Box::rectangle(3, 1, 2, 2), Box::rectangle(31, 0, 34, 9), Box::rectangle(74, 8, 1, 1),
                            Box::rectangle(41, 2, 23, 3)}) {
    Tile wanted(window, 3);
    for (Index y = window.low[kY]; y < window.high[kY]; ++y) {
      for (Index x = window.low[kX]; x < window.high[kX]; ++x) wanted.fill(x, y, 1, cells.at(x, y));
    }
    const Tile found = file.read(window);
    EXPECT_THAT(std::vector(found.words().begin(), found.words().end()), ElementsAreArray(wanted.words()));
  }
}

TEST_F(CheckpointFile, TakesOneAndThreeDimensions) {
  for (const int dimensions : {1, 3}) {
    header.run.dimensions = dimensions;
    header.run.grid = {dimensions == 1 ? Point{64, 1, 1} : Point{64, 3, 5}};
    Tile whole(Box::of_size(header.run.grid.size), 3);
    std::ranges::generate(whole.words(), std::mt19937(1));
    save(path, whole);
    const io::CheckpointReader file(path);
    expect_header(file.header());
    EXPECT_TRUE(std::ranges::equal(file.read(whole.box()).words(), whole.words()));
    const Tile last = file.read({header.run.grid.size - Point{32, 1, 1}, header.run.grid.size});
    EXPECT_EQ(last.words().back(), whole.words().back());
  }
}

TEST_F(CheckpointFile, TakesALongRuleAndAThousandAttempts) {
  header.run.rule_source.assign(200'000, 'x');
  header.attempts.resize(1000, {INT64_MAX, INT64_MAX, "reference", 1 << 20, 1 << 20, 1 / 3e7, 1 / 3e7});
  save(path, cells);
  expect_header(io::CheckpointReader(path).header());
  EXPECT_LE(fs::file_size(path), io::checkpoint_bytes(header));
}

TEST_F(CheckpointFile, AFlippedBitInAnyByteOfMetadataIsRefusedOrHarmless) {
  save(path, cells);
  const std::string whole = read_file(path);
  constexpr std::size_t kCellBytes = 270;
  int refused = 0;
  for (std::size_t at = 0; at < whole.size() - kCellBytes; ++at) {
    std::string bytes = whole;
    bytes[at] = static_cast<char>(bytes[at] ^ (1 << at % 8));
    try {
      const io::CheckpointReader file(folder.write("flipped.h5", bytes));
      expect_header(file.header());
      ASSERT_TRUE(std::ranges::equal(file.read(grid).words(), cells.words())) << at;
    } catch (const InputError& error) {
      ASSERT_THAT(error.what(), ::testing::HasSubstr("flipped.h5 is damaged")) << at;
      ++refused;
    }
    fs::remove(folder / "flipped.h5");
  }
  EXPECT_GT(refused, 1000);
}

TEST_F(CheckpointFile, ATruncatedFileIsRefused) {
  save(path, cells);
  for (auto bytes = static_cast<Index>(fs::file_size(path)) - 1; bytes >= 0; bytes -= bytes > 100 ? 97 : 1) {
    fs::resize_file(path, bytes);
    ASSERT_THAT([&] { io::CheckpointReader{path}; }, is_refused_with("run.h5 is damaged")) << bytes;
  }
}

TEST_F(CheckpointFile, AHeaderThatMakesNoSenseIsRefusedByName) {
  const std::vector<std::tuple<const char*, Index, const char*>> edits{{"format_version", 3, "from a newer halocell"},
                                                                       {"states", 2, "not the bit planes"},
                                                                       {"states", 0, "its states is 0"},
                                                                       {"generation", 99, "its generation is 99"},
                                                                       {"steps", -1, "its steps is -1"}};
  for (const auto& [name, value, words] : edits) {
    save(path, cells);
    set_attribute(name, value);
    EXPECT_THAT([&] { io::CheckpointReader{path}; }, is_refused_with(words));
  }
}

TEST_F(CheckpointFile, AttributesThatALaterReleaseAddsAreIgnored) {
  save(path, cells);
  set_attribute("burn_in", 5);
  expect_header(io::CheckpointReader(path).header());
}

TEST_F(CheckpointFile, AnotherProgramsHdf5IsRefused) {
  const io::hdf5::Handle access = io::hdf5::file_access();
  io::hdf5::Handle(H5Fcreate(path.c_str(), H5F_ACC_EXCL, H5P_DEFAULT, access.get())).close();
  EXPECT_THAT([&] { io::CheckpointReader{path}; }, is_refused_with("halocell did not write it"));
}

TEST_F(CheckpointFile, PeekingGivesTheNewestThatOpens) {
  EXPECT_FALSE(io::peek_checkpoint(path));
  save(path, cells);
  header.generation = 150;
  save(io::previous_checkpoint(path), cells);
  EXPECT_EQ(io::peek_checkpoint(path).value().generation, 5'000'000'100);
  fs::resize_file(path, 1000);
  EXPECT_EQ(io::peek_checkpoint(path).value().generation, 150);
}

TEST_F(CheckpointFile, EachDifferenceOfAProblemIsNamed) {
  io::RunIdentity other = header.run;
  other.parameters = "{}";
  other.grid.size[kY] = 10;
  other.seed = 1;
  EXPECT_THAT(io::differences(header.run, other),
              ElementsAre(R"(its set of parameters is {"p":0.25}, not {})", "its size is 75x9, not 75x10",
                          "its seed is 18446744073709551615, not 1"));
}

TEST(CheckpointPaths, KeepsTheOneBeforeAndNothingElse) {
  const ScratchFiles folder;
  for (const char* text : {"first", "second", "third"}) {
    io::CheckpointPaths paths(folder / "run.h5");
    folder.write(paths.begin(), text);
    paths.commit(true);
    folder.write(paths.begin(), "abandoned");
  }
  EXPECT_THAT(folder.names(), ElementsAre("run.h5", "run.h5.previous"));
  EXPECT_EQ(read_file(folder / "run.h5") + read_file(folder / "run.h5.previous"), "thirdsecond");
}

TEST(CheckpointPaths, RemovesWhatAKilledRunLeftForItsPathAlone) {
  const ScratchFiles folder;
  folder.write(aside_name(folder / "run.h5"), "");
  folder.write("run.h5.lock", "process 1 on elsewhere");
  const fs::path others = folder.write(aside_name(folder / "other.h5"), "");
  io::CheckpointPaths(folder / "run.h5").discard();
  EXPECT_THAT(folder.names(), ElementsAre(others.filename()));
}

TEST(CheckpointPaths, WritesThroughALink) {
  const ScratchFiles folder;
  fs::create_directory(folder / "scratch");
  fs::create_symlink(folder.write("scratch/real.h5", "old"), folder / "run.h5");
  io::CheckpointPaths paths(folder / "run.h5");
  folder.write(paths.begin(), "new");
  paths.commit(true);
  EXPECT_EQ(read_file(folder / "scratch/real.h5") + read_file(io::previous_checkpoint(folder / "run.h5")), "newold");
}

TEST(PathLock, NamesItsHolderUntilThatLetsGo) {
  const ScratchFiles folder;
  std::optional<io::PathLock> first(folder / "run.h5");
  EXPECT_THAT([&] { io::PathLock(folder / "run.h5", 0).is_enforced(); },
              is_refused_with(fmt::format("process {} on", ::getpid())));
  first.reset();
  EXPECT_TRUE(io::PathLock(folder / "run.h5", 0).is_enforced());
}

TEST(GrowingStatsFile, GoesOnFromAMarkAndDropsTheRowsAfterIt) {
  const ScratchFiles folder;
  const fs::path path = folder / "stats.csv";
  io::StatsFile first(path, "heading\n", {});
  first.add("0,1\n");
  const io::FileMark mark = first.sync();
  first.add("10,4000\n");
  first.commit();
  EXPECT_EQ(io::mark_of(path, mark.bytes), mark);

  io::StatsFile second(path, "heading\n", mark);
  second.add("10,2\n");
  const io::FileMark last = second.sync();
  EXPECT_EQ(last, io::mark_of(path));
  EXPECT_THAT(read_file(path), EndsWith("heading\n0,1\n10,2\n"));
}

}  // namespace
}  // namespace halocell::test
