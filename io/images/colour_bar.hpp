// The panel beside a picture that says what its colours mean. It is as high as the picture, or as it needs to be.
#pragma once

#include "io/images/palette.hpp"
#include "io/images/picture.hpp"

namespace halocell::io {

inline constexpr Colour kPaper{255, 255, 255};
inline constexpr std::size_t kLongestLegend = 48;

struct LegendEntry {
  Colour colour;
  std::string name;
};

/// A scale, with its high end at the top and round numbers at its ticks.
Picture colour_bar(std::string_view title, const Palette& palette, const ValueRange& range, Index height);

/// In as many columns as it takes. Dots stand for the entries past kLongestLegend.
Picture legend(std::string_view title, std::vector<LegendEntry> entries, Index height);

}  // namespace halocell::io
