// The six numbers beside a picture that place it, with no coordinate system.
#pragma once

#include <filesystem>
#include <optional>

#include "base/georeference.hpp"

namespace halocell::io {

/// "map.pgw" for "map.png".
std::filesystem::path world_file_of(const std::filesystem::path& picture);
/// That file, or "map.pngw" or "map.wld". These two give nothing if there is none.
std::optional<std::filesystem::path> find_world_file(const std::filesystem::path& picture);
std::optional<Georeference> read_world_file(const std::filesystem::path& picture);
/// The picture's pixels are the georeference's cells.
void write_world_file(const std::filesystem::path& picture, const Georeference& georeference);

}  // namespace halocell::io
