// A NetCDF variable's coordinate system, from its grid mapping to GeoTIFF's keys.
#pragma once

#include "base/georeference.hpp"
#include "io/rasters/netcdf_file.hpp"

namespace halocell::io {

/// Adds the system, if GeoTIFF can say it, and turns kilometres into its metres. `units` are those of the coordinates.
Georeference in_its_system(Georeference placed, const NetcdfVariable& variable, bool is_in_degrees,
                           const std::string& units);

}  // namespace halocell::io
