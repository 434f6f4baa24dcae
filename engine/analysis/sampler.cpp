#include "engine/analysis/sampler.hpp"

#include "kernels/common/arguments.hpp"

namespace halocell::engine {

BlockSampler::BlockSampler(Block& block, Index capacity)
    : block_(&block),
      runner_(block.device()),
      arrays_{block.device().allocate(capacity * sizeof(double)), block.device().allocate(capacity * sizeof(double))},
      results_(block.device()) {}

const double* BlockSampler::evaluate(Quantity quantity, const Box& box, int which) {
  if (kernels::FieldStepper* fields = block_->fields()) {
    fields->evaluate(block_->stream(), block_->stored(box), quantity.index, array(which));
  } else {
    run(kernel::StatesTask{block_->cells(), kernels::cuboid_of(box), quantity.index, array(which)}, box.cells());
  }
  return array(which);
}

Sampler::Sampler(Engine& engine, Index capacity)
    : engine_(engine), capacity_(std::min(capacity, partition().largest().cells())) {
  world().agree([&] {
    for (const auto& block : engine.blocks()) blocks_.emplace_back(*block, capacity_);
  });
}

BlockSampler* Sampler::block(Index number) {
  return rank_of(number) == world().rank() ? &blocks_[number % std::ssize(blocks_)] : nullptr;
}

void Sampler::for_each_piece(const Box& block, const ReplicaGroup& group,
                             const std::function<void(const Box&)>& visit) const {
  for (const Index replica : group) {
    const Box part = block.intersection(problem().replica_box(replica));
    if (!part.empty()) halocell::for_each_piece(part, piece_size(part.size(), capacity_), visit);
  }
}

Point piece_size(const Point& most, Index cells, Point least) {
  for (int axis = 0; axis < kAxes; ++axis)
    least[axis] = std::min(most[axis], cells / (Box::of_size(least).cells() / least[axis]));
  return least;
}

}  // namespace halocell::engine
