#include "plan/boundary.hpp"

#include <fmt/ranges.h>

#include <cmath>
#include <ranges>

#include "base/error.hpp"
#include "base/text.hpp"
#include "plan/problem.hpp"

namespace halocell {
namespace {

bool may_take_value(const BoundaryKind& kind) { return kind.is_wall && !kind.mirrors && !kind.swaps_axes; }
bool needs_value(const BoundaryKind& kind) { return may_take_value(kind) && !kind.reverses; }

std::string format_boundary(Boundary boundary) {
  const BoundaryKind& kind = kind_of(boundary);
  return needs_value(kind) || boundary.value != 0 ? fmt::format("{}:{}", kind.name, boundary.value)
                                                  : std::string(kind.name);
}

Boundary parse_boundary(const std::string& text) {
  const std::vector<std::string> parts = split(text, ":");
  const auto* kind = std::ranges::find(kBoundaryKinds, parts.front(), &BoundaryKind::name);
  if (kind == kBoundaryKinds.end() || (!may_take_value(*kind) && parts.size() > 1))
    throw InputError("boundary {} is not one of {}", in_quotes(text), boundary_names());
  const std::string number = parts.back().substr(parts.back().starts_with('+') ? 1 : 0);
  const double value = needs_value(*kind) || parts.size() > 1 ? parse_number<double>(number).value_or(NAN) : 0;
  if (kind->is_seam && (parts.size() > 2 || value != std::trunc(value) || std::abs(value) > real(kLongestSide)))
    throw InputError("boundary {} needs a whole number of cells up to 2^36, as in {}:1", in_quotes(text), kind->name);
  if (parts.size() > 2 || !std::isfinite(value))
    throw InputError("boundary {} needs the value beyond it, as in {}:1", in_quotes(text), kind->name);
  return {static_cast<Boundary::Kind>(kind - kBoundaryKinds.begin()), value + 0.0};  // -0 is 0.
}

}  // namespace

std::string boundary_names() {
  const auto spelled = [](const BoundaryKind& kind) {
    return std::string(kind.name) + (kind.is_fixed() ? ":V" : needs_value(kind) ? ":N" : "");
  };
  return fmt::format("{}", fmt::join(std::views::transform(kBoundaryKinds, spelled), ", "));
}

std::optional<Index> source_of(Index place, Index size, Boundary boundary) {
  if (place >= 0 && place < size) return place;
  if (kind_of(boundary).wraps) return place - round_down(place, size);
  if (!kind_of(boundary).mirrors) return std::nullopt;
  const Index folded = place - round_down(place, 2 * size);
  return std::min(folded, 2 * size - 1 - folded);
}

std::string format_boundaries(const Boundaries& boundaries, int dimensions) {
  std::vector<std::string> names(dimensions);
  std::transform(boundaries.begin(), boundaries.begin() + dimensions, names.begin(), format_boundary);
  if (std::ranges::count(names, names.front()) == dimensions) names.resize(1);
  return fmt::format("{}", fmt::join(names, ","));
}

Boundaries parse_boundaries(std::string_view text, int dimensions) {
  const std::vector<std::string> parts = split(lower_case(text), ",");
  if (parts.size() != 1 && std::ssize(parts) != dimensions) {
    throw InputError("boundary {} must name one kind of edge, or one for each of {} axes", in_quotes(text), dimensions);
  }
  Boundaries boundaries = all_axes(Boundary::kTorus);
  for (int axis = 0; axis < dimensions; ++axis) boundaries[axis] = parse_boundary(parts[axis % parts.size()]);
  return boundaries;
}

}  // namespace halocell
