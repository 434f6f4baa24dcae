// A georeference in the tags of a TIFF's current page.
#pragma once

#include <optional>

#include "base/georeference.hpp"
#include "io/rasters/tiff_file.hpp"

namespace halocell::io {

/// Nothing for a page that is not placed, or only by control points.
std::optional<Georeference> read_georeference(const TiffFile& file);
void write_georeference(const TiffFile& file, const Georeference& georeference);

}  // namespace halocell::io
