// A grid of numbers in a .npy, PNG, TIFF or NetCDF file, read a box at a time.
#pragma once

#include <filesystem>
#include <memory>
#include <span>

#include "base/georeference.hpp"
#include "compiler/ir/field.hpp"

namespace halocell::io {

struct RasterShape {
  Point size{1, 1, 1};
  /// Grids that follow each other, as in time.
  Index frames = 1;
  /// It holds every value, but for the NaN of a cell with no data.
  FieldType type;
  std::optional<Georeference> georeference;
  /// Of a PNG whose values are shades of grey from 0, the value of white.
  std::optional<double> white = {};
  /// Of the frames, where they are a TIFF's bands. One that has no name has an empty one.
  std::vector<std::string> band_names = {};
};

/// All errors are InputErrors that name the file. It is for one thread at a time.
class Raster {
 public:
  virtual ~Raster() = default;

  virtual const RasterShape& shape() const = 0;
  /// In reading order. A cell with no data is NaN. The box lies within the raster, and is best taken from the top
  /// down: a PNG, or a TIFF of one compressed strip, is decoded anew for a box that starts above the last one's end.
  virtual void read(const Box& box, Index frame, std::span<double> values) const = 0;
};

/// A source is a file, and perhaps a part of it: "fuel.tif", "weather.nc:wind", "stack.tif:2" for a band, or
/// "terrain.npy:height" for a field. A file that has the whole name wins.
std::filesystem::path raster_file(std::string_view source);
/// What follows the colon, or nothing.
std::string raster_part(std::string_view source);

/// Whether the file is a PNG, a TIFF or a NetCDF file. One that is also an HDF5 file is told from a checkpoint by its
/// extension, or by the part that the source names.
bool is_image(std::string_view source);

/// The contents tell the format. One axis more than `dimensions` is that of the frames.
std::unique_ptr<Raster> open_raster(std::string_view source, int dimensions);

/// Why two rasters of this size are not on the same grid, as "their cells are 30 x -30 and 10 x -10". Nothing if they
/// are, to within a hundredth of a cell.
std::optional<std::string> grid_mismatch(const Georeference& a, const Georeference& b, const Point& size);

}  // namespace halocell::io
