#include "plan/walls.hpp"

#include "base/error.hpp"
#include "plan/field_tile.hpp"

namespace halocell {
namespace {

bool is_fixed(const Problem& problem, int axis) {
  return problem.is_wall(axis) && kind_of(problem.boundaries[axis]).is_fixed();
}

/// A rule of states counts as one of a field.
Field first_field(const Problem& problem) {
  if (problem.has_fields()) return fields_of(*problem.rule).front();
  return {"state", {FieldType::kUnsigned, 1}, 0, ir::Range{0, problem.rule->states() - 1}};
}

std::uint64_t fixed_bits(const Plan& plan, int axis) {
  const Field field = first_field(plan.problem());
  const double value = plan.problem().boundaries[axis].value;
  if (plan.format().whole_words) return *stored_bits(field.type, value);
  return static_cast<std::uint64_t>(static_cast<Index>(value)) & ((std::uint64_t{1} << field.planes()) - 1);
}

/// Along each axis, `side` is -1 before the grid, 1 after it, and otherwise 0.
WallFill fill_of(const Plan& plan, const Part& part, const Point& side) {
  const Problem& problem = plan.problem();
  const Index reach = problem.rule->reach();
  Box box = problem.live_box();
  Point mirrors{};
  std::optional<int> fixed;
  for (int axis = kAxes - 1; axis >= 0; --axis) {
    if (side[axis] == 0) continue;
    box.low[axis] = side[axis] < 0 ? -reach : problem.size[axis];
    box.high[axis] = box.low[axis] + reach;
    mirrors[axis] = problem.size[axis];
    if (is_fixed(problem, axis)) fixed = axis;
  }
  Box held = part.box.grown(problem.reach(plan.halo_depth())).intersection(part.store.patch.box());
  if (problem.is_stacked() && side[kZ] < 0) {
    held = held.slice(part.box.low[kZ] - 1);
    box = box.slice(part.box.low[kZ] - 1);
  }
  return {part.store, box.intersection(held), fixed ? Point{} : mirrors, fixed ? fixed_bits(plan, *fixed) : 0};
}

}  // namespace

std::vector<WallFill> wall_fills(const Plan& plan, const std::vector<Part>& parts) {
  const Problem& problem = plan.problem();
  Box sides = Box::of_size({1, 1, 1});
  for (int axis = 0; axis < problem.ghost_axes(); ++axis) {
    if (problem.is_wall(axis) && !problem.is_seam(axis)) std::tie(sides.low[axis], sides.high[axis]) = std::pair(-1, 2);
  }
  if (problem.is_stacked() && is_fixed(problem, kZ)) sides.low[kZ] = -1;
  std::vector<WallFill> fills;
  for (const Part& part : parts) {
    for_each_point(sides, [&](const Point& side) {
      if (const WallFill fill = fill_of(plan, part, side); side != Point{} && !fill.box.empty()) fills.push_back(fill);
    });
  }
  return fills;
}

void check_walls(const Problem& problem) {
  check_seams(problem);
  for (int axis = 0; axis < problem.dimensions(); ++axis) {
    if (!is_fixed(problem, axis)) continue;
    const Field field = first_field(problem);
    const double value = problem.boundaries[axis].value;
    const bool is_in_range = !field.range || (value >= static_cast<double>(field.range->low) &&
                                              value <= static_cast<double>(field.range->high));
    if (is_in_range && stored_bits(field.type, value)) continue;
    throw InputError("the cells beyond a fixed edge cannot be {}: {} has {}", value, problem.rule->name(),
                     problem.has_fields() ? "the first field " + field.declaration()
                                          : fmt::format("the states 0 to {}", field.range->high));
  }
}

}  // namespace halocell
