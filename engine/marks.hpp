// Lays tiles over the boxes of a survey, and turns their marks into the boxes of the restless cells.
#pragma once

#include "engine/block.hpp"
#include "plan/quietness.hpp"

namespace halocell::engine {

class Marks {
 public:
  /// The arguments must outlive this.
  Marks(const Plan& plan, Block& block);

  /// Starts a survey of these boxes, whose tiles are the smallest of which there are not too many.
  void begin(std::span<const Box> boxes);
  /// For one of those boxes, which it must be given once.
  kernel::SurveyTask task_for(const Box& box, const kernel::View& cells, const kernel::View& later,
                              const Quietness& quietness);
  /// One for each tile that has a restless cell. The host waits, unless no survey has begun since the last call.
  std::vector<Box> restless();

 private:
  Point tiles_over(const Box& box) const;
  Index left_of(const Box& box) const { return box.low[kX] & -run_; }

  const Plan& plan_;
  Block& block_;
  Index run_;
  int width_shift_ = 0;
  int height_shift_ = 0;
  Index depth_ = 1;
  std::vector<Box> boxes_;
  Index used_ = 0;
  Scratch marks_;
  std::vector<std::uint64_t> host_marks_;
};

}  // namespace halocell::engine
