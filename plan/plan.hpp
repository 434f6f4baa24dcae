// The plan: every buffer, copy, message and pass of a run, as a pure function of the problem, the layout
// and a description of the device. The engine runs it as it stands and decides nothing more.
#pragma once

#include "compiler/ir/field_rule.hpp"
#include "plan/layout.hpp"
#include "plan/stream_shape.hpp"

namespace halocell {

/// A patch within one of a block's buffers.
struct Store {
  /// A block has two cell buffers of one layout, which swap roles at every pass.
  enum Buffer { kCells, kSendBuffer, kReceiveBuffer };

  Buffer buffer = kCells;
  Index offset_bytes = 0;
  Patch patch;
};

/// Fills `box` of one store from box.shifted(shift) of another.
struct Copy {
  Store from;
  Store to;
  Box box;
  Point shift{};
};

/// All that two blocks exchange in one direction in a round. As there is only one, it needs no tag.
struct Message {
  Index peer = 0;
  Index offset_bytes = 0;
  Index bytes = 0;
};

/// Cells that a round must get right, and the store in which it advances them.
struct Part {
  Box box;
  Store store;
};

/// Advances the `region` of a store.
struct Sweep {
  Store store;
  Box region;
  Tiling tiling;
};

/// One launch: its sweeps run side by side.
struct Pass {
  int generations = 0;
  std::vector<Sweep> sweeps;
  /// For a rule of fields, a pass of one generation is only this phase of it.
  int phase = 0;
};

/// A round starts and ends with the ghost margin up to date.
///   Without strips: advance the interior, which is the whole block; pack; exchange; unpack.
///   With strips: lift; advance the strips; pack; exchange while the interior advances; merge; unpack.
struct BlockPlan {
  Index index = 0;
  Box owned;
  /// Its store is the block with its ghost margin.
  Part interior;
  /// The cells that other blocks need, each face in a scratch store with a margin of its own.
  std::vector<Part> strips;

  std::vector<Copy> lift;
  std::vector<Copy> merge;
  /// Into the send buffer, from the strips if there are any.
  std::vector<Copy> pack;
  /// From the receive buffer, and from the block itself along an axis that it spans and that wraps.
  std::vector<Copy> unpack;
  std::vector<Message> sends;
  std::vector<Message> receives;

  Index cell_buffer_bytes = 0;
  Index send_buffer_bytes = 0;
  Index receive_buffer_bytes = 0;

  Index bytes() const { return 2 * cell_buffer_bytes + send_buffer_bytes + receive_buffer_bytes; }
};

class Plan {
 public:
  /// Throws InputError if the problem is past the limits, or the layout cannot work.
  Plan(Problem problem, const Layout& layout, DeviceDescription device);

  const Problem& problem() const { return problem_; }
  const DeviceDescription& device() const { return device_; }
  const Partition& partition() const { return partition_; }
  const KernelShape& shape() const { return shape_; }
  /// What the streamed template runs. Null where the rule is a circuit, and on the reference device.
  const std::shared_ptr<const WordProgram>& streamed() const { return streamed_; }
  /// Whether the kernel joins the ends of a torus's rows. A streamed one keeps a ghost word at each up to date, and a
  /// CPU's bit-sliced one needs no margin there at all.
  bool wraps_rows() const { return wraps_rows_; }
  /// Null unless the rule is one of fields.
  const FieldRule* fields() const { return as_field_rule(*problem_.rule); }
  /// Whether each store keeps the number of its generation before its cells.
  bool counts_generations() const { return problem_.rule->is_random() || fields() != nullptr; }
  /// For each word and generation. The reference device has none, and nor has a rule of fields.
  std::optional<int> gates() const;
  const CellFormat& format() const { return format_; }
  Index halo_depth() const { return halo_depth_; }
  Point margin() const;
  bool overlap() const { return overlap_; }

  /// Made on demand, so that a plan for many thousands of devices stays small.
  BlockPlan block(Index index) const;
  /// The same as block(index).receives, with less work.
  std::vector<Message> receives(Index index) const;
  /// The passes that advance `parts` by up to halo_depth() generations. Each covers less than the one before.
  std::vector<Pass> passes(const std::vector<Part>& parts, Index generations) const;

 private:
  void choose_kernel(const std::optional<KernelShape>& wanted);
  bool needs_no_sides() const { return wraps_rows_ && !streamed_; }
  Tiling tile(const Box& region, int depth, int sharers) const;
  /// The parts, each grown by `growth` within the grid's dead edges.
  std::vector<Sweep> sweeps(const std::vector<Part>& parts, const Point& growth, int depth) const;

  Problem problem_;
  DeviceDescription device_;
  Partition partition_;
  KernelShape shape_;
  CellFormat format_;
  std::shared_ptr<const WordProgram> streamed_;
  Index halo_depth_ = 1;
  bool wraps_rows_ = false;
  bool overlap_;
};

}  // namespace halocell
