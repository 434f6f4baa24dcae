#include "plan/seams.hpp"

#include "base/error.hpp"
#include "compiler/ir/field_rule.hpp"

namespace halocell {
namespace {

/// Of the copy of the grid that lies on this side of it, where each number is -1, 0 or 1. It may lead round a torus.
Turn turn_of(const Problem& problem, const Point& side) {
  Turn turn;
  turn.swaps = kind_of(problem.boundaries[kX]).swaps_axes && (side[kX] == 0) != (side[kY] == 0);
  for (const int axis : {kX, kY}) {
    const int other = 1 - axis;
    const int from = turn.swaps ? other : axis;
    const Boundary& crossed = problem.boundaries[other];
    const auto shift = static_cast<Index>(crossed.value);
    turn.offset[axis] = -side[from] * problem.size[from];
    if (side[other] == 0) continue;
    if (kind_of(crossed).reverses) {
      turn.signs[axis] = -1;
      turn.offset[axis] = problem.size[axis] - 1 - shift - turn.offset[axis];
    } else {
      turn.offset[axis] += side[other] * shift;
    }
  }
  return turn;
}

void check_other_axis(const Problem& problem, int axis) {
  const Boundary& seam = problem.boundaries[axis];
  const Boundary& other = problem.boundaries[1 - axis];
  const auto require = [&](bool holds, std::string_view need) {
    if (!holds) throw InputError("boundary {} does not close the grid: {}", problem.boundary_name(), need);
  };
  if (kind_of(seam).swaps_axes) {
    require(other == seam && problem.size[kX] == problem.size[kY], "a sphere takes both axes of a square");
  } else if (seam.value != 0 || !kind_of(seam).reverses) {
    require(kind_of(other).wraps, "beside a shift, the other axis must be a torus");
  } else {
    require(other == seam || !kind_of(other).is_wall, "beside a twist, the other axis is a torus, dead or a twist");
  }
}

}  // namespace

Point Turn::operator()(Point cell) const {
  if (swaps) std::swap(cell[kX], cell[kY]);
  for (int axis = 0; axis < kAxes; ++axis) cell[axis] = signs[axis] * cell[axis] + offset[axis];
  return cell;
}

Box Turn::operator()(const Box& box) const {
  constexpr Box kCell = Box::of_size({1, 1, 1});
  return kCell.shifted((*this)(box.low)).hull(kCell.shifted((*this)(box.high - kCell.high)));
}

Turn Turn::inverse() const {
  Turn back{swaps, signs};
  if (swaps) std::swap(back.signs[kX], back.signs[kY]);
  back.offset = back(offset) * -1;
  return back;
}

std::vector<SeamPiece> seam_pieces(const Problem& problem, const Partition& partition, Index block,
                                   const Point& margin) {
  if (!problem.has_seams()) return {};
  std::vector<SeamPiece> pieces;
  const Box held = partition.box(block).grown(margin);
  for_each_point({{-1, -1, 0}, {2, 2, 1}}, [&](const Point& side) {
    const auto crosses_seam = [&](int axis) { return side[axis] != 0 && problem.is_seam(axis); };
    const auto is_open = [&](int axis) { return side[axis] == 0 || problem.wraps(axis) || problem.is_seam(axis); };
    if (!(crosses_seam(kX) || crosses_seam(kY)) || !is_open(kX) || !is_open(kY)) return;
    const Box ghosts =
        held.intersection(problem.grid().shifted({side[kX] * problem.size[kX], side[kY] * problem.size[kY], 0}));
    if (ghosts.empty()) return;
    const Turn turn = turn_of(problem, side);
    for (const HaloPiece& piece : partition.pieces(turn(ghosts)))
      pieces.push_back({piece.owner, turn.inverse()(piece.box), {turn.swaps, turn.signs, turn.offset + piece.shift}});
  });
  return pieces;
}

void check_seams(const Problem& problem) {
  if (!problem.has_seams()) return;
  const Rule& rule = *problem.rule;
  const auto require = [&](bool holds, std::string_view cause) {
    if (!holds) throw InputError("{} cannot have the boundary {}: {}", rule.name(), problem.boundary_name(), cause);
  };
  require(rule.dimensions() == 2, "that is for two dimensions");
  for (const int axis : {kX, kY}) {
    if (problem.is_seam(axis)) check_other_axis(problem, axis);
  }
  const FieldRule* fields = as_field_rule(rule);
  require(rule.period() == 1 && (fields == nullptr || fields->program().stages().size() == 1),
          "it has phases, colours, blocks or triangles");
  require(fields == nullptr || fields->program().layers.empty(), "it has layers");
  require(std::min(problem.size[kX], problem.size[kY]) >= rule.reach(), "it reaches further than a side is long");
}

}  // namespace halocell
