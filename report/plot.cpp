#include "report/plot.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "report/report.hpp"

namespace halocell::report {
namespace {

/// Okabe and Ito's, which colour-blind readers can tell apart, and a grey.
constexpr std::array kPalette{"#0072b2", "#56b4e9", "#009e73", "#d55e00", "#e69f00",
                              "#999999", "#cc79a7", "#f0e442", "#000000"};

const char* colour_at(int place) { return kPalette[place % kPalette.size()]; }

constexpr double kWidth = 640;
constexpr double kTop = 34;
/// A digit of the widest usual font, DejaVu Sans.
constexpr double kMeanLetterWidth = 7.7;

std::string text_at(double x, double y, std::string_view anchor, std::string_view words, std::string_view more = "") {
  return fmt::format(R"(<text x="{:.1f}" y="{:.1f}" text-anchor="{}" {}>{}</text>)", x, y, anchor, more,
                     escaped(words));
}

std::string svg(double width, double height, const std::string& title, const std::string& body) {
  return fmt::format(
      R"(<svg xmlns="http://www.w3.org/2000/svg" width="{0}" height="{1}" viewBox="0 0 {0} {1}" role="img" )"
      R"(font-family="sans-serif"><title>{2}</title>{3}{4}</svg>)"
      "\n",
      width, height, escaped(title), text_at(0, 16, "start", title, R"(font-weight="bold" font-size="14")"), body);
}

/// Keys flow from left to right, and on to further lines.
struct Legend {
  void add(const std::string& label, int colour, Series::Style style = Series::kLine) {
    const double length = 30 + 0.85 * kMeanLetterWidth * static_cast<double>(label.size());
    if (x + length > kWidth) x = 0, y += 18;
    const bool is_dashed = style == Series::kDashed;
    markup +=
        fmt::format(R"(<path d="M{:.1f} {}h12" stroke="{}" stroke-width="{}" stroke-dasharray="{}" opacity="{}"/>)", x,
                    y - 4, colour_at(colour), is_dashed ? 2 : 12, is_dashed ? "5 2" : "none",
                    style == Series::kBand ? 0.25 : 1) +
        text_at(x + 17, y, "start", label);
    x += length;
  }

  double y = 0;
  double x = 0;
  std::string markup;
};

constexpr double kSlack = 1e-9;

/// Multiples of 1, 2 or 5 times a power of ten.
std::vector<double> even_ticks(double least, double most) {
  const double span = most - least;
  double step = std::pow(10, std::floor(std::log10(span / 2)));
  if (span / step > 8) step *= span / step > 16 ? 5 : 2;
  const double first = std::floor(least / step + kSlack);
  std::vector<double> ticks;
  for (int i = 0; ticks.empty() || ticks.back() < most - kSlack * step; ++i) ticks.push_back((first + i) * step);
  return ticks;
}

/// Round values from at or below `least` to at or above `most`, few enough that their labels keep apart.
std::vector<double> ticks_for(Axis::Scale scale, double least, double most) {
  if (scale == Axis::kLinear) return even_ticks(std::min(least, 0.0), most > 0 || least < 0 ? std::max(most, 0.0) : 1);
  if (scale == Axis::kFitted) {
    // Ticks that lie any closer would have the same label.
    const double margin = std::max(std::abs(least), std::abs(most)) * 1e-4;
    return most - least > margin ? even_ticks(least, most) : even_ticks(least - margin, margin > 0 ? most + margin : 1);
  }
  if (scale == Axis::kLog10 && most > 1.01 * least && most < 3 * least) return even_ticks(least, most);
  std::vector<double> ticks;
  const double base = scale == Axis::kLog2 ? 2 : 10;
  const double low = std::floor(std::log(least) / std::log(base) + kSlack);
  const double powers = std::log(most) / std::log(base) - low;
  const double stride = std::max(std::ceil(powers / (scale == Axis::kLog2 && most < 1e5 ? 12 : 8) - kSlack), 1.0);
  const bool fine = scale == Axis::kLog10 && most < 200 * least;
  const auto done = [&] { return ticks.size() > 1 && ticks.back() >= most * (1 - kSlack); };
  for (int i = 0; !done(); ++i) {
    for (const double factor : fine ? std::vector{1.0, 2.0, 5.0} : std::vector{1.0}) {
      const double tick = factor * std::pow(base, low + i * stride);
      if (tick <= least * (1 + kSlack)) ticks.clear();
      if (!done()) ticks.push_back(tick);
    }
  }
  return ticks;
}

/// Maps values to pixels, between ticks that hold them all.
class Ruler {
 public:
  Ruler(Axis::Scale scale, double least, double most, double from_pixel, double to_pixel)
      : scale_(scale), from_pixel_(from_pixel), to_pixel_(to_pixel), ticks_(ticks_for(scale, least, most)) {}

  double pixel(double value) const {
    const double low = place(ticks_.front());
    return std::lerp(from_pixel_, to_pixel_, (place(value) - low) / (place(ticks_.back()) - low));
  }

  const std::vector<double>& ticks() const { return ticks_; }

 private:
  double place(double value) const {
    return !Axis::is_logarithmic(scale_) ? value : scale_ == Axis::kLog2 ? std::log2(value) : std::log10(value);
  }

  Axis::Scale scale_;
  double from_pixel_;
  double to_pixel_;
  std::vector<double> ticks_;
};

std::string draw_mean(const Dot& dot, const char* colour, const Ruler& x, const Ruler& y) {
  const double error = dot.error.value_or(0);
  const std::string bar = fmt::format(R"(<path d="M{:.1f} {:.1f}h8m-4 0V{:.1f}m-4 0h8" fill="none" stroke="{}"/>)",
                                      x.pixel(dot.x) - 4, y.pixel(dot.y - error), y.pixel(dot.y + error), colour);
  return (dot.error ? bar : "") +
         fmt::format(R"(<circle cx="{:.1f}" cy="{:.1f}" r="2.5" fill="{}" stroke="{}"><title>{}</title></circle>)",
                     x.pixel(dot.x), y.pixel(dot.y), dot.error ? colour : "white", colour, escaped(dot.note));
}

std::string draw(const Series& series, const Ruler& x, const Ruler& y) {
  const char* colour = colour_at(series.colour);
  std::string points;
  std::string circles;
  for (const Dot& dot : series.dots) {
    points += fmt::format("{:.1f},{:.1f} ", x.pixel(dot.x), y.pixel(dot.y));
    circles +=
        series.style == Series::kMeans
            ? draw_mean(dot, colour, x, y)
            : fmt::format(
                  R"(<circle cx="{:.1f}" cy="{:.1f}" r="{}" fill="{}" opacity="0.8"><title>{}</title></circle>)",
                  x.pixel(dot.x), y.pixel(dot.y), series.style == Series::kDots ? 4 : 2, colour, escaped(dot.note));
  }
  if (series.style == Series::kDots) return circles;
  if (series.style == Series::kBand) {
    return fmt::format(R"(<polygon points="{0}" fill="{1}" stroke="{1}" stroke-width="2" opacity="0.2"/>)", points,
                       colour);
  }
  const bool dashed = series.style == Series::kDashed;
  return fmt::format(R"(<polyline points="{}" fill="none" stroke="{}" stroke-width="{}" stroke-dasharray="{}"/>{})",
                     points, colour, dashed || series.style == Series::kMeans ? 1.2 : 2, dashed ? "5 4" : "none",
                     series.style == Series::kLine || series.style == Series::kMeans ? circles : "");
}

}  // namespace

std::string plot_svg(const std::string& title, const Axis& x, const Axis& y, std::vector<Series> series) {
  constexpr double kLeft = 66;
  constexpr double kRight = kWidth - 30;
  constexpr double kBottom = 340;
  std::vector<Dot> all;
  for (Series& each : series) {
    std::erase_if(each.dots, [&](const Dot& dot) {
      constexpr double kFarthest = 1e300;  // Beyond it, ticks would overflow.
      const auto shows = [](double value) {
        return value == 0 || (std::abs(value) < kFarthest && std::abs(value) > 1 / kFarthest);
      };
      return !shows(dot.x) || !shows(dot.y) || !shows(dot.error.value_or(0)) ||
             (Axis::is_logarithmic(x.scale) && dot.x <= 0) || (Axis::is_logarithmic(y.scale) && dot.y <= 0);
    });
    for (const Dot& dot : each.dots) {
      for (const double sign : {-1, 1}) all.push_back({dot.x, dot.y + sign * dot.error.value_or(0), {}});
    }
  }
  if (all.empty()) return {};
  const Ruler across(x.scale, std::ranges::min(all, {}, &Dot::x).x, std::ranges::max(all, {}, &Dot::x).x, kLeft,
                     kRight);
  const Ruler up(y.scale, std::ranges::min(all, {}, &Dot::y).y, std::ranges::max(all, {}, &Dot::y).y, kBottom, kTop);

  std::string body;
  const auto grid_line = [&](double x1, double y1, double x2, double y2) {
    body += fmt::format(R"(<line x1="{:.1f}" y1="{:.1f}" x2="{:.1f}" y2="{:.1f}" stroke="#e1e4e8"/>)", x1, y1, x2, y2);
  };
  for (const double tick : across.ticks()) {
    grid_line(across.pixel(tick), kTop, across.pixel(tick), kBottom);
    body += text_at(across.pixel(tick), kBottom + 16, "middle", fmt::format("{:.7g}", tick));
  }
  for (const double tick : up.ticks()) {
    grid_line(kLeft, up.pixel(tick), kRight, up.pixel(tick));
    body += text_at(kLeft - 6, up.pixel(tick) + 4, "end", fmt::format("{:.6g}", tick));
  }
  body += text_at((kLeft + kRight) / 2, kBottom + 34, "middle", x.label);
  body += text_at(-(kTop + kBottom) / 2, 12, "middle", y.label, R"x(transform="rotate(-90)")x");
  Legend legend{kBottom + 58};
  for (const Series& each : series) {
    if (each.dots.empty()) continue;
    body += draw(each, across, up);
    if (!each.label.empty()) legend.add(each.label, each.colour, each.style);
  }
  return svg(kWidth, legend.y + 8, title, body + legend.markup);
}

std::string stacked_svg(std::vector<std::string> charts) {
  constexpr double kMargin = 12;
  constexpr std::string_view kHeight = R"(height=")";
  std::erase(charts, "");
  std::string body;
  double top = 0;
  for (const std::string& chart : charts) {
    body += fmt::format(R"x(<g transform="translate({} {})">{}</g>)x", kMargin, kMargin + top, chart);
    top += 2 * kMargin + std::stod(chart.substr(chart.find(kHeight) + kHeight.size()));
  }
  return fmt::format(R"(<svg xmlns="http://www.w3.org/2000/svg" width="{}" height="{}" font-size="12">)"
                     R"(<rect width="100%" height="100%" fill="white"/>{}</svg>)"
                     "\n",
                     kWidth + 2 * kMargin, top, body);
}

std::string shares_svg(const std::string& title, const std::vector<std::string>& part_names,
                       const std::vector<Bar>& bars) {
  constexpr double kPitch = 20;
  constexpr double kLength = 480;
  if (bars.empty()) return {};
  const auto label_length = [](const Bar& bar) { return bar.label.size(); };
  const double left =
      10 + kMeanLetterWidth * static_cast<double>(label_length(std::ranges::max(bars, {}, label_length)));
  std::string body;
  double y = kTop;
  for (const Bar& bar : bars) {
    const double whole = std::accumulate(bar.parts.begin(), bar.parts.end(), 0.0);
    body += text_at(left - 8, y + 12, "end", bar.label) + text_at(left + kLength + 6, y + 12, "start", bar.note);
    double x = left;
    for (std::size_t i = 0; i < bar.parts.size() && whole > 0; ++i) {
      const double share = bar.parts[i] / whole;
      body += fmt::format(
          R"(<rect x="{:.1f}" y="{}" width="{:.1f}" height="16" fill="{}"><title>{}: {:.1f}%</title></rect>)", x, y,
          share * kLength, kPalette[i], escaped(part_names[i]), 100 * share);
      x += share * kLength;
    }
    y += kPitch;
  }
  Legend legend{y + 18};
  for (std::size_t i = 0; i < part_names.size(); ++i) legend.add(part_names[i], static_cast<int>(i));
  return svg(std::max(left + kLength + 90, kWidth), legend.y + 8, title, body + legend.markup);
}

}  // namespace halocell::report
