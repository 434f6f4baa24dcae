#include <png.h>

#include "io/rasters/world_file.hpp"
#include "tests/io/raster_files.hpp"

namespace halocell::test {
namespace {

class PngRaster : public RasterFiles {
 protected:
  /// GDAL writes neither interlaced files nor palettes from numbers. Index 1 of a palette is transparent.
  void by_libpng(const Point& size, int bits, int kind, int interlace, const std::vector<double>& numbers) const {
    std::FILE* out = std::fopen(file("a.png").c_str(), "wb");
    ASSERT_NE(out, nullptr);
    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, nullptr, nullptr, nullptr);
    png_infop about = png_create_info_struct(png);
    png_init_io(png, out);
    png_set_IHDR(png, about, size[kX], size[kY], bits, kind, interlace, 0, 0);
    const std::vector<png_color> colours(1 << bits, {200, 30, 0});
    const std::array<png_byte, 2> opacities{128, 0};
    if (kind == PNG_COLOR_TYPE_PALETTE) {
      png_set_PLTE(png, about, colours.data(), 1 << bits);
      png_set_tRNS(png, about, opacities.data(), 2, nullptr);
    }
    std::vector<png_byte> bytes(numbers.begin(), numbers.end());
    std::vector<png_bytep> rows(size[kY]);
    for (Index y = 0; y < size[kY]; ++y) rows[y] = &bytes[y * size[kX]];
    png_set_rows(png, about, rows.data());
    png_write_png(png, about, PNG_TRANSFORM_PACKING, nullptr);
    png_destroy_write_struct(&png, &about);
    std::fclose(out);
  }
};

TEST_F(PngRaster, GreysAreTheirNumbersInterlacedOrNot) {
  for (const Point& size : {Point{1, 1, 1}, Point{3, 2, 1}, Point{1, 9, 1}, Point{9, 1, 1}, Point{53, 37, 1}}) {
    for (const int bits : {1, 2, 4, 8}) {
      for (const int interlace : {PNG_INTERLACE_NONE, PNG_INTERLACE_ADAM7}) {
        const std::vector<double> numbers = sample_values(size, 1 << bits);
        by_libpng(size, bits, PNG_COLOR_TYPE_GRAY, interlace, numbers);
        EXPECT_EQ(values("a.png"), numbers) << size[kX] << " " << bits << " " << interlace;
        EXPECT_EQ(open("a.png")->shape().white, (1 << bits) - 1);
      }
    }
  }
}

TEST_F(PngRaster, APaletteGivesItsIndices) {
  by_libpng({4, 1, 1}, 4, PNG_COLOR_TYPE_PALETTE, PNG_INTERLACE_NONE, {0, 1, 2, 15});
  EXPECT_THAT(values("a.png"), are_values({0, kGap, 2, 15}));
  EXPECT_FALSE(open("a.png")->shape().white);
}

TEST_F(PngRaster, TransparentIsNoData) {
  by_gdal("a.png", "-ot UInt16 -a_nodata 300", {3, 1, 1}, {65535, 300, 258});
  EXPECT_THAT(values("a.png"), are_values({65535, kGap, 258}));
  by_gdal("a.png", "-ot Byte", {2, 1, 2}, {5, 6, 0, 9});
  EXPECT_THAT(values("a.png"), are_values({kGap, 6}));
  by_gdal("a.png", "-ot Byte", {2, 1, 4}, {5, 1, 5, 2, 5, 3, 255, 0});
  EXPECT_THAT(values("a.png"), are_values({5, kGap}));
}

TEST_F(PngRaster, RefusesColoursAndDamage) {
  by_gdal("a.png", "-ot Byte", {2, 1, 3}, {5, 1, 5, 1, 5, 3});
  expect_refusal("a.png", "the pixel at (1, 0) has a colour");
  expect_refusal("a.png:2", "no part '2'");
  by_gdal("a.png", "-ot Byte", {50, 50, 1}, sample_values({50, 50, 1}));
  std::string bytes = read_file(file("a.png"));
  bytes[bytes.size() - 30] ^= 1;
  folder.write("b.png", bytes);
  expect_refusal("b.png", "the PNG is damaged");
  cut("a.png", 40);
  expect_refusal("a.png", "cut short");
}

TEST_F(PngRaster, DecodesOnceFromTheTopDown) {
  const Point size{400, 400, 1};
  const std::vector<double> numbers = sample_values(size);
  for (const int interlace : {PNG_INTERLACE_NONE, PNG_INTERLACE_ADAM7}) {
    by_libpng(size, 8, PNG_COLOR_TYPE_GRAY, interlace, numbers);
    const Index before = bytes_read();
    EXPECT_EQ(values_of(*open("a.png"), {100, 1, 1}), numbers);
    EXPECT_LT(bytes_read() - before, 8 * (std::filesystem::file_size(file("a.png")) + 4096));
  }
}

TEST_F(PngRaster, AWorldFilePlacesItAsForGdal) {
  by_gdal("a.png", "-ot Byte -a_ullr 100 50 120 40 -co WORLDFILE=YES", {2, 1, 1}, {1, 2});
  EXPECT_THAT(place("a.png").transform, ::testing::ElementsAre(100, 10, 0, 50, 0, -10));
  const Georeference turned{{100, 8, 6, 50, 6.5, -8}};
  io::write_world_file(file("a.png"), turned);
  EXPECT_EQ(info("a.png")["geoTransform"], turned.transform);
  EXPECT_EQ(place("a.png"), turned);
}

}  // namespace
}  // namespace halocell::test
