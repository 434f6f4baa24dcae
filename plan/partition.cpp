#include "plan/partition.hpp"

namespace halocell {

Partition::Partition(const Problem& problem, const Point& split)
    : size_(problem.size),
      grain_{1, 1, problem.replicas ? problem.replica_depth() : 1},
      live_(problem.live_box()),
      split_(split) {}

Index Partition::start(int axis, Index slot) const {
  return slot * thinnest(axis) + std::min(slot, size_[axis] / grain_[axis] % split_[axis]) * grain_[axis];
}

Index Partition::slot_of(int axis, Index position) const {
  const Index thick_slots = size_[axis] / grain_[axis] % split_[axis];
  if (position < start(axis, thick_slots)) return position / (thinnest(axis) + grain_[axis]);
  return (position - thick_slots * grain_[axis]) / thinnest(axis);
}

Box Partition::box(Index block) const {
  Box box;
  for (int axis = 0; axis < kAxes; ++axis) {
    const Index slot = block % split_[axis];
    box.low[axis] = start(axis, slot);
    box.high[axis] = start(axis, slot + 1);
    block /= split_[axis];
  }
  return box;
}

std::vector<HaloPiece> Partition::pieces(const Box& cells) const {
  if (cells.empty()) return {};
  std::vector<HaloPiece> pieces{{0, cells, {}}};
  for (int axis = kAxes - 1; axis >= 0; --axis) {
    std::vector<HaloPiece> finer;
    for (const HaloPiece& coarse : pieces) {
      for (Index at = cells.low[axis]; at < cells.high[axis]; at = finer.back().box.high[axis]) {
        HaloPiece& piece = finer.emplace_back(coarse);
        piece.shift[axis] = -round_down(at, size_[axis]);
        const Index slot = slot_of(axis, at + piece.shift[axis]);
        piece.owner = coarse.owner * split_[axis] + slot;
        piece.box.low[axis] = at;
        piece.box.high[axis] = std::min(cells.high[axis], start(axis, slot + 1) - piece.shift[axis]);
      }
    }
    pieces = std::move(finer);
  }
  return pieces;
}

std::vector<Index> Partition::blocks_meeting(const Box& cells) const {
  std::vector<Index> blocks;
  for (const HaloPiece& piece : pieces(cells.intersection(Box::of_size(size_)))) blocks.push_back(piece.owner);
  return blocks;
}

std::vector<HaloPiece> Partition::halo(Index block, const Point& margin) const {
  const Box owned = box(block);
  std::vector<HaloPiece> halo = pieces(owned.grown(margin).intersection(live_));
  std::erase_if(halo, [&](const HaloPiece& piece) { return piece.box == owned; });
  return halo;
}

Index Partition::most_halo_pieces(const Point& margin) const {
  constexpr Index kCountless = Index{1} << 31;  // Far past any limit, and safe to square.
  Index count = 1;
  for (int axis = 0; axis < kAxes; ++axis) {
    const Index along = 1 + 2 * ceil_div(margin[axis], thinnest(axis));
    const bool wraps = live_.extent(axis) > size_[axis];
    count = std::min(count * std::min({along, wraps ? along : split_[axis], kCountless}), kCountless);
  }
  return count - 1;
}

}  // namespace halocell
