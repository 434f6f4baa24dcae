#include "tests/io/raster_files.hpp"

namespace halocell::test {
namespace {

using TiffRaster = RasterFiles;

constexpr Point kTiffSize{70, 45, 1};

TEST_F(TiffRaster, ReadsEveryLayoutAndCompression) {
  const Point size{70, 45, 3};
  const std::vector<double> numbers = sample_values(size);
  for (const char* options : {
           "-ot Byte -co PHOTOMETRIC=MINISBLACK",
           "-ot Int16 -co INTERLEAVE=BAND -co COMPRESS=LZW -co PREDICTOR=2 -co BLOCKYSIZE=4 -co ENDIANNESS=BIG",
           "-ot UInt32 -co TILED=YES -co BLOCKXSIZE=32 -co BLOCKYSIZE=16 -co COMPRESS=ZSTD -co BIGTIFF=YES",
           "-ot Float32 -co TILED=YES -co BLOCKYSIZE=32 -co INTERLEAVE=BAND -co COMPRESS=DEFLATE -co PREDICTOR=3",
           "-ot Float32 -co NBITS=16 -co COMPRESS=PACKBITS",
           "-ot UInt16 -co NBITS=11",
           "-ot Float64 -co ENDIANNESS=BIG -co BLOCKYSIZE=45",
       }) {
    by_gdal("a.tif", options, size, numbers);
    EXPECT_EQ(open("a.tif")->shape().frames, 3) << options;
    EXPECT_EQ(values("a.tif"), numbers) << options;
    EXPECT_EQ(open("a.tif", 3)->shape().size, size) << options;
    EXPECT_EQ(values("a.tif", 3), numbers) << options;
    EXPECT_EQ(values("a.tif:3"), std::vector(numbers.end() - 70L * 45, numbers.end())) << options;
  }
  expect_refusal("a.tif:4", "'4' is not one of its 3 bands");
  expect_refusal("a.tif:0", "numbered from 1");
}

TEST_F(TiffRaster, ReadsSingleBitsAndJpeg) {
  by_gdal("a.tif", "-ot Byte -co NBITS=1 -co COMPRESS=CCITTFAX4", kTiffSize, sample_values(kTiffSize, 2));
  EXPECT_EQ(values("a.tif"), sample_values(kTiffSize, 2));
  by_gdal("b.tif", "-ot Byte -co COMPRESS=JPEG -co PHOTOMETRIC=YCBCR", {70, 45, 3}, sample_values({70, 45, 3}));
  EXPECT_EQ(values("b.tif"), values_by_gdal("b.tif"));
}

TEST_F(TiffRaster, AppliesNoDataThenScaleAndOffset) {
  by_gdal("a.tif", "-ot Int16 -a_nodata -9999 -a_scale 0.5 -a_offset 100", {3, 1, 1}, {-4, -9999, 7});
  EXPECT_THAT(values("a.tif"), are_values({98, kGap, 103.5}));
  EXPECT_EQ(open("a.tif")->shape().type.name(), "double");
  by_gdal("b.tif", "-ot Float32 -a_nodata -9999.9", {2, 1, 1}, {-9999.9, 1});
  EXPECT_THAT(values("b.tif"), are_values({kGap, 1}));
  by_gdal("c.tif", "-ot Float32 -a_nodata -3.40282e+38", {2, 1, 1}, {-0x1.fffffep127, 1});
  EXPECT_THAT(values("c.tif"), are_values({kGap, 1}));
}

TEST_F(TiffRaster, ATileThatWasNeverWrittenIsZeroOrNoData) {
  std::vector<double> numbers(32L * 16, 0);
  numbers[20] = 5;
  const std::string options = "-ot Byte -co TILED=YES -co BLOCKXSIZE=16 -co BLOCKYSIZE=16 -co SPARSE_OK=YES";
  by_gdal("a.tif", options, {32, 16, 1}, numbers);
  EXPECT_EQ(values("a.tif"), numbers);
  by_gdal("b.tif", options + " -a_nodata 0", {32, 16, 1}, numbers);
  std::ranges::replace(numbers, 0, kGap);
  EXPECT_THAT(values("b.tif"), are_values(numbers));
}

TEST_F(TiffRaster, OverviewsMasksAndAlphaAreNoFrames) {
  std::vector<double> two = sample_values(kTiffSize);
  std::vector<double> shown = two;
  for (std::size_t i = 0; i < shown.size(); ++i) {
    two.push_back(i % 11 == 0 ? 0 : 255);
    if (i % 11 == 0) shown[i] = kGap;
  }
  by_gdal("mask.tif", "-ot Byte -b 1 -mask 2 --config GDAL_TIFF_INTERNAL_MASK YES", {70, 45, 2}, two);
  tool("gdaladdo -q @mask.tif 2 4");
  EXPECT_THAT(values("mask.tif"), are_values(shown));
  by_gdal("alpha.tif", "-ot Byte -co ALPHA=YES", {70, 45, 2}, two);
  EXPECT_THAT(values("alpha.tif"), are_values(shown));
}

TEST_F(TiffRaster, PagesAreFramesOrSlices) {
  const Point size{70, 45, 3};
  const std::vector<double> numbers = sample_values(size);
  for (const char* band : {"1", "2", "3"})
    by_gdal("a.tif", fmt::format("-ot Byte -b {} -co APPEND_SUBDATASET={}", band, *band == '1' ? "NO" : "YES"), size,
            numbers);
  EXPECT_EQ(open("a.tif")->shape().frames, 3);
  EXPECT_EQ(values("a.tif"), numbers);
  EXPECT_EQ(values("a.tif", 3), numbers);
  by_gdal("a.tif", "-ot Byte -co APPEND_SUBDATASET=YES", {1, 1, 1}, {0});
  expect_refusal("a.tif", "its pages differ in size");
}

TEST_F(TiffRaster, RowsAreTheFramesOfALine) {
  by_gdal("a.tif", "-ot Byte", kTiffSize, sample_values(kTiffSize));
  EXPECT_EQ(open("a.tif", 1)->shape().frames, 45);
  EXPECT_EQ(values("a.tif", 1), sample_values(kTiffSize));
}

TEST_F(TiffRaster, LiesWhereGdalPutsIt) {
  const std::array<double, 6> transform{500000, 30, 0, 4100000, 0, -20};
  const std::string corners = "-a_ullr 500000 4100000 502100 4099100 ";
  for (const char* options :
       {"-a_srs EPSG:32611", "-a_srs EPSG:32611 -mo AREA_OR_POINT=Point", "-co PROFILE=BASELINE -co TFW=YES"}) {
    by_gdal("a.tif", corners + options, kTiffSize, sample_values(kTiffSize));
    EXPECT_EQ(place("a.tif").transform, transform) << options;
  }
  by_gdal("b.tif", "", kTiffSize, sample_values(kTiffSize));
  EXPECT_FALSE(open("b.tif")->shape().georeference);
}

TEST_F(TiffRaster, TellsWhyTwoGridsDiffer) {
  const auto placed = [&](const std::string& options) {
    by_gdal("a.tif", options, kTiffSize, sample_values(kTiffSize));
    return place("a.tif");
  };
  const Georeference first = placed("-a_srs EPSG:32611 -a_ullr 0 450 700 0");
  const auto why = [&](const std::string& options) {
    return io::grid_mismatch(first, placed(options), kTiffSize).value_or("");
  };
  EXPECT_EQ(why("-a_ullr 0.01 450 700.02 0"), "");
  EXPECT_EQ(why("-a_srs EPSG:32611 -a_ullr 5 450 705 0"), "their corners lie at (0, 450) and (5, 450)");
  EXPECT_EQ(why("-a_srs EPSG:32611 -a_ullr 0 450 707 0"), "their cells are 10 x -10 and 10.1 x -10");
  EXPECT_EQ(why("-a_srs EPSG:32612 -a_ullr 0 450 700 0"), "their coordinate systems are EPSG:32611 and EPSG:32612");
  const std::string meridian = "-a_ullr 0 450 700 0 -a_srs +proj=tmerc~+x_0=500001~+datum=WGS84~+lon_0=";
  EXPECT_EQ(why(meridian + "-117"), "");
  EXPECT_THAT(why(meridian + "-123"), ::testing::HasSubstr("coordinate systems differ"));
  const Georeference own = placed("-a_srs +proj=laea~+lon_0=10~+datum=WGS84 -a_ullr 0 450 700 0");
  EXPECT_FALSE(io::grid_mismatch(own, own, kTiffSize));
  EXPECT_TRUE(
      io::grid_mismatch(own, placed("-a_srs +proj=laea~+lon_0=11~+datum=WGS84 -a_ullr 0 450 700 0"), kTiffSize));
}

TEST_F(TiffRaster, DecodesEachTileOnceForThinBands) {
  const Point size{300, 256, 1};
  by_gdal("a.tif", "-ot Float32 -co TILED=YES -co BLOCKXSIZE=128 -co BLOCKYSIZE=128", size, sample_values(size));
  const auto raster = open("a.tif");
  const Index before = bytes_read();
  EXPECT_EQ(values_of(*raster, {300, 1, 1}), sample_values(size));
  EXPECT_LT(bytes_read() - before, 2 * std::filesystem::file_size(file("a.tif")));
}

TEST_F(TiffRaster, ReadsALongStripInAnyOrder) {
  const Point size{1100, 1000, 1};
  const std::vector<double> numbers = sample_values(size);
  for (const char* compression : {"LZW", "DEFLATE"}) {
    by_gdal("a.tif", fmt::format("-co BLOCKYSIZE=1000 -co COMPRESS={}", compression), size, numbers);
    const auto raster = open("a.tif");
    for (const Index y : {0, 3, 900, 900, 902, 17, 997}) {
      std::vector<double> rows(3L * 1100);
      raster->read(Box::rectangle(0, y, 1100, 3), 0, rows);
      EXPECT_TRUE(std::equal(rows.begin(), rows.end(), numbers.begin() + y * 1100)) << compression << y;
    }
  }
}

TEST_F(TiffRaster, RefusesWhatIsDamagedOrNoPlainNumber) {
  by_gdal("complex.tif", "-ot CFloat32", {2, 1, 1}, {1, 2});
  expect_refusal("complex.tif", "no usual integers or floats");
  for (const char* options : {"", "-co COMPRESS=DEFLATE", "-co TILED=YES"}) {
    by_gdal("a.tif", options, kTiffSize, sample_values(kTiffSize));
    cut("a.tif", 200);
    expect_refusal("a.tif", "the TIFF is damaged");
  }
}

}  // namespace
}  // namespace halocell::test
