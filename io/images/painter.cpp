#include "io/images/painter.hpp"

#include <cmath>

#include "io/images/colour_bar.hpp"

namespace halocell::io {
namespace {

void widen_range(std::optional<ValueRange>& range, const std::vector<double>& values) {
  for (const double value : values) {
    if (!std::isfinite(value)) continue;
    range = range ? ValueRange{std::min(range->low, value), std::max(range->high, value)} : ValueRange{value, value};
  }
}

/// Short of black and white, so that cells of those colours stand out. Black is for no data.
Colour background_grey(double value, const ValueRange& range) {
  static const Palette greys{.stops = {{72, 72, 72}, {216, 216, 216}}};
  return std::isfinite(value) ? greys.colour_of(value, range) : Colour{};
}

}  // namespace

void Painter::survey(const Sketch& sketch) {
  widen_range(background_, sketch.background);
  if (!sketch.colours.empty()) return;
  widen_range(values_, sketch.values);
  if (!look_.has_colour_bar || !look_.palette || look_.palette->kind != Palette::kClasses) return;
  for (const double value : sketch.values) {
    if (std::isfinite(value)) classes_.insert(class_of(value));
    if (classes_.size() > kLongestLegend + 1) classes_.erase(*classes_.rbegin());
  }
}

ValueRange Painter::range() const {
  if (look_.range) return *look_.range;
  const ValueRange own = values_.value_or(ValueRange{});
  const double greatest = std::max(-own.low, own.high);
  const bool is_even = own.low < 0 && own.high > 0 && (!look_.palette || look_.palette->diverges);
  return is_even ? ValueRange{-greatest, greatest} : own;
}

Palette Painter::palette() const {
  const auto [low, high] = range();
  return look_.palette ? *look_.palette : parse_palette(low < 0 && low == -high ? "blue-red" : "viridis");
}

Picture Painter::paint(const Sketch& sketch) const {
  Picture given{sketch.width, sketch.height, std::ssize(sketch.colours) > sketch.width * sketch.height, sketch.colours};
  if (sketch.values.empty()) return given;
  const Palette colours = palette();
  const ValueRange ends = range();
  const ValueRange background = background_.value_or(ValueRange{});
  Picture picture{sketch.width, sketch.height, true, std::vector<std::uint8_t>(3 * sketch.values.size())};
  for (Index pixel = 0; pixel < picture.pixels(); ++pixel) {
    const double value = sketch.values[pixel];
    if (value == 0 && !sketch.background.empty()) {
      picture.set(pixel, background_grey(sketch.background[pixel], background));
    } else {
      picture.set(pixel, given.bytes.empty() ? colours.colour_of(value, ends) : given.at(pixel));
    }
  }
  return picture;
}

Picture Painter::key(Index height) const {
  const Palette colours = palette();
  std::map<Index, std::string> names = look_.names;
  for (const Index number : classes_) names.emplace(number, std::to_string(number));
  if (names.empty() && colours.kind == Palette::kScale) return colour_bar(look_.title, colours, range(), height);
  // The background has taken its place.
  if (background_) names.erase(0);
  std::vector<LegendEntry> entries;
  entries.reserve(names.size());
  for (const auto& [number, name] : names) entries.push_back({colours.colour_of(real(number), range()), name});
  return legend(look_.title, entries, height);
}

Picture Painter::mounted(const Picture& picture, Index enlargement) const {
  Picture large = enlargement > 1 ? picture.enlarged(enlargement) : picture;
  if (!look_.has_colour_bar) return large;
  const Picture bar = key(large.height);
  Picture both = Picture::filled(large.width + bar.width, bar.height, kPaper);
  both.paste(large, 0, 0);
  both.paste(bar, large.width, 0);
  return both;
}

}  // namespace halocell::io
