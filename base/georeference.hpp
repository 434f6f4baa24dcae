// Where a raster lies on the Earth.
#pragma once

#include <array>
#include <string>

#include "base/box.hpp"

namespace halocell {

struct Georeference {
  /// In GDAL's order: the corner of cell (x, y) lies at t[0] + x t[1] + y t[2] and t[3] + x t[4] + y t[5].
  std::array<double, 6> transform{0, 1, 0, 0, 0, 1};
  /// The coordinate system, as text that io/rasters reads back. Empty if the file names none.
  std::string system;

  /// That of a window with this corner.
  Georeference from(const Point& corner) const {
    Georeference moved = *this;
    for (const int row : {0, 3})
      moved.transform[row] += real(corner[kX]) * transform[row + 1] + real(corner[kY]) * transform[row + 2];
    return moved;
  }

  friend bool operator==(const Georeference&, const Georeference&) = default;
};

}  // namespace halocell
