#include "io/rasters/geo_keys.hpp"
#include "tests/io/raster_files.hpp"

namespace halocell::test {
namespace {

using ::testing::ElementsAre;
using NetcdfRaster = RasterFiles;

constexpr const char* kWeather = R"(
dimensions: time = UNLIMITED; level = 1; lat = 2; lon = 3; ends = 2;
variables:
  int time(time); float lat(lat); lat:bounds = "edges"; float edges(lat, ends); double lon(lon);
  short wind(time, level, lat, lon); wind:_FillValue = -1s; wind:missing_value = -2s; wind:valid_range = -5s, 100s;
    wind:scale_factor = 0.5; wind:add_offset = 10.;
data:
  time = 0, 1; lat = 40, 41; lon = 5, 7, 9;
  wind = 0, 1, 2, 3, 4, 5, -1, -2, 101, -6, -5, 100;)";

TEST_F(NetcdfRaster, ReadsPackedFramesNorthUpInEveryVersion) {
  for (const char* kind : {"classic", "nc6", "nc5", "nc4"}) {
    by_ncgen("a.nc", kind, kWeather);
    EXPECT_EQ(open("a.nc")->shape().frames, 2) << kind;
    EXPECT_THAT(values("a.nc"), are_values({11.5, 12, 12.5, 10, 10.5, 11, kGap, 7.5, 60, kGap, kGap, kGap})) << kind;
    EXPECT_THAT(place("a.nc:wind").transform, ElementsAre(4, 2, 0, 41.5, 0, -1)) << kind;
    cut("a.nc", 2);
    expect_refusal("a.nc", kind == std::string("nc4") ? "cannot be read as NetCDF" : "cut short");
  }
}

TEST_F(NetcdfRaster, ReadsWhatGdalWrites) {
  const Point size{70, 45, 1};
  const std::string placed = " -a_srs EPSG:32611 -a_ullr 500000 4100000 502100 4099100";
  by_gdal("a.tif", placed, size, sample_values(size));
  for (const char* options :
       {"-ot Byte", "-ot Float32 -co FORMAT=NC4 -co COMPRESS=DEFLATE", "-ot Int16 -co WRITE_BOTTOMUP=NO"}) {
    by_gdal("a.nc", options + placed, size, sample_values(size));
    EXPECT_EQ(values("a.nc"), sample_values(size)) << options;
    EXPECT_EQ(place("a.nc").transform, place("a.tif").transform) << options;
    EXPECT_FALSE(io::grid_mismatch(place("a.nc"), place("a.tif"), size)) << options;
  }
  by_gdal("nowhere.nc", "", size, sample_values(size));
  EXPECT_EQ(values("nowhere.nc"), sample_values(size));
}

TEST_F(NetcdfRaster, TakesProjectedCoordinatesForSuchWhateverTheirNames) {
  by_ncgen("a.nc", "nc4", R"(
dimensions: lat = 2; lon = 2;
variables: float u(lat, lon); u:grid_mapping = "crs"; int crs; crs:grid_mapping_name = "sinusoidal";
  double lon(lon); lon:standard_name = "projection_x_coordinate"; double lat(lat);
data: u = 1, 2, 3, 4; lon = 1000, 2000; lat = 5000, 4000;)");
  EXPECT_EQ(io::GeoKeys::from_text(place("a.nc").system).code(io::GeoKeys::kModel), io::GeoKeys::kProjected);
}

TEST_F(NetcdfRaster, ChoosesAVariable) {
  by_ncgen("a.nc", "nc4", R"(
dimensions: y = 1; x = 2;
variables: float u(y, x); byte v(y, x); v:_Unsigned = "true"; v:_FillValue = -1b; char word(y, x);
  int64 big(y, x);
data: u = 1.5, _; v = -2, -1; big = _, 9007199254740993;
group: inner { variables: int w(y, x); data: w = 7, 8; })");
  EXPECT_THAT(values("a.nc:u"), are_values({1.5, kGap}));
  EXPECT_THAT(values("a.nc:v"), are_values({254, kGap}));
  EXPECT_THAT(values("a.nc:inner/w"), are_values({7, 8}));
  EXPECT_FALSE(open("a.nc:u")->shape().georeference);
  expect_refusal("a.nc", "name a variable after a colon. Those over a grid are: 'u', 'v', 'big'");
  expect_refusal("a.nc:w", "no variable 'w'");
  expect_refusal("a.nc:word", "does not hold numbers");
  expect_refusal("a.nc:big", "it holds 9007199254740993");
}

TEST_F(NetcdfRaster, FindsXAndYInAnyOrder) {
  by_ncgen("a.nc", "nc4", R"(
dimensions: x = 3; y = 2; z = 2; t = 2;
variables: int x(x); int y(y); int v(x, y, z); v:_ChunkSizes = 2, 1, 2; int many(t, z, y, x);
data: x = 0, 1, 5; y = 9, 8; v = 1, 7, 4, 10, 2, 8, 5, 11, 3, 9, 6, 12;)");
  for (const int dimensions : {2, 3})
    EXPECT_THAT(values("a.nc:v", dimensions), ElementsAre(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12));
  EXPECT_FALSE(open("a.nc:v")->shape().georeference) << "its columns are uneven";
  EXPECT_EQ(open("a.nc:many", 3)->shape().frames, 2);
  expect_refusal("a.nc:many", "is shaped ('t' = 2, 'z' = 2, 'y' = 2, 'x' = 3)");
}

TEST_F(NetcdfRaster, RefusesADamagedHeap) {
  by_ncgen("a.nc", "nc4", kWeather);
  std::string bytes = read_file(file("a.nc"));
  bytes.at(bytes.find("GCOL") + 29) = 1;
  folder.write("a.nc", bytes);
  expect_refusal("a.nc", "damaged, in the heap");
}

TEST_F(NetcdfRaster, ANameIsOnlyEverAFile) {
  by_ncgen("a.nc", "classic", kWeather);
  std::filesystem::rename(file("a.nc"), file("[log]b.nc#mode=bytes:wind"));
  EXPECT_EQ(open("[log]b.nc#mode=bytes:wind")->shape().frames, 2);
}

}  // namespace
}  // namespace halocell::test
