// Finds the damage in a NetCDF file that libnetcdf would crash on, or read as zeros.
#pragma once

#include <filesystem>
#include <optional>

#include "compiler/ir/field.hpp"

namespace halocell::io {

/// From its number in a file or in netcdf.h. Nothing unless it is a type of number.
std::optional<FieldType> netcdf_type(std::int64_t code);

/// Throws InputError for a classic file that is cut short or has a damaged header, and for a NetCDF-4 file with a
/// damaged heap in its first megabytes. The rest of such a file's structure has checksums.
void check_netcdf_is_whole(const std::filesystem::path& path);

}  // namespace halocell::io
