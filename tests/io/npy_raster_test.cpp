#include "tests/io/raster_files.hpp"
#include "tests/support/npy_bytes.hpp"

namespace halocell::test {
namespace {

using ::testing::ElementsAre;

class NpyRaster : public RasterFiles {
 protected:
  void SetUp() override {}
};

TEST_F(NpyRaster, TheFirstOfOneAxisMoreIsFramesInEitherOrder) {
  const std::vector<double> numbers = sample_values({30, 9, 12});
  std::vector<float> by_columns(numbers.size());
  for (std::size_t i = 0; i < numbers.size(); ++i)
    by_columns[((i % 30 * 9 + i / 30 % 9) * 4 + i / 270 % 4) * 3 + i / 1080] = static_cast<float>(numbers[i]);
  folder.write("c.npy", npy_bytes("'<f8'", "3, 4, 9, 30", numbers));
  folder.write("f.npy", npy_bytes("'<f4'", "3, 4, 9, 30", by_columns, true));
  for (const char* name : {"c.npy", "f.npy"}) {
    EXPECT_EQ(open(name, 3)->shape().frames, 3);
    EXPECT_EQ(values(name, 3), numbers);
    expect_refusal(name, "the array's shape is (3, 4, 9, 30)");
  }
}

TEST_F(NpyRaster, TakesAFieldByName) {
  folder.write("a.npy",
               npy_bytes("[('fuel', '|u1'), ('height', '>i2')]", "1, 2", std::vector<char>{7, 1, 2, 8, -1, -2}));
  EXPECT_THAT(values("a.npy:height"), ElementsAre(258, -2));
  EXPECT_EQ(open("a.npy:fuel")->shape().type.name(), "uint8_t");
  expect_refusal("a.npy", "name one of its fields after a colon: 'fuel', 'height'");
}

TEST_F(NpyRaster, RefusesAnIntegerThatNoDoubleHolds) {
  folder.write("a.npy", npy_bytes("'<u8'", "1, 2", std::vector<std::uint64_t>{1ULL << 60, UINT64_MAX}));
  expect_refusal("a.npy", "it holds 18446744073709551615");
}

TEST_F(NpyRaster, AWholeNameWinsOverAPart) {
  folder.write("a.npy:b", npy_bytes("'|u1'", "1, 1", std::vector<char>{4}));
  folder.write("a.npy", npy_bytes("[('b', '|u1')]", "1, 1", std::vector<char>{5}));
  EXPECT_THAT(values("a.npy:b"), ElementsAre(4));
  EXPECT_EQ(io::raster_file("missing.nc:wind"), "missing.nc");
  EXPECT_EQ(io::raster_file("at.12:00/a.tif"), "at.12:00/a.tif");
}

TEST_F(NpyRaster, AnotherKindIsNamed) {
  folder.write("a.jpg", "\xFF\xD8\xFF\xE0");
  expect_refusal("a.jpg", "is a JPEG picture");
  folder.write("a.tif", "");
  expect_refusal("a.tif", "is empty");
  expect_refusal("missing.nc:wind", "missing.nc: No such file");
}

}  // namespace
}  // namespace halocell::test
