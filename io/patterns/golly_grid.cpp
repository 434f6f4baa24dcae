#include "io/patterns/golly_grid.hpp"

#include "base/text.hpp"
#include "rules/catalogue.hpp"

namespace halocell::io {
namespace {

/// As in 640*+1. Its twist and its shift are of the two edges that have this length, which end the other axis.
struct Side {
  Index cells = 0;
  bool twists = false;
  std::optional<Index> shift;
};

std::optional<Side> parse_side(std::string_view text) {
  Side side;
  if (const std::size_t sign = text.find_first_of("+-"); sign != std::string_view::npos) {
    side.shift = parse_integer(text.substr(sign + 1));
    if (sign == 0 || !side.shift || *side.shift < 0) return std::nullopt;
    if (text[sign] == '-') side.shift = -*side.shift;
    text = text.substr(0, sign);
  }
  side.twists = text.ends_with('*');
  side.cells = parse_integer(text.substr(0, text.size() - (side.twists ? 1 : 0))).value_or(-1);
  return side.cells < 0 || side.cells > kLongestSide ? std::nullopt : std::optional(side);
}

/// Golly takes any shift on a twisted side for 1 if the side is even, and otherwise for none.
Boundary boundary_along(const Side& side, char letter) {
  const Index shift = side.shift ? *side.shift % side.cells : 0;
  if (letter == 'p') return Boundary::kDead;
  if (letter == 's') return Boundary::kSphere;
  if (letter == 'c' || side.twists) return {Boundary::kTwist, shift != 0 && side.cells % 2 == 0 ? 1.0 : 0.0};
  return shift == 0 ? Boundary::kTorus : Boundary(Boundary::kShift, real(shift));
}

std::optional<std::string_view> fault_in(char letter, const Side& width, const Side& height) {
  const bool is_endless = width.cells == 0 || height.cells == 0;
  const auto has_stray_shift = [&](const Side& side) { return side.shift && letter != 't' && !side.twists; };
  if ((width.twists || height.twists) && letter != 'k') return "only a Klein bottle (K) takes a *";
  if (width.twists && height.twists) return "a Klein bottle has one twisted side, and a cross-surface (C) two";
  if (has_stray_shift(width) || has_stray_shift(height)) return "only a torus (T) or a twisted side takes a shift";
  if (is_endless && (width.shift || height.shift || (letter != 't' && letter != 'p')))
    return "only a plain torus (T) or plane (P) can be endless";
  if (kind_of(boundary_along(width, 't')).is_seam && kind_of(boundary_along(height, 't')).is_seam)
    return "only one side can be shifted";
  if (letter == 's' && width.cells != height.cells) return "a sphere (S) is square";
  return std::nullopt;
}

}  // namespace

std::optional<Rim> Grid::rim(int dimensions) const {
  if (dimensions != 2 || (size[kX] == 0) == (size[kY] == 0)) return std::nullopt;
  const int axis = size[kX] == 0 ? kY : kX;
  return Rim{axis, size[axis], boundaries[axis]};
}

RuleAndSuffix part_rule(const Sourced& text) {
  // A path may have colons of its own.
  const std::size_t last = text.text.rfind(':');
  const std::size_t colon = rules::is_rule_path(trimmed(text.text))                   ? std::string::npos
                            : rules::is_rule_path(trimmed(text.text.substr(0, last))) ? last
                                                                                      : text.text.find(':');
  RuleAndSuffix parts{{trimmed(text.text.substr(0, colon)), text.origin}, {}};
  const std::string suffix = colon == std::string::npos ? "" : trimmed(text.text.substr(colon + 1));
  if (!suffix.empty()) parts.suffix = {suffix, text.origin};
  return parts;
}

Grid parse_grid_suffix(std::string_view suffix, int dimensions) {
  if (dimensions == 3) throw InputError("grid {} is flat, and the rule is not: give --size WxHxD", in_quotes(suffix));
  const char letter = lower_case(suffix).c_str()[0];
  const std::vector<std::string> sides = split(suffix.substr(suffix.empty() ? 0 : 1), ",");
  const std::optional<Side> width = parse_side(sides.front());
  std::optional<Side> height = parse_side(sides.back());
  if (std::string_view("tpkcs").find(letter) == std::string_view::npos || sides.size() > 2 || !width || !height) {
    throw InputError("grid {} must be like T640,480, with one of T, P, K, C and S, and sides up to 2^36",
                     in_quotes(suffix));
  }
  if (sides.size() == 1) height = Side{.cells = width->cells, .shift = {}};
  if (const std::optional<std::string_view> fault = fault_in(letter, *width, *height))
    throw InputError("grid {} is none of Golly's: {}", in_quotes(suffix), *fault);
  if (letter == 'k' && !width->twists) height->twists = true;
  const Grid grid{{width->cells, dimensions > 1 ? height->cells : 1, 1},
                  {boundary_along(*height, letter), boundary_along(*width, letter),
                   letter == 'p' ? Boundary::kDead : Boundary::kTorus}};
  if (dimensions == 1 && (kind_of(grid.boundaries[kX]).is_seam || kind_of(grid.boundaries[kY]).is_seam))
    throw InputError("grid {} is twisted or shifted, and the rule is one-dimensional", in_quotes(suffix));
  return grid;
}

std::optional<std::string> format_grid_suffix(const Grid& grid, int dimensions) {
  constexpr Index kLongestInGolly = 2'000'000'000;
  if (std::ranges::max(grid.size) > kLongestInGolly && !grid.is_endless()) return std::nullopt;
  const Index height = dimensions > 1 ? grid.size[kY] : 0;
  const auto side = [&](Index cells, const Boundary& along) {
    const std::string shift = along.value == 0 ? "" : fmt::format("{:+}", along.value);
    return fmt::format("{}{}{}", cells, kind_of(along).reverses ? "*" : "", shift);
  };
  const std::string plain = fmt::format("{},{}", grid.size[kX], height);
  const std::string marked = side(grid.size[kX], grid.boundaries[kY]) + "," + side(height, grid.boundaries[kX]);
  // The first that reads as this grid.
  for (const std::string& suffix :
       {"T" + plain, "P" + plain, "C" + plain, fmt::format("S{}", height), "T" + marked, "K" + marked}) {
    try {
      const Grid read = parse_grid_suffix(suffix, dimensions);
      if (std::equal(read.boundaries.begin(), read.boundaries.begin() + dimensions, grid.boundaries.begin()))
        return ":" + suffix;
    } catch (const InputError&) {
      continue;
    }
  }
  return std::nullopt;
}

std::optional<std::string> grid_suffix_of(const Problem& problem) {
  if (!problem.plane) return format_grid_suffix({problem.size, problem.boundaries}, problem.dimensions());
  const std::optional<Rim>& rim = problem.plane->rim;
  if (!rim) return "";
  Grid grid{{0, 0, 1}, all_axes(rim->boundary)};
  grid.size[rim->axis] = rim->size;
  return format_grid_suffix(grid);
}

}  // namespace halocell::io
