// Writes a picture as a PNG file.
#pragma once

#include <filesystem>

#include "io/images/picture.hpp"

namespace halocell::io {

void write_png(const std::filesystem::path& path, const Picture& picture);

}  // namespace halocell::io
