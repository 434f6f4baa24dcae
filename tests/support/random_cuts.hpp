// Uneven cuts, drawn at random.
#pragma once

#include <set>

#include "plan/partition.hpp"
#include "tests/support/cell_array.hpp"

namespace halocell::test {

inline Cuts random_cuts(const Problem& problem, const Point& split, Dice& dice) {
  const Partition even(problem, split);
  Cuts cuts;
  for (int axis = 0; axis < kAxes; ++axis) {
    std::set<Index> places;
    while (std::ssize(places) < split[axis] - 1)
      places.insert(even.grain(axis) * dice.between(1, problem.size[axis] / even.grain(axis) - 1));
    cuts[axis].assign(places.begin(), places.end());
  }
  return cuts;
}

}  // namespace halocell::test
