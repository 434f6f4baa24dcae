// Starts from images, and GeoTIFF as an output.
#include <nlohmann/json.hpp>

#include "base/process.hpp"
#include "io/rasters/geotiff_writer.hpp"
#include "tests/support/npy_bytes.hpp"
#include "tests/system/program.hpp"

namespace halocell::test {
namespace {

using ::testing::ElementsAre;
using ::testing::FloatEq;

class ImageStart : public ProgramTest {
 protected:
  void SetUp() override {
    if (!find_program("gdal_translate")) SKIP_FOR_WANT_OF("gdal_translate");
    write("one.hpp", "FIELD(float, u); UPDATE { cell.u += at(1, 0).u; }");
  }

  /// One row of values.
  void by_gdal(const std::string& name, const std::string& options, const std::string& values) const {
    write("in.asc", fmt::format("ncols {}\nnrows 1\nxllcorner 1000\nyllcorner 2000\ncellsize 10\n{}\n",
                                std::ranges::count(values, ' ') + 1, values));
    ASSERT_EQ(shell(fmt::format("gdal_translate -q {} in.asc {}", options, name)).exit_code, 0);
  }
  nlohmann::json info(const std::string& name) const { return shell("gdalinfo -json " + name).json(); }

  nlohmann::json checksum(const std::string& flags, const Launch& launch = {}) const {
    return halocell("run --json --backend reference " + flags, launch).json()["checksum"];
  }
  template <class Item>
  std::vector<Item> start_of(const std::string& flags) const {
    checksum("--steps 0 --output start.npy " + flags);
    return npy_items<Item>(read("start.npy"));
  }
};

TEST_F(ImageStart, GoesOnFromItsOwnPictureOrGeotiff) {
  const std::string soup = "--size 70x45 --soup 0.4 ";
  checksum(soup + "--steps 3 --output a.png --output a.tif");
  ASSERT_EQ(shell("gdal_translate -q -co FORMAT=NC4 a.tif a.nc").exit_code, 0);
  const nlohmann::json wanted = checksum(soup + "--steps 8");
  for (const std::string name : {"a.png", "a.tif", "a.nc"})
    EXPECT_EQ(checksum("--rule Life --steps 5 --split 2x2 --input " + name, {.ranks = 4}), wanted) << name;
}

TEST_F(ImageStart, GoesOnFromASolidsPages) {
  const std::string rule = "--rule 3D4,5/5 ";
  checksum(rule + "--size 9x8x7 --soup 0.3 --steps 0 --output a.tif");
  EXPECT_EQ(checksum(rule + "--input a.tif --steps 2"), checksum(rule + "--size 9x8x7 --soup 0.3 --steps 2"));
}

TEST_F(ImageStart, GoesOnFromBandsThatAreNamedForFields) {
  write("many.hpp",
        "FIELD(int16_t, n); FIELD(float, f[2]); START { cell.n = x - 9; cell.f[0] = random(); cell.f[1] = y; }"
        "UPDATE { cell.f[1] += at(0, 1).f[0] * cell.n; }");
  checksum("--rule many.hpp --size 33x9 --steps 1 --output a.tif");
  EXPECT_EQ(info("a.tif")["bands"][2]["description"], "f[1]");
  EXPECT_EQ(info("a.tif")["bands"][2]["type"], "Float32");
  EXPECT_EQ(checksum("--rule many.hpp --input a.tif --steps 2"), checksum("--rule many.hpp --size 33x9 --steps 3"));
  expect_refusal("run --input a.tif --steps 1", "has 3 bands, and a start is one grid: choose one, as in a.tif:1");
}

TEST_F(ImageStart, WhiteIsAliveAndAPngsGreysAreSharesOfIt) {
  by_gdal("bw.png", "-ot UInt16", "0 65535 0");
  EXPECT_THAT(start_of<char>("--input bw.png"), ElementsAre(0, 1, 0));
  by_gdal("grey.png", "-ot Byte", "0 255 51");
  EXPECT_THAT(start_of<float>("--rule one.hpp --input grey.png"), ElementsAre(0, 1, FloatEq(0.2F)));
  by_gdal("grey.tif", "-ot Byte", "0 255 51");
  EXPECT_THAT(start_of<float>("--rule one.hpp --input grey.tif"), ElementsAre(0, 255, 51));
  by_gdal("spins.tif", "-ot Int16", "1 -1 1");
  EXPECT_THAT(start_of<char>("--rule W30 --input spins.tif"), ElementsAre(1, 0, 1));
  expect_refusal("run --input grey.png --steps 1", "the cell at (2, 0) is 51, and for two states all must be 0 or 255");
  expect_refusal("run --rule /2/3 --input grey.png --steps 1", "the cell at (1, 0) is 255, but");
}

TEST_F(ImageStart, ACellWithNoDataIsRefused) {
  by_gdal("a.tif", "-a_nodata -9", "0 1 1 -9");
  expect_refusal("run --input a.tif --steps 1 --split 2x1", "a.tif: the cell at (3, 0) has no data", {.ranks = 2});
}

TEST_F(ImageStart, ReplicasAreBands) {
  checksum("--size 20x10 --soup 0.4 --steps 2 --replicas seed=1,2 --output both.tif");
  EXPECT_EQ(info("both.tif")["bands"][1]["description"], "state of replica 1");
  ASSERT_EQ(shell("gdal_translate -q -b 2 both.tif second.tif").exit_code, 0);
  EXPECT_EQ(checksum("--input second.tif --steps 0"), checksum("--size 20x10 --soup 0.4 --steps 2 --seed 2"));
}

TEST_F(ImageStart, AnOutputThatCannotBeHeldIsRefusedFirst) {
  write("wide.hpp", "FIELD(int64_t, n); UPDATE { cell.n += 1; }");
  expect_refusal("run --rule wide.hpp --size 4x4 --soup 0.5 --steps 1 --output a.tif", "cannot hold the 64 bits");
}

TEST_F(ImageStart, KeepsItsPlaceOnALargerGridAndInAWindow) {
  by_gdal("a.nc", "-a_srs EPSG:32611 -outsize 4 2", "0 1 1 0");
  checksum("--input a.nc --size 8x6 --window 1,2,5,3 --steps 1 --output b.tif");
  EXPECT_EQ(info("b.tif")["geoTransform"], nlohmann::json({990, 10, 0, 2010, 0, -5}));
  EXPECT_EQ(info("b.tif")["stac"]["proj:epsg"], 32611);
}

TEST_F(ImageStart, ABandIsAStartOfItsOwn) {
  io::write_geotiff(path("a.tif"), {8, 8, 1}, {}, {"dead", "alive"}, {},
                    [](const Box&, Index band, std::span<double> values) { std::ranges::fill(values, real(band)); });
  EXPECT_EQ(halocell("run --json --input a.tif:alive --steps 0 --checkpoint c.h5").json()["population"], 64);
  EXPECT_EQ(halocell("run --input a.tif:1 --steps 1 --checkpoint c.h5 --resume").exit_code, 2);
  expect_refusal("run --input a.tif:1 --steps 1 --record a.tif", "would replace a.tif");
}

}  // namespace
}  // namespace halocell::test
