// Steps some boxes of a block on their own, in the cell buffer that the block is not using.
#pragma once

#include "engine/marks.hpp"
#include "plan/sparse_layout.hpp"

namespace halocell::engine {

/// A kernel spoils the cells around what it steps, so each box is copied out with a margin, as the boundary shell is.
/// The block's ghost cells and its count of generations must be up to date. The host waits only in restless().
class Excerpts {
 public:
  /// The arguments must outlive this.
  Excerpts(Block& block, const SparseLayout& layout, Index stores_at_once);

  bool fits(const Arrangement& arrangement) const { return arrangement.bytes <= room_; }
  /// It must fit, and its boxes may overlap. Where that costs next to nothing, it also surveys them for the cells that
  /// differ from `lag` generations before their last, and says so.
  bool advance(const Arrangement& arrangement, Index generations, const Quietness& quietness, Index lag);
  void survey(std::span<const Box> boxes, const Quietness& quietness, Index lag);
  /// After a survey: boxes around its restless cells, and any of its own that could not be looked at.
  std::vector<Box> restless();
  /// The host has waited for the stream.
  void note_idle() { used_bytes_ = 0; }
  /// Before the block's own next round, which counts on what lies beyond dead edges in both of its buffers.
  void clear_up();

 private:
  /// Gets some excerpts once they are stepped, the buffer that has their results, and the one with the pass before.
  using Stepped = std::function<void(std::span<const Excerpt>, std::byte* last, std::byte* before)>;

  /// The last pass is of `last_pass` generations, unless that is 0.
  void step(const Arrangement& arrangement, Index generations, Index last_pass, const Stepped& then);
  void copy_in(std::span<const Excerpt> excerpts, Index generations, std::byte* buffer);
  /// Leaves the buffer with the results first.
  void queue_passes(const std::vector<Part>& parts, const std::vector<Pass>& passes,
                    std::array<std::byte*, 2>& buffers);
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
