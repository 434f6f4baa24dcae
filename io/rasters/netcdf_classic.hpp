// A check of a classic NetCDF file. libnetcdf trusts the counts in its header, and reads zeros beyond its end.
#pragma once

#include <filesystem>
#include <optional>

#include "compiler/ir/field.hpp"

namespace halocell::io {

/// From its number in a file or in netcdf.h. Nothing unless it is a type of number.
std::optional<FieldType> netcdf_type(std::int64_t code);

/// Throws InputError if it is damaged or cut short. Any other kind of file passes.
void check_classic_netcdf(const std::filesystem::path& path);

}  // namespace halocell::io
