#include "io/patterns/golly_grid.hpp"

#include "base/text.hpp"
#include "rules/catalogue.hpp"

namespace halocell::io {

RuleAndSuffix part_rule(const Sourced& text) {
  // A path may have colons of its own.
  const std::size_t last = text.text.rfind(':');
  const std::size_t colon = rules::is_rule_path(trimmed(text.text))                   ? std::string::npos
                            : rules::is_rule_path(trimmed(text.text.substr(0, last))) ? last
                                                                                      : text.text.find(':');
  RuleAndSuffix parts{{trimmed(text.text.substr(0, colon)), text.origin}, {}};
  if (colon != std::string::npos) parts.suffix = {trimmed(text.text.substr(colon + 1)), text.origin};
  return parts;
}

Grid parse_grid_suffix(std::string_view suffix, int dimensions) {
  if (dimensions == 3) throw InputError("grid {} is flat, and the rule is not: give --size WxHxD", in_quotes(suffix));
  const auto refuse = [&](std::string_view surface) {
    return InputError("grid {} is {}, which halocell does not run: it has finite tori (T) and planes (P)",
                      in_quotes(suffix), surface);
  };
  const auto malformed = [&] {
    return InputError("grid {} must be like T640,480 or P640,480, with sides from 1 to 2^36", in_quotes(suffix));
  };
  const std::string kind = lower_case(suffix.substr(0, 1));
  if (kind == "k") throw refuse("a Klein bottle");
  if (kind == "c") throw refuse("a cross-surface");
  if (kind == "s") throw refuse("a sphere");
  if (kind != "t" && kind != "p") throw malformed();
  if (kind == "t" && suffix.find_first_of("+-", 2) != std::string_view::npos) throw refuse("a shifted torus");

  const std::vector<std::string> sides = split(suffix.substr(1), ",");
  if (sides.size() > 2) throw malformed();
  Grid grid{.boundaries = all_axes(kind == "t" ? Boundary::kTorus : Boundary::kDead)};
  for (const int axis : {kX, kY}) {
    const std::optional<Index> side = parse_integer(axis == kX ? sides.front() : sides.back());
    if (axis >= dimensions && side >= 0) break;
    if (side == 0) throw refuse("endless along an axis");
    if (!side || *side < 0 || *side > kLongestSide) throw malformed();
    grid.size[axis] = *side;
  }
  return grid;
}

std::optional<std::string> format_grid_suffix(const Grid& grid, int dimensions) {
  constexpr Index kLongestInGolly = 2'000'000'000;
  const char letter = kind_of(grid.boundaries[kX]).golly_letter;
  const bool mixed_edges = dimensions > 1 && grid.boundaries[kX] != grid.boundaries[kY];
  if (letter == 0 || mixed_edges || std::ranges::max(grid.size) > kLongestInGolly) return std::nullopt;
  return fmt::format(":{}{},{}", letter, grid.size[kX], dimensions > 1 ? grid.size[kY] : 0);
}

}  // namespace halocell::io
