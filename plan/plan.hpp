// The plan: every buffer, copy, message and pass of a run, as a pure function of the problem, the layout
// and a description of the device. The engine runs it as it stands and decides nothing more.
#pragma once

#include "base/message.hpp"
#include "compiler/ir/field_rule.hpp"
#include "plan/kernel_family.hpp"
#include "plan/layer_store.hpp"
#include "plan/layout.hpp"
#include "plan/seams.hpp"

namespace halocell {

/// Before a store whose kernel reads ahead, or which keeps the number of its generation.
inline constexpr Index kStoreHeadBytes = 128;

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

/// Fills a piece of a block's ghost margin from a store that has the piece's source.
struct SeamFill {
  Store from;
  SeamPiece piece;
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
  /// Which one this is, where a kernel takes several launches for those generations.
  int phase = 0;
};

/// A round starts and ends with the ghost margin up to date.
///   Without a boundary shell: advance the interior, which is the whole block; pack; exchange; unpack.
///   With a boundary shell: copy in; advance the shell; pack; exchange while the interior advances; copy out; unpack.
struct BlockPlan {
  Index index = 0;
  Box owned;
  /// Its store is the block with its ghost margin.
  Part interior;
  /// The cells that other blocks need, each face in a scratch store with a margin of its own.
  std::vector<Part> shell;

  std::vector<Copy> copy_in;
  std::vector<Copy> copy_out;
  /// Into the send buffer, from the shell if there is one.
  std::vector<Copy> pack;
  /// From the receive buffer, and from the block itself along an axis that it spans and that wraps.
  std::vector<Copy> unpack;
  /// After that, from the same two.
  std::vector<SeamFill> seams;
  std::vector<Message> sends;
  std::vector<Message> receives;

  LayerStore layers;
  Index cell_buffer_bytes = 0;
  Index send_buffer_bytes = 0;
  Index receive_buffer_bytes = 0;

  Index bytes() const { return 2 * cell_buffer_bytes + send_buffer_bytes + receive_buffer_bytes + layers.bytes; }
};

class Plan {
 public:
  /// How the sweeps of a pass divide the device among them.
  enum class Shares { kEqual, kByCells };

  /// Throws InputError if the problem is past the limits, or the layout cannot work.
  Plan(Problem problem, const Layout& layout, DeviceDescription device);

  const Problem& problem() const { return problem_; }
  /// The same problem with other values of parameters that its kernel has not compiled in.
  void take_parameters(const Problem& changed) { problem_ = changed; }
  const DeviceDescription& device() const { return device_; }
  const Partition& partition() const { return partition_; }
  const KernelFamily& kernel() const { return *kernel_; }
  const KernelConfig& config() const { return config_; }
  const KernelStorage& storage() const { return storage_; }
  /// Null unless the rule is one of fields.
  const FieldRule* fields() const { return as_field_rule(*problem_.rule); }
  /// Whether each store keeps the number of its generation before its cells.
  bool counts_generations() const { return problem_.rule->is_random() || fields() != nullptr; }
  /// Its name and its gates, or what keeps the rule from being made into gates.
  std::string describe_kernel() const;
  std::optional<int> gates() const { return kernel_->gates(*this); }
  /// Of its stores. Tiles have the problem's.
  const CellFormat& format() const { return format_; }
  Index halo_depth() const { return halo_depth_; }
  Point margin() const { return margin(halo_depth_); }
  Point margin(Index generations) const;
  bool overlap() const { return overlap_; }

  /// Made on demand, so that a plan for many thousands of devices stays small.
  BlockPlan block(Index index) const;
  /// The same as block(index).receives, with less work.
  std::vector<Message> receives(Index index) const;
  /// With a store for so many generations, at the end of a cell buffer that has `bytes` so far.
  Part place_part(const Box& box, Index generations, Index& bytes) const;
  /// The passes that advance `parts` by up to halo_depth() generations. Each covers less than the one before.
  std::vector<Pass> passes(const std::vector<Part>& parts, Index generations) const;
  /// The same one at a time, so that a device can start on the first while the rest are worked out.
  void for_each_pass(const std::vector<Part>& parts, Index generations, Shares shares,
                     const std::function<void(Pass)>& take) const;

 private:
  /// The parts, each grown by `growth` within the grid's dead edges.
  std::vector<Sweep> sweeps(const std::vector<Part>& parts, const Point& growth, int depth, Shares shares) const;

  Problem problem_;
  DeviceDescription device_;
  Partition partition_;
  std::shared_ptr<const KernelFamily> kernel_;
  KernelConfig config_;
  KernelStorage storage_;
  CellFormat format_;
  Index halo_depth_ = 1;
  bool overlap_;
};

}  // namespace halocell
