// The readers behind open_raster(). An empty `part` asks for the whole file. Only the first names the file in errors.
#pragma once

#include "io/rasters/raster.hpp"

namespace halocell::io {

std::unique_ptr<Raster> open_npy_raster(const std::filesystem::path& path, const std::string& part, int dimensions);
std::unique_ptr<Raster> open_png_raster(const std::filesystem::path& path, const std::string& part, int dimensions);
std::unique_ptr<Raster> open_tiff_raster(const std::filesystem::path& path, const std::string& part, int dimensions);
std::unique_ptr<Raster> open_netcdf_raster(const std::filesystem::path& path, const std::string& part, int dimensions);

}  // namespace halocell::io
