// A start from an image.
#pragma once

#include "io/pattern.hpp"
#include "io/rasters/raster.hpp"

namespace halocell::io {

/// Its values are states or a rule's first field, as those of a plain array are; bands that are named for fields give
/// those. For two states, 255 or white may stand for 1. For a real field, a PNG's greys run from 0 to 1.
std::unique_ptr<Pattern> open_raster_pattern(const std::string& source, const Rule* rule);

}  // namespace halocell::io
