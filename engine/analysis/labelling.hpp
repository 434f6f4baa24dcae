// Finds connected regions of equal value, a box at a time. Of a box it keeps only the clusters that reach a face, so
// memory goes with the surface. Two boxes side by side are joined into one, until that is the grid.
#pragma once

#include <map>
#include <span>
#include <vector>

#include "base/box.hpp"

namespace halocell::engine {

/// For each size, the clusters that have it.
using ClusterSizes = std::map<Index, Index>;

void add_sizes(ClusterSizes& to, const ClusterSizes& more);

/// What makes a cluster. A cell that is NaN belongs to none.
struct Connectivity {
  /// Cells touch at edges and corners too.
  bool diagonals = false;
  /// Cells at 0 form clusters too.
  bool zeros = false;
};

/// What is known of the clusters in a box.
struct Labelled {
  struct Cluster {
    double value = 0;
    Index size = 0;
  };
  /// For each cell in reading order, its cluster's place in `open`.
  using Face = std::vector<std::uint32_t>;

  Box box;
  /// The low and the high one along each axis. One with nothing left beyond it is empty.
  std::array<std::array<Face, 2>, kAxes> faces = {};
  /// Those that reach a face, and may go on beyond it. The others are only counted.
  std::vector<Cluster> open = {};
  ClusterSizes closed = {};
};

class Labeller {
 public:
  Labeller(const Box& grid, const std::array<bool, kAxes>& wraps, const Connectivity& connectivity)
      : grid_(grid), wraps_(wraps), connectivity_(connectivity) {}

  /// `values` are those of `whole`, in reading order, and `box` is a part of that.
  Labelled label(std::span<const double> values, const Box& whole, const Box& box, int threads) const;
  /// The two boxes together make a box.
  Labelled join(Labelled low, Labelled high) const;

 private:
  class Links;

  Labelled label_small(std::span<const double> values, const Box& whole, const Box& box) const;
  bool spans(const Box& box, int axis) const { return box.extent(axis) == grid_.extent(axis); }
  void link_faces(const Box& box, int axis, const Labelled::Face& one, const Labelled::Face& other, Links& links) const;
  /// Joins the faces that meet round a torus, makes one cluster of those that are linked, and closes what it can.
  void settle(Labelled& part, Links& links) const;

  Box grid_;
  std::array<bool, kAxes> wraps_;
  Connectivity connectivity_;
};

/// A box cut across one axis, or in the middle of its longest.
std::array<Box, 2> cut_at(const Box& box, int axis, Index place);
std::array<Box, 2> halves_of(const Box& box);

}  // namespace halocell::engine
