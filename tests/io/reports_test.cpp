// The files that halocell only writes: pictures, statistics and records.
#include <nlohmann/json.hpp>
#include <png.h>

#include "io/images/colour_map.hpp"
#include "io/images/png.hpp"
#include "io/record/record_json.hpp"
#include "io/record/stats_file.hpp"
#include "rules/catalogue.hpp"
#include "tests/support/expect.hpp"
#include "tests/support/scratch_files.hpp"

namespace halocell::test {
namespace {

using nlohmann::json;
using ::testing::ElementsAre;

std::vector<png_byte> greys_of(const DensityMap& map) {
  const ScratchFiles folder;
  io::write_png(folder / "out.png", io::grey_picture(map));
  png_image image{};
  image.version = PNG_IMAGE_VERSION;
  if (png_image_begin_read_from_file(&image, (folder / "out.png").c_str()) == 0) throw Failure("{}", image.message);
  EXPECT_EQ(image.width, map.width);
  EXPECT_EQ(image.height, map.height);
  image.format = PNG_FORMAT_GRAY;
  std::vector<png_byte> pixels(std::size_t{image.width} * image.height);
  EXPECT_NE(png_image_finish_read(&image, nullptr, pixels.data(), 0, nullptr), 0);
  return pixels;
}

Record sample_record() {
  return {.problem = {rules::parse_rule("Life"), {100, 50, 1}, parse_boundaries("torus,dead", 2), 20},
          .soup = Soup{0.25, UINT64_MAX},
          .start_generation = 10,
          .generation = 30,
          .totals = {5'000'000'000, 0xABC},
          .device = {.kind = DeviceKind::kCuda},
          .placement = {.ranks = 2, .devices_per_rank = 3},
          .split = {2, 3, 1},
          .step_seconds = 0.5,
          .total_seconds = 2,
          .device_times = {{1, 2, 3, 4, 5, 6}}};
}

TEST(Png, ShowsEachCellOfASmallGridInBlackOrWhite) {
  DensityMap map(Box::rectangle(7, 7, 3, 2), 100);
  map.counts = {0, 1, 0, 1, 1, 0};
  EXPECT_THAT(greys_of(map), ElementsAre(0, 255, 0, 255, 255, 0));
}

TEST(Png, GrowsBrighterWithDensityAndShowsOneCellInAMillion) {
  DensityMap map(Box::rectangle(0, 0, 4000, 1000), 4);
  map.counts = {0, 1, 30'000, 1'000'000};
  const std::vector<png_byte> pixels = greys_of(map);
  ASSERT_THAT(pixels, ElementsAre(0, ::testing::Ge(32), ::testing::Lt(255), 255));
  EXPECT_LT(pixels[1], pixels[2]);
}

TEST(StatsFile, AppearsWhenCommittedWithARowForEachGeneration) {
  const ScratchFiles folder;
  const io::StatsColumns columns(Problem{rules::parse_rule("Life")});
  io::StatsFile file(folder / "stats.csv", columns.heading());
  file.add(columns.row(0, 0, {20'000'000'000, {15'000'000'000, 5'000'000'000}}));
  file.add(columns.row(10, 0, {4, {4, 0}}));
  EXPECT_FALSE(std::filesystem::exists(folder / "stats.csv"));
  file.commit();
  EXPECT_EQ(read_file(folder / "stats.csv"),
            "generation,population,density,state_0,state_1\n0,5000000000,0.25,15000000000,5000000000\n10,0,0,4,0\n");
}

TEST(RecordJson, HasTheKeysThatOtherProgramsRelyOn) {
  const json record = json::parse(io::to_json(sample_record()));
  const json wanted = json::parse(R"({
    "format_version": 1, "rule": "B3/S23", "size": [100, 50], "boundary": "torus,dead", "soup": 0.25,
    "seed": 18446744073709551615, "input": null, "start_generation": 10, "generation": 30,
    "population": 5000000000, "checksum": "0000000000000abc", "backend": "cuda", "ranks": 2, "devices": 6,
    "split": [2, 3], "step_seconds": 0.5, "total_seconds": 2.0, "cell_updates_per_second": 200000.0})");
  for (const auto& item : wanted.items()) EXPECT_EQ(record.at(item.key()).dump(), item.value().dump()) << item.key();
}

TEST(RecordJson, GivesEachDevicesTimeByPhase) {
  const json times = json::parse(io::to_json(sample_record())).at("device_times").at(0);
  int seconds = 0;
  for (const std::string phase : {"interior", "boundary", "packing", "transfer", "waiting"}) {
    EXPECT_EQ(times.at(phase + "_seconds").get<double>(), ++seconds) << phase;
  }
}

TEST(RecordJson, GivesARateOfZeroForARunThatTookNoTime) {
  Record record = sample_record();
  record.step_seconds = 0;
  EXPECT_EQ(json::parse(io::to_json(record)).at("cell_updates_per_second").dump(), "0.0");
}

TEST(RecordJson, StaysValidWhenAPathIsNotUtf8) {
  Record record = sample_record();
  record.input = "caf\xE9\".rle";
  EXPECT_EQ(json::parse(io::to_json(record)).at("input").get<std::string>(), "caf\xEF\xBF\xBD\".rle");
}

}  // namespace
}  // namespace halocell::test
