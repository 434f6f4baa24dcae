#include "engine/held_cells.hpp"

#include "engine/engine.hpp"
#include "kernels/common/arguments.hpp"

namespace halocell::engine {

HeldCells::HeldCells(Block& block, const Box& box)
    : block_(&block), box_(box), patch_(box, block.stored(box).store.patch.format()) {
  constexpr Index kSpareBytes = Index{1} << 30;  // For the scratch memory of measurements and outputs.
  if (block.device().free_bytes() > patch_.bytes() + kSpareBytes) {
    buffer_ = block.device().allocate(patch_.bytes());
    block.access().copy(block.cells(), kernels::view_of(patch_, buffer_.get()), box);
  } else {
    for_each_band(box, patch_.format().plain(),
                  [&](const Box& band) { tiles_.push_back(block.access().read(block.cells(), band)); });
  }
}

void HeldCells::put_back() const {
  if (buffer_) block_->access().copy(kernels::view_of(patch_, buffer_.get()), block_->cells(), box_);
  for (const Tile& tile : tiles_) block_->access().write(block_->cells(), tile.box(), tile);
}

void Engine::hold(const Box& box) {
  if (skipping_) skipping_->retire(box);
  for (const auto& block : blocks_) {
    if (const Box part = box.intersection(block->owned()); !part.empty()) held_.emplace_back(*block, part);
  }
}

void Engine::put_back_held() {
  for (const HeldCells& cells : held_) cells.put_back();
  ghosts_current_ = ghosts_current_ && held_.empty();
}

}  // namespace halocell::engine
