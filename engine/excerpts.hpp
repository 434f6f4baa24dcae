// Steps some boxes of a block on their own, in the cell buffer that the block is not using.
#pragma once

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
  /// They must fit. They may overlap. The host does not wait for this, or for a survey.
  void advance(std::span<const Box> boxes, Index generations);
  void survey(std::span<const Box> boxes, const Quietness& quietness, Index lag);
  /// After a survey: the tiles in which one of its boxes has a restless cell, and any box that could not be looked at.
  std::vector<Box> restless();
  /// The host has waited for the stream.
  void note_idle() { used_bytes_ = 0; }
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
  /// It lasts until the host has waited for the stream.
  template <class Batch, class Task>
  Batch upload(const std::vector<Task>& tasks);

  const Plan& plan_;
  Block& block_;
  const SparseLayout& layout_;
  /// For each of two buffers.
  Index room_;
  Index dirty_bytes_ = 0;
  Scratch marks_;
  std::vector<std::byte> host_marks_;
  bool has_marks_ = false;
  std::vector<Box> unseen_;
  /// The tasks that may still be queued, and the same on the host.
  Scratch tasks_;
  std::vector<std::byte> host_tasks_;
  std::size_t used_bytes_ = 0;
};

}  // namespace halocell::engine
