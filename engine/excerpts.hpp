// Steps some boxes of a block on their own, in the cell buffer that the block is not using.
#pragma once

#include <deque>

#include "engine/block.hpp"
#include "plan/quietness.hpp"
#include "plan/sparse_layout.hpp"

namespace halocell::engine {

/// A kernel spoils the cells around what it steps, so each box is copied out with a margin, as the boundary shell is.
/// The block's ghost cells and its count of generations must be up to date.
class Excerpts {
 public:
  /// The arguments must outlive this.
  Excerpts(const Plan& plan, Block& block, const SparseLayout& layout);

  bool fit(std::span<const Box> boxes, Index generations) const;
  /// They must fit. They may overlap.
  void advance(std::span<const Box> boxes, Index generations);
  /// The tiles in which one of these boxes has a restless cell, and any box that is too wide to be looked at. The host
  /// waits.
  std::vector<Box> survey(std::span<const Box> boxes, const Quietness& quietness, Index lag);
  /// Before the block's own next round, which counts on what lies beyond dead edges in both of its buffers.
  void clear_up();

 private:
  struct Stepped {
    std::vector<Part> parts;
    /// The buffer that holds their results.
    std::byte* buffer;
  };

  Stepped step(std::span<const Box> boxes, Index generations);
  /// Gives the buffer that holds their results.
  std::byte* step_side_by_side(const std::vector<Part>& parts, Index generations, std::array<std::byte*, 2> buffers);
  kernel::SurveyTask survey_of(const Box& box, const kernel::View& later, const Quietness& quietness) const;
  std::vector<Box> marked_tiles();
  /// It lasts until the host has waited for the stream.
  template <class Batch, class Task>
  Batch upload(const std::vector<Task>& tasks);
  void wait();

  const Plan& plan_;
  Block& block_;
  const SparseLayout& layout_;
  /// For each of two buffers.
  Index room_;
  Index dirty_bytes_ = 0;
  Scratch marks_;
  std::vector<std::byte> host_marks_;
  std::deque<std::pair<Scratch, std::vector<std::byte>>> uploads_;
  std::size_t used_uploads_ = 0;
};

}  // namespace halocell::engine
