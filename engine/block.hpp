// One device's box of the grid, with its buffers, and its part in a round.
#pragma once

#include "comm/exchange.hpp"
#include "engine/cell_access.hpp"
#include "engine/phase_timer.hpp"
#include "engine/schedule_ring.hpp"
#include "kernels/fields/field_stepper.hpp"
#include "kernels/kernels.hpp"

namespace halocell::engine {

/// What fills the cells beyond the walls of parts that lie in this buffer.
std::vector<kernel::WallTask> wall_tasks(const Plan& plan, const std::vector<Part>& parts, std::byte* buffer);

class Block {
 public:
  /// A round's work in the order in which it is queued: before the exchange starts, while it runs, and after.
  enum Stage { kBefore, kDuring, kAfter, kStages };

  Block(const Plan& plan, Index index, Device& device, kernels::Kernels kernels);
  Block(const Block&) = delete;
  Block& operator=(const Block&) = delete;

  Index index() const { return layout_.index; }
  const Box& owned() const { return layout_.owned; }
  Device& device() const { return device_; }
  Stream& stream() const { return *stream_; }
  comm::Endpoint endpoint() const {
    return {layout_.index,         &device_,      stream_.get(),   send_buffer_.get(),
            receive_buffer_.get(), layout_.sends, layout_.receives};
  }
  PhaseTimer& timer() { return timer_; }

  /// The present generation, ghost margin included, and the means to get at it between rounds.
  kernel::View cells() const;
  CellAccess& access() { return access_; }
  /// Null unless the rule is one of fields.
  kernels::FieldStepper* fields() const { return kernels_.fields.get(); }
  /// Throws InputError if a cell has failed so far.
  void check_faults() const;
  /// Puts states into a C++ rule's bit planes, for its start to find. Those that do not fit wait aside until then.
  void write_states(const Box& box, const Tile& states);
  void start_fields(const kernels::FieldStart& held);
  kernels::StoredCells stored(const Box& box) const { return {layout_.interior.store, cells_[front_].get(), box}; }

  /// Where it keeps its layers. The values are those of a band of that box, and the host waits.
  const Box& layer_box() const { return layout_.layers.box; }
  void write_layer(std::size_t layer, const Box& band, std::span<const std::byte> values);
  /// On the device, in reading order over that box.
  std::byte* layer_values(std::size_t layer) const;
  /// The layers that a caller has changed, each with its part of the checksum while that is known.
  std::map<std::size_t, std::optional<std::uint64_t>>& written_layers() { return written_layers_; }

  /// For a plan that counts generations. A C++ rule's start and observables get that generation's parameters.
  void set_generation(Index generation);
  /// The same, but only where its stores keep count. The host must wait for the stream before the next call.
  void set_count(Index generation);
  /// Nothing unless a schedule changes what its stepper reads.
  std::optional<ScheduleRing>& schedule() { return schedule_; }
  /// The cell buffer that holds the present generation.
  int front() const { return front_; }
  void set_front(int front) { front_ = front; }
  /// Moves its cells to that one.
  void move_to_front(int front);
  /// The other cell buffer, which holds nothing between rounds.
  std::byte* spare_buffer() const { return cells_[1 - front_].get(); }
  Index cell_buffer_bytes() const { return layout_.cell_buffer_bytes; }
  kernels::TaskRunner& tasks() const { return *kernels_.tasks; }
  kernels::Stepper& stepper() const { return *kernels_.stepper; }
  void queue_pass(const Pass& pass, std::byte* from, std::byte* to) const;

  /// From now on, the launches of a full round are replayed.
  void capture_rounds();
  /// Queues one stage of a round of 0 to halo_depth() generations.
  void queue(Stage stage, Index generations, bool timed);
  /// The same as plain launches, for a graph of the caller's.
  void queue_launches(Stage stage, Index generations);
  /// Fills the receive buffer from the block's own far edges, as if it were a torus.
  void loop_back();

 private:
  struct Step {
    Phase phase;
    Stream::Work work;
  };

  struct Round {
    std::array<std::vector<Step>, kStages> steps;
    /// Each stage's steps as one launch, where that is worth having.
    std::array<Stream::Work, kStages> captured;
    int front_after = 0;
  };

  /// The plan's lists of copies, as they apply to one of the two cell buffers.
  struct Copies {
    kernels::CopyBatch copy_in;
    kernels::CopyBatch pack;
    kernels::CopyBatch copy_out;
    kernels::CopyBatch unpack;
    kernels::WallBatch interior_walls;
    kernels::WallBatch shell_walls;
  };

  kernels::CopyBatch upload(const std::vector<Copy>& copies, int side);
  kernels::WallBatch upload_walls(const std::vector<Part>& parts, std::span<const SeamFill> seams, int side);
  Step copy_step(const kernels::CopyBatch& batch) const;
  Step advance_step(Phase phase, std::vector<Pass> passes, int front) const;
  Round make_round(Index generations, int front) const;
  const Round& next_round(Index generations);
  void capture(Round& round) const;

  const Plan& plan_;
  BlockPlan layout_;
  Device& device_;
  kernels::Kernels kernels_;
  std::array<Buffer, 2> cells_;
  Buffer high_states_;
  Buffer layers_;
  std::map<std::size_t, std::optional<std::uint64_t>> written_layers_;
  Buffer send_buffer_;
  Buffer receive_buffer_;
  std::unique_ptr<Stream> stream_;
  CellAccess access_;
  PhaseTimer timer_;
  std::array<Copies, 2> copies_;
  std::optional<ScheduleRing> schedule_;
  /// By generations and front buffer. A run has rounds of only a few lengths.
  std::map<std::pair<Index, int>, Round> rounds_;
  int front_ = 0;
  /// What set_count() copies from.
  Index count_ = 0;
};

}  // namespace halocell::engine
