// The geometry of a round that steps only some boxes of a block, and a rough guess of what that costs.
#pragma once

#include "plan/plan.hpp"

namespace halocell {

class SparseLayout {
 public:
  /// What every kernel can take in one launch.
  static constexpr std::size_t kPartsAtOnce = 6;

  /// The plan must outlive this.
  SparseLayout(const Plan& plan, const Box& owned);

  /// Restless cells are marked by the tile. Tiles are counted from origin(), in reading order.
  const Point& tile() const { return tile_; }
  const Point& origin() const { return origin_; }
  const Point& tiles() const { return tiles_; }
  /// Its own cells of that tile.
  Box tile_box(Index number) const;

  /// Its own cells that a restless box, its own or another block's, can change in so many generations. They are in
  /// boxes that its kernel can step.
  std::vector<Box> reached_from(const Box& restless, Index generations) const;
  /// Whether that may go as far as a halo, or the cells that fill one.
  bool nears_edge(const Box& restless, Index generations) const;
  /// Fewer boxes that cover these, where one costs less to step than its parts.
  std::vector<Box> gathered(std::vector<Box> boxes, Index generations) const;
  /// Into pieces whose stores have at most so many bytes. Nothing if even a tile's has more.
  std::optional<std::vector<Box>> cut_to_fit(const Box& box, Index generations, Index bytes) const;

  /// Guesses, which choose between ways that give the same cells.
  double dense_seconds(Index generations) const;
  double sparse_seconds(const Box& box, Index generations) const;
  /// For the host to learn of the tiles, in each round.
  double waiting_seconds() const;

 private:
  Box steppable(Box box) const;
  double gather(std::span<Box> boxes, Index generations, std::vector<Box>& result) const;

  const Plan& plan_;
  Box owned_;
  /// A box must span these axes.
  std::array<bool, kAxes> is_whole_{};
  Point tile_{};
  Point origin_{};
  Point tiles_{};
  double cell_seconds_ = 0;
  /// In generations, for one trip of the cells through memory.
  double trip_ = 0;
};

}  // namespace halocell
