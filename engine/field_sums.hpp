// Sums and pictures of a C++ rule's quantities over all blocks and ranks. They have the same bits on any layout.
#pragma once

#include "compiler/ir/observable.hpp"
#include "engine/block.hpp"

namespace halocell::engine {

/// Every call is collective, and needs the ghost margins up to date.
class FieldSums {
 public:
  /// The arguments must outlive this.
  FieldSums(const Problem& problem, std::span<const std::unique_ptr<Block>> blocks, const comm::World& world);

  /// One for each replica, or one. With replicas the box is the whole grid.
  std::vector<Histogram> histogram(const Box& box);
  /// The mean of one of the program's quantities in each pixel. The window has one slice.
  ValueMap means(const Box& window, Index longest_side, int quantity) const;

 private:
  /// Over this rank's blocks, at the present scales.
  std::vector<kernel::ExactSum> own_sums(const Box& box) const;
  /// Takes the scales that any rank needs, and tells whether they are those that it had.
  bool settle_scales(const std::vector<kernel::ExactSum>& sums);
  /// Gives each minimum and maximum that of all ranks.
  void settle_extremes(std::vector<kernel::ExactSum>& sums) const;

  const Problem& problem_;
  std::span<const std::unique_ptr<Block>> blocks_;
  const comm::World& world_;
  /// The sums of a replica: one for each observable, and the population.
  std::vector<int> signs_;
  Index per_replica_;
  /// Those of the last measurement, which mostly fit the next.
  std::vector<std::int64_t> scales_;
};

}  // namespace halocell::engine
