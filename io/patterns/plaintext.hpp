// Plaintext patterns, as in .cells files: a line for each row, '.' for a dead cell and 'O' for a live one.
#pragma once

#include "io/pattern.hpp"

namespace halocell::io {

/// What people draw a live cell with.
inline constexpr std::string_view kLiveMarks = "Oo*Xx";

std::unique_ptr<Pattern> open_plaintext(const std::filesystem::path& path);

}  // namespace halocell::io
