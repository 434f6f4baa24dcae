// Where a NetCDF variable lies, by the CF conventions: its coordinate variables and its grid mapping.
#pragma once

#include "base/georeference.hpp"
#include "io/rasters/netcdf_file.hpp"

namespace halocell::io {

/// kX or kY, if the dimension's coordinate variable says so.
std::optional<int> netcdf_axis(const NetcdfVariable& variable, const NetcdfDimension& dimension);

struct NetcdfPlace {
  /// The first row is the southernmost.
  bool is_south_first = false;
  /// Of the rows from north to south. There is none unless both coordinates are evenly spaced.
  std::optional<Georeference> georeference;
};

NetcdfPlace netcdf_place(const NetcdfFile& file, const NetcdfVariable& variable, const NetcdfDimension& x,
                         const NetcdfDimension& y);

}  // namespace halocell::io
