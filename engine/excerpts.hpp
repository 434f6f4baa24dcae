// Steps some boxes of a block on their own, in the cell buffer that the block is not using.
#pragma once

#include "engine/marks.hpp"
#include "kernels/bit_sliced/microtile_stepper.hpp"
#include "plan/sparse_layout.hpp"

namespace halocell::engine {

/// A kernel spoils the cells around what it steps, so each box is copied out with a margin, as the boundary shell is.
/// The block's ghost cells and its count of generations must be up to date. The host waits only in restless().
class Excerpts {
 public:
  /// The arguments must outlive this.
  Excerpts(Block& block, const SparseLayout& layout, Index stores_at_once);

  bool fits(const Arrangement& arrangement) const { return arrangement.bytes <= room_; }
  /// It must fit, and its boxes may overlap.
  void advance(const Arrangement& arrangement, Index generations);
  /// The same for what changes around these boxes of its store, where the stepper has microtiles. `goes_on` if the last
  /// call was this one too, and neither that nor anything else has changed its ghost cells or will.
  kernels::MicrotileStepper::Result follow(std::span<const Box> restless, Index generations, bool goes_on);
  void survey(std::span<const Box> boxes, const Quietness& quietness, Index lag);
  /// After a survey: boxes around its restless cells, and any of its own that could not be looked at.
  std::vector<Box> restless();
  /// The host has waited for the stream.
  void note_idle() { used_bytes_ = 0; }
  /// Before the block's own next round, which counts on what lies beyond dead edges in both of its buffers.
  void clear_up();

 private:
  /// Gives the buffer that holds the results.
  std::byte* step(const Arrangement& arrangement, Index generations);
  void copy_in(std::span<const Excerpt> excerpts, Index generations, std::byte* buffer);
  std::byte* step_side_by_side(const std::vector<Part>& parts, Index generations, std::array<std::byte*, 2> buffers);
  void look_ahead(std::span<const Box> boxes, const Quietness& quietness, Index lag);
  /// It lasts until the next call.
  template <class Batch, class Task>
  Batch upload(const std::vector<Task>& tasks);

  const Plan& plan_;
  Block& block_;
  const SparseLayout& layout_;
  Index stores_at_once_;
  /// For each of two buffers.
  Index room_;
  Index dirty_bytes_ = 0;
  Marks marks_;
  std::vector<Box> unseen_;
  /// The tasks that may still be queued, and the same on the host.
  Scratch tasks_;
  std::vector<std::byte> host_tasks_;
  std::size_t used_bytes_ = 0;
};

}  // namespace halocell::engine
