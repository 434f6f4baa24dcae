// Golly's bounded grids: the suffix of a rule that gives one, as in B3/S23:T640,480, and its coordinates.
#pragma once

#include <optional>

#include "base/sourced.hpp"
#include "plan/problem.hpp"

namespace halocell::io {

struct Grid {
  /// From a suffix, 0 along an axis that is endless.
  Point size{1, 1, 1};
  Boundaries boundaries = all_axes(Boundary::kTorus);

  bool is_endless() const { return size[kX] == 0 || size[kY] == 0; }
  /// Of one that is endless along one axis only.
  std::optional<Rim> rim(int dimensions) const;
};

struct RuleAndSuffix {
  Sourced rule;
  /// What follows the colon.
  std::optional<Sourced> suffix;
};

RuleAndSuffix part_rule(const Sourced& text);

/// Reads T640,480, P640,0, T640+5,480, K640*,480, C640,480 and S640. One side alone gives a square.
/// Golly draws a line's generations as rows, so for one dimension the width alone counts, and T640,0 is a ring.
Grid parse_grid_suffix(std::string_view suffix, int dimensions = 2);
/// With its colon. Nothing if Golly has no such grid.
std::optional<std::string> format_grid_suffix(const Grid& grid, int dimensions = 2);
/// The same of a problem's grid or plane.
std::optional<std::string> grid_suffix_of(const Problem& problem);

/// The cell of a grid that Golly calls (0, 0).
constexpr Point golly_origin(const Point& size) { return {size[kX] / 2, size[kY] / 2, size[kZ] / 2}; }

}  // namespace halocell::io
