#include "plan/rim.hpp"

#include "base/error.hpp"
#include "base/text.hpp"
#include "plan/problem.hpp"

namespace halocell {

bool is_unbounded(std::string_view boundary) {
  return std::ranges::count(split(lower_case(boundary), ","), kUnbounded) > 0;
}

std::string format_rim(const std::optional<Rim>& rim) {
  if (!rim) return std::string(kUnbounded);
  const std::string edges = fmt::format("{}:{}", kind_of(rim->boundary).name, rim->size);
  return rim->axis == kX ? fmt::format("{},{}", edges, kUnbounded) : fmt::format("{},{}", kUnbounded, edges);
}

std::optional<Rim> parse_rim(std::string_view boundary, int dimensions) {
  const std::vector<std::string> axes = split(lower_case(boundary), ",");
  if (std::ranges::count(axes, kUnbounded) == std::ssize(axes)) return std::nullopt;
  const int axis = axes.front() == kUnbounded ? kY : kX;
  const std::vector<std::string> parts = split(axes.at(axis), ":");
  const Index size = parse_integer(parts.back()).value_or(0);
  for (const Boundary edge : {Boundary::kTorus, Boundary::kDead}) {
    if (dimensions == 2 && axes.size() == 2 && parts.size() == 2 && parts.front() == kind_of(edge).name && size > 0 &&
        size <= kLongestSide)
      return Rim{axis, size, edge};
  }
  throw InputError(
      "boundary {} must be like unbounded,torus:20 or dead:30,unbounded, with a side from 1 to 2^36, in two dimensions",
      in_quotes(boundary));
}

}  // namespace halocell
