#include "engine/multi_device_graph.hpp"

#include "engine/trace.hpp"

namespace halocell::engine {

MultiDeviceGraph::MultiDeviceGraph(std::span<const std::unique_ptr<Block>> blocks,
                                   const std::function<void()>& queue_round)
    : blocks_(blocks) {
  for (const auto& block : blocks) marks_.push_back(block->device().make_event(Device::Timing::kUntimed));
  Block& first = *blocks.front();
  for (const int front : {0, 1}) {
    for (const auto& block : blocks) block->set_front(front);
    rounds_[front].work = first.stream().capture([&] {
      scatter();
      queue_round();
      gather_streams();
    });
    rounds_[front].front_after = first.front();
  }
  for (const auto& block : blocks) block->set_front(0);
}

void MultiDeviceGraph::gather_streams() {
  for (std::size_t i = 1; i < blocks_.size(); ++i) {
    blocks_[i]->stream().record(*marks_[i]);
    blocks_.front()->stream().wait(*marks_[i]);
  }
}

void MultiDeviceGraph::scatter() {
  blocks_.front()->stream().record(*marks_.front());
  for (const auto& block : blocks_.subspan(1)) block->stream().wait(*marks_.front());
}

void MultiDeviceGraph::queue(bool gather) {
  const TraceRange range("round");
  if (gather) gather_streams();
  const Round& round = rounds_[blocks_.front()->front()];
  round.work();
  for (const auto& block : blocks_) block->set_front(round.front_after);
}

}  // namespace halocell::engine
