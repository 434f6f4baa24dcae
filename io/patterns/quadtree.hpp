// A square of cells as a tree in which equal parts are shared. It may stand for far more cells than any memory holds.
#pragma once

#include <deque>
#include <optional>

#include "plan/tile.hpp"

namespace halocell::io {

/// A node of level n is 2^n cells a side. Coordinates start at the top left corner of the root, the last node added.
class Quadtree {
 public:
  /// Nodes count from 1, in the order that they were added. 0 is an empty square of any level.
  using Number = std::uint32_t;
  /// North-west, north-east, south-west and south-east.
  using Quarters = std::array<Number, 4>;

  static constexpr int kBitmapLevel = 3;
  static constexpr int kBitmapSide = 1 << kBitmapLevel;

  /// At level 1 the quarters are states. Above, they are nodes of the level below.
  void add(int level, const Quarters& quarters);
  /// Cell (x, y) is in state 1 if bit 8 y + x is set.
  void add_bitmap(std::uint64_t bits);

  Number root() const { return static_cast<Number>(nodes_.size() - 1); }
  int level(Number node) const { return nodes_[node].level; }

  /// Its time grows with the nodes, and not with the cells.
  Box live_box() const;
  /// The cells within `box` when the tree's corner is at `corner`, or nothing if none of them is alive.
  std::optional<Tile> cut(const Point& corner, const Box& box, int planes) const;

 private:
  struct Node {
    /// A bitmap has its upper and lower half in the first two.
    Quarters quarters{};
    std::uint8_t level = 0;
    bool is_bitmap = false;

    bool empty() const { return quarters == Quarters{}; }
    std::uint64_t bitmap() const { return std::uint64_t{quarters[1]} << 32 | quarters[0]; }
  };

  class Cutter;

  /// How many rows or columns of dead cells the root has at one side.
  Index margin(int axis, bool far_side) const;

  /// It grows without copying, which would double the memory for a moment.
  std::deque<Node> nodes_{Node{}};
};

}  // namespace halocell::io
