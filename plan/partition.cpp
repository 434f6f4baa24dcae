#include "plan/partition.hpp"

#include <fmt/ranges.h>

#include "base/error.hpp"

namespace halocell {

Partition::Partition(const Problem& problem, const Point& split, Cuts cuts)
    : size_(problem.size),
      grain_{1, 1, problem.replicas ? problem.replica_depth() : 1},
      live_(problem.live_box()),
      split_(split),
      cuts_(std::move(cuts)) {
  for (int axis = kAxes - 1; axis >= 0; --axis) {
    thinnest_[axis] = size_[axis] / grain_[axis] / split_[axis] * grain_[axis];
    largest_ *= split_[axis];
    if (cuts_[axis].empty()) continue;
    const auto require = [&](bool holds) {
      if (holds) return;
      throw InputError("cuts at {} do not divide {} cells into {} blocks of whole cells or replicas",
                       fmt::join(cuts_[axis], ", "), size_[axis], split_[axis]);
    };
    require(std::ssize(cuts_[axis]) == split_[axis] - 1);
    const auto extent = [&](Index slot) { return start(axis, slot + 1) - start(axis, slot); };
    Index thickest = 0;
    for (Index slot = 0; slot < split_[axis]; ++slot) {
      require(extent(slot) > 0 && extent(slot) % grain_[axis] == 0);
      thinnest_[axis] = std::min(thinnest_[axis], extent(slot));
      if (extent(slot) > extent(thickest)) thickest = slot;
    }
    largest_ += thickest;
  }
}

Index Partition::start(int axis, Index slot) const {
  if (!cuts_[axis].empty()) return slot == 0 ? 0 : slot == split_[axis] ? size_[axis] : cuts_[axis][slot - 1];
  return slot * thinnest(axis) + std::min(slot, size_[axis] / grain_[axis] % split_[axis]) * grain_[axis];
}

Index Partition::slot_of(int axis, Index position) const {
  if (!cuts_[axis].empty()) return std::ranges::upper_bound(cuts_[axis], position) - cuts_[axis].begin();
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
