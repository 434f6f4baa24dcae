// Charts as SVG.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace halocell::report {

struct Dot {
  double x = 0;
  double y = 0;
  /// Shown when the pointer rests on it.
  std::string note;
  /// Half the length of its error bar.
  std::optional<double> error = {};
};

struct Series {
  /// A band's dots go out along one edge and back along the other. A curve's are not marked. Of means, one that has
  /// no error bar is hollow.
  enum Style { kLine, kDashed, kDots, kBand, kCurve, kMeans };

  std::string label;
  Style style = kLine;
  /// A place in the palette, which repeats.
  int colour = 0;
  std::vector<Dot> dots;
};

struct Axis {
  /// A linear axis takes in 0, and a fitted one only the dots.
  enum Scale { kLinear, kLog10, kLog2, kFitted };

  std::string label;
  Scale scale = kLinear;

  static bool is_logarithmic(Scale scale) { return scale == kLog10 || scale == kLog2; }
};

/// Dots that a logarithmic axis cannot show are left out.
std::string plot_svg(const std::string& title, const Axis& x, const Axis& y, std::vector<Series> series);

/// A file of its own, with those of plot_svg() one under another.
std::string stacked_svg(std::vector<std::string> charts);

struct Bar {
  std::string label;
  std::vector<double> parts;
  /// Beside its end.
  std::string note;
};

/// Bars of one length, each cut into its parts.
std::string shares_svg(const std::string& title, const std::vector<std::string>& part_names,
                       const std::vector<Bar>& bars);

}  // namespace halocell::report
