// Makes pictures of sketches, with one scale of colours for them all.
#pragma once

#include <set>

#include "io/images/palette.hpp"
#include "io/images/picture.hpp"
#include "io/images/sketch.hpp"

namespace halocell::io {

/// What the colours stand for.
struct Look {
  /// By default viridis, or blue-red for a range that is even about 0.
  std::optional<Palette> palette = {};
  /// By default that of the values, made even if they have both signs and the palette may diverge.
  std::optional<ValueRange> range = {};
  bool has_colour_bar = false;
  std::string title = {};
  /// With any, the colour bar is a legend of these values.
  std::map<Index, std::string> names = {};
};

class Painter {
 public:
  explicit Painter(Look look) : look_(std::move(look)) {}

  /// It must have seen every sketch before it paints the first.
  void survey(const Sketch& sketch);
  Picture paint(const Sketch& sketch) const;
  /// Enlarged, and with any colour bar at its right.
  Picture mounted(const Picture& picture, Index enlargement) const;

  /// Whether the colours come from a continuous scale over range().
  bool has_scale() const { return values_ && palette().kind == Palette::kScale; }
  ValueRange range() const;
  Palette palette() const;

 private:
  Picture key(Index height) const;

  Look look_;
  std::optional<ValueRange> values_;
  std::optional<ValueRange> background_;
  /// The lowest of those that occur, and one more than a legend has room for.
  std::set<Index> classes_;
};

}  // namespace halocell::io
