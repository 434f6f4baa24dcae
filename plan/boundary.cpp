#include "plan/boundary.hpp"

#include <ranges>

#include "base/error.hpp"
#include "base/text.hpp"

namespace halocell {

std::string boundary_names() {
  return fmt::format("{}", fmt::join(std::views::transform(kBoundaryKinds, &BoundaryKind::name), ", "));
}

std::string format_boundaries(const Boundaries& boundaries, int dimensions) {
  std::vector<std::string_view> names(dimensions);
  for (int axis = 0; axis < dimensions; ++axis) names[axis] = kind_of(boundaries[axis]).name;
  if (std::ranges::count(names, names.front()) == dimensions) names.resize(1);
  return fmt::format("{}", fmt::join(names, ","));
}

Boundaries parse_boundaries(std::string_view text, int dimensions) {
  const std::vector<std::string> parts = split(lower_case(text), ",");
  if (parts.size() != 1 && std::ssize(parts) != dimensions) {
    throw InputError("boundary {} must name one kind of edge, or one for each of {} axes", in_quotes(text), dimensions);
  }
  Boundaries boundaries = all_axes(Boundary::kTorus);
  for (int axis = 0; axis < dimensions; ++axis) {
    const std::string& name = parts[axis % parts.size()];
    const auto place =
        static_cast<std::size_t>(std::ranges::find(kBoundaryKinds, name, &BoundaryKind::name) - kBoundaryKinds.begin());
    if (place == kBoundaryKinds.size())
      throw InputError("boundary {} is not one of {}", in_quotes(name), boundary_names());
    boundaries[axis] = static_cast<Boundary>(place);
  }
  return boundaries;
}

}  // namespace halocell
