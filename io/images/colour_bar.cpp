#include "io/images/colour_bar.hpp"

#include <fmt/format.h>

#include <cmath>

#include "io/images/lettering.hpp"

namespace halocell::io {
namespace {

/// Lengths are in the dots of its lettering, which grow with the picture.
class KeyPanel {
 public:
  static constexpr Index kBorder = 5;
  static constexpr Index kLinePitch = 12;
  static constexpr std::size_t kLongestLabel = 24;

  KeyPanel(std::string_view title, Index picture_height)
      : title_(title.substr(0, kLongestLabel)),
        dot_(std::max<Index>(picture_height / 256, 2)),
        height_(std::max(picture_height, 100 * dot_)) {}

  static Index width_of(std::string_view label) {
    return std::min<Index>(std::ssize(label), kLongestLabel) * kLetterWidth;
  }

  Index dot() const { return dot_; }
  /// The room under the title.
  Index top() const { return kBorder + (title_.empty() ? 0 : kLinePitch + 2); }
  Index bottom() const { return height_ / dot_ - kBorder; }

  Picture blank(Index width) const {
    Picture panel = Picture::filled((std::max(width, width_of(title_)) + 2 * kBorder) * dot_, height_, kPaper);
    write_letters(panel, title_, kBorder * dot_, kBorder * dot_, dot_);
    return panel;
  }

  /// Draws a frame round the rectangle, and gives its pixels.
  Box frame(Picture& panel, Index left, Index top, Index width, Index height) const {
    const Box inside = Box::rectangle(left * dot_, top * dot_, width * dot_, height * dot_);
    panel.fill(inside.grown({dot_ / 2, dot_ / 2, 0}), {});
    return inside;
  }

  void label(Picture& panel, std::string_view text, Index left, Index top_pixel) const {
    write_letters(panel, text.substr(0, kLongestLabel), left * dot_, top_pixel, dot_);
  }

 private:
  std::string_view title_;
  Index dot_;
  Index height_;
};

struct BarTick {
  /// From 0 at the low end to 1 at the high one.
  double share;
  std::string label;
};

/// The multiples of 1, 2 or 5 times a power of ten, with no more than `gaps` between them.
std::vector<BarTick> bar_ticks(const ValueRange& range, Index gaps) {
  const auto [low, high] = range;
  if (low == high) return {{0.5, fmt::format("{:g}", low)}};
  const double least = (high - low) / real(gaps);
  const double greatest = std::max(-low, high);
  if (!std::isnormal(least) || least < greatest * 1e-13)
    return {{0, fmt::format("{}", low)}, {1, fmt::format("{}", high)}};
  double step = std::pow(10.0, std::floor(std::log10(least)));
  for (const double factor : {2.0, 2.5, 2.0}) step *= step < least * (1 - 1e-9) ? factor : 1;
  const int digits = std::max(static_cast<int>(std::log10(greatest / step)) + 2, 6);
  std::vector<BarTick> ticks;
  for (auto k = static_cast<Index>(std::ceil(low / step - 1e-6)); real(k) <= high / step + 1e-6; ++k)
    ticks.push_back({(real(k) * step - low) / (high - low), fmt::format("{:.{}g}", real(k) * step, digits)});
  return ticks;
}

}  // namespace

Picture colour_bar(std::string_view title, const Palette& palette, const ValueRange& range, Index height) {
  constexpr Index kBarWidth = 10;
  constexpr Index kTickLength = 3;
  constexpr Index kLabelIndent = kBarWidth + kTickLength + 5;
  const KeyPanel layout(title, height);
  const Index dot = layout.dot();
  const Index length = layout.bottom() - layout.top() - 4;
  const std::vector<BarTick> ticks = bar_ticks(range, std::min<Index>(length / KeyPanel::kLinePitch, 10));
  Index widest = 0;
  for (const BarTick& tick : ticks) widest = std::max(widest, KeyPanel::width_of(tick.label));

  Picture panel = layout.blank(kLabelIndent + widest);
  const Box bar = layout.frame(panel, KeyPanel::kBorder, layout.top() + 2, kBarWidth, length);
  const Index rise = bar.extent(kY) - 1;
  const Index foot = bar.high[kY] - 1;
  for (Index up = 0; up <= rise; ++up) {
    panel.fill(Box::rectangle(bar.low[kX], foot - up, bar.extent(kX), 1),
               palette.colour_of(std::lerp(range.low, range.high, real(up) / real(rise)), range));
  }
  for (const BarTick& tick : ticks) {
    const Index y = foot - std::lround(tick.share * real(rise));
    panel.fill(Box::rectangle(bar.high[kX], y - dot / 2, kTickLength * dot, dot), {});
    layout.label(panel, tick.label, KeyPanel::kBorder + kLabelIndent, y - kLetterHeight * dot / 2);
  }
  return panel;
}

Picture legend(std::string_view title, std::vector<LegendEntry> entries, Index height) {
  constexpr Index kSwatch = 9;
  constexpr Index kNameIndent = kSwatch + 4;
  const bool is_cut = entries.size() > kLongestLegend;
  if (is_cut) {
    entries.resize(kLongestLegend);
    entries.push_back({kPaper, "..."});
  }
  const KeyPanel layout(title, height);
  const Index rows = (layout.bottom() - layout.top()) / KeyPanel::kLinePitch;
  Index column = 0;
  for (const LegendEntry& entry : entries) column = std::max(column, kNameIndent + KeyPanel::width_of(entry.name) + 4);

  Picture panel = layout.blank(ceil_div(std::ssize(entries), rows) * column - 4);
  for (Index i = 0; i < std::ssize(entries); ++i) {
    const Index left = KeyPanel::kBorder + i / rows * column;
    const Index top = layout.top() + i % rows * KeyPanel::kLinePitch;
    if (i < Index{kLongestLegend}) panel.fill(layout.frame(panel, left, top, kSwatch, kSwatch), entries[i].colour);
    layout.label(panel, entries[i].name, left + kNameIndent, (top + 1) * layout.dot());
  }
  return panel;
}

}  // namespace halocell::io
