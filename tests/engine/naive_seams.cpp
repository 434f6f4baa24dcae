#include "tests/engine/naive_seams.hpp"

#include <gtest/gtest.h>

#include "rules/catalogue.hpp"
#include "tests/support/random_cuts.hpp"

namespace halocell::test {
namespace {

constexpr const char* kLopsided = "B2/S34H";

NaiveGrid stepped_once(const NaiveGrid& grid, const Problem& problem) {
  NaiveGrid framed{grid.width + 2, grid.height + 2};
  for_each_point(problem.grid().grown({1, 1, 0}), [&](const Point& cell) {
    if (const std::optional<Point> shown = shown_at(cell, problem.size, problem.boundaries))
      framed.at(cell[kX] + 1, cell[kY] + 1) = grid.at((*shown)[kX], (*shown)[kY]);
  });
  return framed.stepped(kLopsided, 1, false, false).part(1, 1, grid.width, grid.height);
}

}  // namespace

std::optional<Point> shown_at(Point cell, const Point& size, const Boundaries& boundaries) {
  while (!Box::of_size(size).contains(Box::of_size({1, 1, 1}).shifted(cell))) {
    const int axis = cell[kX] < 0 || cell[kX] >= size[kX] ? kX : kY;
    Index& across = cell[axis];
    Index& along = cell[1 - axis];
    const Index way = across < 0 ? -1 : 1;
    const auto shift = static_cast<Index>(boundaries[axis].value);
    if (boundaries[axis] == Boundary::kDead) return std::nullopt;
    if (boundaries[axis] == Boundary::kSphere) {
      across = std::exchange(along, way < 0 ? -1 - across : 2 * size[axis] - 1 - across);
      continue;
    }
    across -= way * size[axis];
    along = boundaries[axis].kind == Boundary::kTwist ? size[1 - axis] - 1 - along - shift : along + way * shift;
  }
  return cell;
}

void expect_naive_surfaces(const Rig& rig, std::uint64_t seed) {
  Dice dice(seed);
  const std::vector<Point> splits = rig.splits();
  for (const std::string surface : kSurfaces) {
    const Point split = splits[dice.between(0, std::ssize(splits) - 1)];
    const auto side = [&](Index blocks) { return dice.between(blocks, dice.between(0, 3) == 0 ? 2 * blocks : 150); };
    Problem problem{rules::parse_rule(kLopsided), {side(split[kX]), side(split[kY]), 1}, parse_boundaries(surface, 2)};
    if (surface == "sphere") problem.size[kX] = problem.size[kY] = std::ranges::max(problem.size);
    Layout layout{.split = split, .halo_depth = dice.between(1, 9)};
    if (dice.between(0, 1) == 0) layout.cuts = random_cuts(problem, split, dice);
    SCOPED_TRACE(fmt::format("seed {}: {} of {}, split {}", seed, surface, format_extents(problem.size, 2),
                             format_extents(split, 2)));
    const auto engine = rig.simulate(problem, layout, dice.between(0, 1) == 0, engine::Skips::kEagerly);
    NaiveGrid expected = NaiveGrid::random(problem.size[kX], problem.size[kY], seed);
    write_cells(*engine, expected);
    for (const Index steps : {1, 6}) {
      engine->advance(steps);
      for (Index step = 0; step < steps; ++step) expected = stepped_once(expected, problem);
      expect_cells(*engine, expected);
    }
  }
}

}  // namespace halocell::test
