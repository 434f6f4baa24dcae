// Cuts a grid into blocks, and says where each block's ghost cells come from. Pure box arithmetic.
#pragma once

#include <vector>

#include "plan/problem.hpp"

namespace halocell {

/// Along each axis, where each block but the first starts. An axis with none is cut evenly.
using Cuts = std::array<std::vector<Index>, kAxes>;

/// A box of ghost cells with one owner. The owner holds them at box.shifted(shift).
struct HaloPiece {
  Index owner = 0;
  Box box;
  Point shift{};
};

/// Blocks are numbered with x fastest. Along an axis that has no cuts given, their extents differ by one cell at most,
/// or one replica, and the thicker ones come first.
class Partition {
 public:
  /// Throws InputError for cuts that do not suit the split, or that go through a replica.
  Partition(const Problem& problem, const Point& split, Cuts cuts = {});

  const Point& split() const { return split_; }
  Index blocks() const { return Box::of_size(split_).cells(); }
  Box box(Index block) const;
  /// As they were given.
  const Cuts& cuts() const { return cuts_; }
  /// Where the blocks in a slot along an axis start. The slot after the last starts at the grid's end.
  Index start(int axis, Index slot) const;
  Index grain(int axis) const { return grain_[axis]; }
  Index thinnest(int axis) const { return thinnest_[axis]; }
  /// The first block that is as thick as any along every axis.
  Box largest() const { return box(largest_); }
  /// The blocks that hold a part of `cells`, in rising order.
  std::vector<Index> blocks_meeting(const Box& cells) const;

  /// The ghost cells within `margin` of a block, but for those beyond a dead edge. A margin wider than a
  /// block reaches on to the next ones, and round a torus as often as it takes.
  std::vector<HaloPiece> halo(Index block, const Point& margin) const;
  /// Cuts `cells` wherever the owner changes.
  std::vector<HaloPiece> pieces(const Box& cells) const;
  /// An upper bound on the size of halo(), for any block.
  Index most_halo_pieces(const Point& margin) const;

 private:
  Index slot_of(int axis, Index position) const;

  Point size_;
  /// Cuts lie at its multiples: between replicas.
  Point grain_;
  Box live_;
  Point split_;
  Cuts cuts_;
  Point thinnest_{};
  Index largest_ = 0;
};

}  // namespace halocell
