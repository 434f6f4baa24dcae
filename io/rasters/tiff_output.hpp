// A generation as a GeoTIFF.
#pragma once

#include <filesystem>

#include "plan/problem.hpp"
#include "plan/tile.hpp"

namespace halocell::io {

/// "u", or "f[0]" and so on for an array.
std::vector<std::string> band_names_of(const Field& field);

/// States are one band of bytes, and each element of a field is a band, all in one type that holds them. A replica's
/// bands follow those of the one before. Slices are pages.
void write_tiff(const std::filesystem::path& path, const Problem& problem, Index generation, const Box& window,
                const TileSource& source);
/// Throws InputError if that could not hold the cells.
void check_tiff(const std::filesystem::path& path, const Problem& problem);

}  // namespace halocell::io
