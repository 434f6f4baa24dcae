// The ghost cells beyond reflecting and fixed edges, which are filled again after each pass.
#pragma once

#include "plan/plan.hpp"

namespace halocell {

/// A box of ghost cells in a store.
struct WallFill {
  Store store;
  Box box;
  /// The grid's size along each axis on which the box mirrors it, and 0 along the others.
  Point mirrors{};
  /// With no such axis, the bits that its cells get, from the first plane on.
  std::uint64_t value = 0;
};

/// Those that a pass over these parts can read. A dead edge has the corner that it shares with a wall, a fixed edge
/// that with a mirror, and of two fixed edges the first axis's.
std::vector<WallFill> wall_fills(const Plan& plan, const std::vector<Part>& parts);

/// Throws InputError for a fixed edge whose value the cells cannot hold, and as check_seams() does.
void check_walls(const Problem& problem);

}  // namespace halocell
