// A full round of all of a process's blocks, copies between them included, as one launch. Queueing the same round call
// by call takes the host about 20 microseconds a block, which is more than a small block takes to run.
#pragma once

#include <span>

#include "engine/block.hpp"

namespace halocell::engine {

class MultiDeviceGraph {
 public:
  /// `queue_round` may only launch kernels and copies, and record and wait for events.
  MultiDeviceGraph(std::span<const std::unique_ptr<Block>> blocks, const std::function<void()>& queue_round);

  /// Queues a round on the first block's stream, after the work of all the others if `gather` says that they have any.
  void queue(bool gather);
  /// Lets the other blocks' streams go on from the rounds queued so far.
  void scatter();

 private:
  void gather_streams();

  struct Round {
    Stream::Work work;
    int front_after = 0;
  };

  std::span<const std::unique_ptr<Block>> blocks_;
  std::vector<std::unique_ptr<Event>> marks_;
  /// By the blocks' front buffer.
  std::array<Round, 2> rounds_;
};

}  // namespace halocell::engine
