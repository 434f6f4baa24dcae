// Capitals and digits of 5 x 7 dots, for the labels in a picture.
#pragma once

#include <string_view>

#include "io/images/picture.hpp"

namespace halocell::io {

/// In dots. The width has the gap after a letter.
inline constexpr Index kLetterWidth = 6;
inline constexpr Index kLetterHeight = 7;

/// In black, with dots of `dot` pixels a side. A character that it lacks leaves a space.
void write_letters(Picture& picture, std::string_view text, Index left, Index top, Index dot);

}  // namespace halocell::io
