// The ghost cells beyond twisted and shifted edges. They are cells from elsewhere on the grid, turned or moved, so they
// cannot be stepped where they lie, and are fetched again after each generation.
#pragma once

#include "plan/partition.hpp"

namespace halocell {

/// Takes a ghost cell to the cell that it shows: x and y may swap, then each axis gets its sign and its offset.
struct Turn {
  bool swaps = false;
  Point signs{1, 1, 1};
  Point offset{};

  Point operator()(Point cell) const;
  Box operator()(const Box& box) const;
  Turn inverse() const;
};

/// Ghost cells that show cells of one block.
struct SeamPiece {
  Index owner = 0;
  Box ghosts;
  Turn turn;

  Box source() const { return turn(ghosts); }
};

/// All those within `margin` of a block.
std::vector<SeamPiece> seam_pieces(const Problem& problem, const Partition& partition, Index block,
                                   const Point& margin);

/// Throws InputError for seams that do not go with the other edges, the size or the rule.
void check_seams(const Problem& problem);

}  // namespace halocell
