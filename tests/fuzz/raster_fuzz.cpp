#include <cmath>

#include "base/error.hpp"
#include "io/rasters/raster.hpp"
#include "tests/fuzz/target.hpp"

namespace halocell::test {
namespace {

/// A file is refused with an InputError, or a corner of it reads the same whole and a row at a time from below.
void check_raster(const std::uint8_t* data, std::size_t size) {
  const MemoryFile file(data, size);
  try {
    const auto raster = io::open_raster(file.path().native(), 1 + static_cast<int>(size % 3));
    const io::RasterShape& shape = raster->shape();
    require(std::ranges::min(shape.size) > 0 && shape.frames > 0, "a raster has cells");
    const Box corner = Box::of_size(shape.size).intersection(Box::of_size({40, 20, 3}));
    const Index frame = std::min<Index>(shape.frames - 1, 2);
    std::vector<double> whole(corner.cells());
    raster->read(corner, frame, whole);
    std::vector<double> row(corner.extent(kX));
    for (Index y = corner.high[kY] - 1; y >= 0; y -= 3) {
      raster->read(Box::rectangle(0, y, corner.extent(kX), 1), frame, row);
      require(std::equal(row.begin(), row.end(), whole.begin() + corner.index_of({0, y, 0}),
                         [](double a, double b) { return a == b || (std::isnan(a) && std::isnan(b)); }),
              "a cell's value does not depend on its box");
    }
    if (const auto& place = shape.georeference)
      require(!io::grid_mismatch(*place, *place, shape.size), "a raster lies on its own grid");
  } catch (const InputError&) {
    return;
  }
}

}  // namespace
}  // namespace halocell::test

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  halocell::test::check_raster(data, size);
  return 0;
}
