// Bands of numbers to a GeoTIFF, or by the same call to a .npy array.
#pragma once

#include <filesystem>
#include <functional>
#include <span>

#include "base/georeference.hpp"
#include "compiler/ir/field.hpp"

namespace halocell::io {

inline constexpr Index kBandSourceCells = Index{1} << 20;

/// Fills `values`, in reading order, with one band's cells in a box. That has kBandSourceCells at most, or is one row.
using BandSource = std::function<void(const Box& box, Index band, std::span<double> values)>;

/// Compressed, and a BigTIFF if it might pass 4 GB. Each slice along z is a page. The boxes come in reading order, and
/// each for all the bands in turn. Values must fit the type. In a real one, NaN is no data. Throws InputError.
void write_geotiff(const std::filesystem::path& path, const Point& size, const FieldType& type,
                   const std::vector<std::string>& bands, const std::optional<Georeference>& georeference,
                   const BandSource& source);

/// Throws now what that would throw for its size or kind of file.
void check_geotiff_holds(const std::filesystem::path& path, const Point& size, Index bands);

/// Shaped as the `dimensions` of `size`. One band makes a plain array, and several a structured one.
void write_npy_bands(const std::filesystem::path& path, const Point& size, int dimensions, const FieldType& type,
                     const std::vector<std::string>& bands, const BandSource& source);

}  // namespace halocell::io
