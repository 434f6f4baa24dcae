// Gives each number a colour: from a scale, or one of its own.
#pragma once

#include <map>

#include "base/box.hpp"
#include "compiler/ir/field_program.hpp"
#include "compiler/ir/rule.hpp"

namespace halocell::io {

struct Palette {
  /// Classes and grains are whole numbers whose mean says nothing. Grains are too many for a legend.
  enum Kind { kScale, kClasses, kGrains };

  Kind kind = kScale;
  /// Of a scale: two or more, evenly spread over the range.
  std::vector<Colour> stops = {};
  /// Its middle stands for 0.
  bool diverges = false;
  /// Of classes. Any other gets a grain's colour: no two numbers from 0 to 2^24 - 1 share one, and beyond that two do
  /// by a chance of 1 in 2^24.
  std::map<Index, Colour> chosen = {};

  /// Magenta for what is not finite. Only a scale heeds the range.
  Colour colour_of(double value, const ValueRange& range) const;
};

/// The whole number that a finite value counts as, for classes and grains.
Index class_of(double value);

std::vector<std::string_view> palette_names();
/// A name, colours as "black,#ff8c00,fff", or classes as "0=black,7=red". Throws InputError.
Palette parse_palette(std::string_view text);

}  // namespace halocell::io
