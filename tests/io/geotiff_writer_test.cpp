#include "io/rasters/geotiff_writer.hpp"

#include "tests/io/raster_files.hpp"

namespace halocell::test {
namespace {

io::BandSource bands_of(const Point& size, const std::vector<double>& numbers) {
  return [whole = Box::of_size(size), numbers](const Box& box, Index band, std::span<double> values) {
    for_each_point(
        box, [&](const Point& p) { values[box.index_of(p)] = numbers[band * whole.cells() + whole.index_of(p)]; });
  };
}

class GeotiffWriter : public RasterFiles {
 protected:
  void write_placed_as(const std::string& name) const {
    const io::RasterShape shape = open(name)->shape();
    io::write_geotiff(file("out.tif"), shape.size, {}, {"p"}, shape.georeference, bands_of(shape.size, values(name)));
  }

  /// The longitude and latitude of the corners.
  std::vector<double> corners(const std::string& name) const {
    const nlohmann::json ring = info(name).at("wgs84Extent").at("coordinates").at(0);
    std::vector<double> numbers;
    for (const nlohmann::json& corner : ring) numbers.insert(numbers.end(), corner.begin(), corner.end());
    return numbers;
  }
  void expect_same_place(const std::string& name) const {
    write_placed_as(name);
    EXPECT_THAT(corners("out.tif"), ::testing::Pointwise(::testing::DoubleNear(1e-6), corners(name)));
  }
};

TEST_F(GeotiffWriter, GdalReadsItsBands) {
  const Point size{1500, 800, 1};
  const std::vector<double> numbers = sample_values({1500, 800, 2});
  io::write_geotiff(file("a.tif"), size, {FieldType::kSigned, 2}, {"u", "<v> & w"}, {}, bands_of(size, numbers));
  EXPECT_TRUE(values_by_gdal("a.tif") == numbers);
  const nlohmann::json about = info("a.tif");
  EXPECT_EQ(about["bands"][1]["description"], "<v> & w");
  EXPECT_EQ(about["bands"][1]["type"], "Int16");
  EXPECT_FALSE(about.contains("geoTransform"));
}

TEST_F(GeotiffWriter, SlicesArePages) {
  const Point size{9, 8, 7};
  std::vector<double> numbers = sample_values(size);
  numbers[100] = kGap;
  io::write_geotiff(file("a.tif"), size, {}, {"u"}, {}, bands_of(size, numbers));
  EXPECT_THAT(values("a.tif", 3), are_values(numbers));
  EXPECT_EQ(info("a.tif")["metadata"]["SUBDATASETS"].size(), 2 * 7);
}

TEST_F(GeotiffWriter, ASystemComesOutAsItWentIn) {
  for (const char* system : {"EPSG:5070", "EPSG:4326", "ESRI:54009", "EPSG:32611+5703",
                             "+proj=lcc~+lat_1=33~+lat_2=45~+lon_0=-97~+ellps=GRS80~+units=us-ft"}) {
    by_gdal("in.tif", fmt::format("-a_ullr 10 60 40 40 -mo AREA_OR_POINT=Point -a_srs {}", system), {3, 2, 1},
            sample_values({3, 2, 1}));
    write_placed_as("in.tif");
    const nlohmann::json before = info("in.tif");
    const nlohmann::json after = info("out.tif");
    EXPECT_EQ(after["coordinateSystem"], before["coordinateSystem"]) << system;
    EXPECT_EQ(after["geoTransform"], before["geoTransform"]) << system;
    EXPECT_EQ(place("out.tif"), place("in.tif")) << system;
  }
}

TEST_F(GeotiffWriter, KeepsATurnedOrSouthUpGrid) {
  for (const Georeference& placed : {Georeference{{100, 8, 6, 50, 6.5, -8}}, Georeference{{100, 2, 0, 50, 0, 2}}}) {
    io::write_geotiff(file("a.tif"), {1, 1, 1}, {}, {"p"}, placed, bands_of({1, 1, 1}, {1}));
    EXPECT_EQ(info("a.tif")["geoTransform"], placed.transform);
    EXPECT_EQ(place("a.tif"), placed);
  }
}

TEST_F(GeotiffWriter, CarriesANetcdfFilesSystem) {
  for (const char* system : {"EPSG:32611", "+proj=laea~+lon_0=10~+lat_0=50~+datum=WGS84"}) {
    by_gdal("in.nc", fmt::format("-a_ullr 1e5 6e5 4e5 4e5 -a_srs {}", system), {3, 2, 1}, sample_values({3, 2, 1}));
    SCOPED_TRACE(system);
    expect_same_place("in.nc");
  }
}

TEST_F(GeotiffWriter, CarriesAGridMappingThatHasOnlyParameters) {
  for (
      const char* mapping : {
          R"("lambert_conformal_conic"; standard_parallel = 30., 60.; longitude_of_central_meridian = -97.;
              latitude_of_projection_origin = 40.; earth_radius = 6370000.)",
          R"("lambert_conformal_conic"; standard_parallel = 25.; longitude_of_central_meridian = -95.;
              latitude_of_projection_origin = 25.; earth_radius = 6371229.)",
          R"("transverse_mercator"; longitude_of_central_meridian = -2.; latitude_of_projection_origin = 49.;
              scale_factor_at_central_meridian = 0.9996; false_easting = 400000.; false_northing = -100000.;
              semi_major_axis = 6377563.396; inverse_flattening = 299.3249646)",
          R"("albers_conical_equal_area"; standard_parallel = 29.5, 45.5; longitude_of_central_meridian = -96.;
              latitude_of_projection_origin = 23.)",
          R"("polar_stereographic"; straight_vertical_longitude_from_pole = -45.; latitude_of_projection_origin = 90.;
              standard_parallel = 70.)",
          R"("lambert_azimuthal_equal_area"; longitude_of_projection_origin = 10.; latitude_of_projection_origin = 52.)",
          R"("mercator"; longitude_of_projection_origin = 110.; standard_parallel = 20.)",
      }) {
    by_ncgen("in.nc", "classic",
             fmt::format(R"(dimensions: y = 2; x = 2; variables: int v(y, x); v:grid_mapping = "crs";
        double x(x); x:standard_name = "projection_x_coordinate"; x:units = "m";
        double y(y); y:standard_name = "projection_y_coordinate"; y:units = "m";
        int crs; crs:grid_mapping_name = {}; data: x = 1e5, 3e5; y = 2e5, 4e5; v = 1, 2, 3, 4;)",
                         replaced(mapping, ";", "; crs:")));
    SCOPED_TRACE(mapping);
    expect_same_place("in.nc");
  }
}

TEST_F(GeotiffWriter, AFailureLeavesTheOldFile) {
  folder.write("a.tif", "old");
  const io::BandSource failing = [](const Box&, Index, std::span<double>) { throw Failure("lost"); };
  EXPECT_THROW(io::write_geotiff(file("a.tif"), {4, 4, 1}, {}, {"p"}, {}, failing), Failure);
  EXPECT_EQ(read_file(file("a.tif")), "old");
  EXPECT_THAT(folder.names(), ::testing::ElementsAre("a.tif"));
  EXPECT_THAT(
      [&] {
        io::check_geotiff_holds(file("a.tif"), {1 << 25, 1, 1}, 1);
      },
      is_refused_with("past a TIFF's limits"));
}

TEST_F(GeotiffWriter, TheSameCallWritesAnArray) {
  const Point size{5, 4, 3};
  const std::vector<double> numbers = sample_values({5, 4, 6});
  io::write_npy_bands(file("a.npy"), size, 3, {}, {"u", "v"}, bands_of(size, numbers));
  EXPECT_EQ(values("a.npy:v", 3), std::vector(numbers.begin() + 60, numbers.end()));
}

}  // namespace
}  // namespace halocell::test
