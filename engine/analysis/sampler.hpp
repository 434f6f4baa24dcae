// Evaluates a quantity for a box into an array on the box's device. Analyses are built on that, and know no rule.
#pragma once

#include "engine/engine.hpp"
#include "kernels/analysis/value_runner.hpp"

namespace halocell::engine {

/// The place of one of a C++ rule's quantities. For a rule of states it is kState, or else a state: its cells count as
/// 1, and all others as 0.
struct Quantity {
  static constexpr int kState = -1;
  int index = kState;
};

/// The numbers of replicas that are taken together. A run on its own is replica 0.
using ReplicaGroup = std::vector<Index>;

/// One of this rank's blocks, with two arrays of values on its device.
class BlockSampler {
 public:
  BlockSampler(Block& block, Index capacity);

  const Box& owned() const { return block_->owned(); }
  const kernels::ValueRunner& runner() const { return runner_; }
  double* array(int which) const { return reinterpret_cast<double*>(arrays_[which].get()); }
  /// Queues the work. The box is a part of the block that fits an array, and its values lie in reading order.
  const double* evaluate(Quantity quantity, const Box& box, int which = 0);
  template <class Task>
  void run(const Task& task, Index values, Index parts = 1) {
    runner_.run(block_->stream(), task, values, parts);
  }

  /// For a task's results. They are good until the next call.
  template <class Value>
  Value* zeroed(Index count) {
    block_->stream().zero(results_.reserve(count * sizeof(Value)), count * sizeof(Value));
    return reinterpret_cast<Value*>(results_.get());
  }
  /// To or from the device. The host waits for it.
  template <class Value>
  void copy(Value* to, const Value* from, Index count) {
    block_->stream().copy(to, from, count * sizeof(Value));
    block_->stream().synchronize();
  }
  template <class Value>
  std::vector<Value> download(const Value* from, Index count) {
    std::vector<Value> values(count);
    copy(values.data(), from, count);
    return values;
  }

 private:
  Block* block_;
  kernels::ValueRunner runner_;
  std::array<Buffer, 2> arrays_;
  Scratch results_;
};

/// The functions that take one are collective, and must be called within Engine::inspect().
class Sampler {
 public:
  /// 32 MiB, which is enough to keep a GPU busy.
  static constexpr Index kCapacity = Index{1} << 22;

  /// The engine must outlive this. Every rank must give the same capacity.
  explicit Sampler(Engine& engine, Index capacity = kCapacity);

  const Problem& problem() const { return engine_.plan().problem(); }
  const Partition& partition() const { return engine_.plan().partition(); }
  const comm::World& world() const { return engine_.world(); }
  /// The values that an array holds.
  Index capacity() const { return capacity_; }

  std::span<BlockSampler> blocks() { return blocks_; }
  int rank_of(Index block) const { return static_cast<int>(block / std::ssize(blocks_)); }
  /// By its number in the partition. Null if another rank has it.
  BlockSampler* block(Index number);

  /// Gives the pieces of a group's cells in a block, each of which fits an array and lies within one replica.
  void for_each_piece(const Box& block, const ReplicaGroup& group, const std::function<void(const Box&)>& visit) const;

 private:
  Engine& engine_;
  Index capacity_;
  std::vector<BlockSampler> blocks_;
};

/// A size of at most `cells` cells that is as large as fits within `most`, along x first. It starts from `least`.
Point piece_size(const Point& most, Index cells, Point least = {1, 1, 1});

}  // namespace halocell::engine
