// The geometry of a round that steps only some boxes of a block, and a rough guess of what that costs.
#pragma once

#include "plan/plan.hpp"

namespace halocell {

class SparseLayout {
 public:
  /// The plan must outlive this. Its kernel takes `max_sweeps` boxes in one launch.
  SparseLayout(const Plan& plan, const Box& owned, Index max_sweeps);

  /// The boxes that are stepped side by side.
  Index parts_at_once() const { return parts_at_once_; }

  /// Restless cells are marked by the tile. Tiles are counted from origin(), in reading order.
  const Point& tile() const { return tile_; }
  const Point& origin() const { return origin_; }
  const Point& tiles() const { return tiles_; }
  /// Its own cells of that tile, and of those that follow it in its row.
  Box tile_box(Index number, Index count = 1) const;

  /// Its own cells that a restless box, its own or another block's, can change in so many generations. They are in
  /// boxes that its kernel can step.
  std::vector<Box> reached_from(const Box& restless, Index generations) const;
  /// Whether that may go as far as a halo, or the cells that fill one.
  bool nears_edge(const Box& restless, Index generations) const;
  /// Fewer boxes that cover these, where one costs less to step than its parts. Each is still to grow by the reach of
  /// `spread` generations.
  std::vector<Box> gathered(std::vector<Box> boxes, Index spread, Index generations) const;
  /// Into pieces whose stores have at most so many bytes. Nothing if even a tile's has more.
  std::optional<std::vector<Box>> cut_to_fit(const Box& box, Index generations, Index bytes) const;

  /// Guesses, which choose between ways that give the same cells.
  double dense_seconds(Index generations) const;
  /// For one box that is stepped, without its share of the launches.
  double box_seconds(const Box& box, Index generations) const;
  /// For what can change around these restless boxes, and for a look at them.
  double sparse_seconds(std::span<const Box> restless, Index generations) const;
  /// For the host to learn of the tiles, in each round.
  double waiting_seconds() const;

 private:
  Box steppable(Box box) const;
  double passes_in(Index generations) const;
  double launch_seconds(Index boxes, Index generations) const;

  const Plan& plan_;
  Box owned_;
  Index parts_at_once_;
  /// A box must span these axes.
  std::array<bool, kAxes> is_whole_{};
  Point tile_{};
  Point origin_{};
  Point tiles_{};
  double cell_seconds_ = 0;
  /// In generations, for one trip of the cells through memory.
  double trip_ = 0;
};

/// The box's images on a torus, within `bounds` on the grid.
std::vector<Box> images_within(const Problem& problem, Box box, const Box& bounds);

}  // namespace halocell
