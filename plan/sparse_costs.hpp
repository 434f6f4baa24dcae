// Rough guesses of what it costs to step only some boxes of a block. They choose between ways that give the same cells.
#pragma once

#include "plan/sparse_layout.hpp"

namespace halocell {

class SparseCosts {
 public:
  /// The layout must outlive this. Its kernel takes `max_sweeps` stores in one launch.
  SparseCosts(const SparseLayout& layout, Index max_sweeps);

  /// The stores that are best stepped side by side.
  Index stores_at_once() const { return stores_at_once_; }

  double dense_seconds(Index generations) const;
  /// For one box that is stepped, without its share of the launches.
  double box_seconds(const Box& box, Index generations) const;
  /// For a round that steps what can change around these boxes.
  double sparse_seconds(std::span<const Box> restless, Index generations) const;
  /// The same for a round that follows what changes in them, on one core, in microtiles of this size.
  double microtile_seconds(std::span<const Box> restless, Index generations, const Point& size) const;
  /// For the host to learn of the restless cells, in each round.
  double waiting_seconds() const;

  /// Fewer boxes that cover these, where one costs less to step than its parts. Each is still to grow by the reach of
  /// `spread` generations.
  std::vector<Box> gathered(std::vector<Box> boxes, Index spread, Index generations) const;

 private:
  /// A box costs `fixed`, `row` for each row and `cell` for each cell of its store.
  struct Prices {
    Point margin;
    double fixed;
    double row;
    double cell;
  };

  Prices prices(Index spread, Index generations) const;
  double seconds_of(const Box& box, const Prices& prices) const;
  double passes_in(Index generations) const;
  double launch_seconds(Index boxes, Index generations) const;

  const SparseLayout& layout_;
  const Plan& plan_;
  bool is_gpu_;
  Index stores_at_once_;
  /// A store's rows are about one run longer than their cells, and then filled up to a multiple of this.
  Index run_;
  Index row_grain_;
  /// For a cell's trip through memory, and for one of its generations.
  double trip_seconds_;
  double cell_seconds_;
};

}  // namespace halocell
