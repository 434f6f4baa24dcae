#include "io/patterns/quadtree.hpp"

#include <bit>
#include <limits>

namespace halocell::io {
namespace {

constexpr Index kAllDead = std::numeric_limits<Index>::max() / 2;

/// The lines of a bitmap that have a live cell, as bits: its columns along x, or its rows along y.
std::uint8_t live_lines(std::uint64_t bitmap, int axis) {
  unsigned lines = 0;
  for (int y = 0; y < Quadtree::kBitmapSide; ++y, bitmap >>= Quadtree::kBitmapSide) {
    const auto row = static_cast<std::uint8_t>(bitmap);
    lines |= axis == kX ? row : (row != 0 ? 1 : 0) << y;
  }
  return static_cast<std::uint8_t>(lines);
}

}  // namespace

void Quadtree::add(int level, const Quarters& quarters) {
  Node node{quarters, static_cast<std::uint8_t>(level), false};
  // No walk then has to go down into nodes that only spell out emptiness.
  for (Number& quarter : node.quarters) {
    if (level > 1 && nodes_[quarter].empty()) quarter = 0;
  }
  nodes_.push_back(node);
}

void Quadtree::add_bitmap(std::uint64_t bits) {
  nodes_.push_back({{static_cast<Number>(bits), static_cast<Number>(bits >> 32), 0, 0}, kBitmapLevel, true});
}

Index Quadtree::margin(int axis, bool far_side) const {
  std::vector<Index> margins;
  margins.reserve(nodes_.size());
  for (const Node& node : nodes_) {
    Index least = kAllDead;
    if (node.is_bitmap && !node.empty()) {
      const std::uint8_t lines = live_lines(node.bitmap(), axis);
      least = far_side ? std::countl_zero(lines) : std::countr_zero(lines);
    }
    for (int i = 0; i < 4 && !node.is_bitmap; ++i) {
      if (node.quarters[i] == 0) continue;
      const bool at_side = ((i >> axis & 1) != 0) == far_side;
      const Index within = node.level == 1 ? 0 : margins[node.quarters[i]];
      least = std::min(least, within + (at_side ? 0 : Index{1} << (node.level - 1)));
    }
    margins.push_back(least);
  }
  return margins.back();
}

Box Quadtree::live_box() const {
  if (nodes_.back().empty()) return {};
  const Index side = Index{1} << level(root());
  return {{margin(kX, false), margin(kY, false), 0}, {side - margin(kX, true), side - margin(kY, true), 1}};
}

/// Goes down only into the nodes that meet its box.
class Quadtree::Cutter {
 public:
  Cutter(const Quadtree& tree, const Box& box, int planes) : tree_(tree), box_(box), planes_(planes) {}

  void visit(Number number, Index x, Index y) {
    const Node& node = tree_.nodes_[number];
    const Index side = Index{1} << node.level;
    if (x >= box_.high[kX] || y >= box_.high[kY] || x + side <= box_.low[kX] || y + side <= box_.low[kY]) return;
    if (node.is_bitmap) return paint_bitmap(node.bitmap(), x, y);
    for (int i = 0; i < 4; ++i) {
      const Number quarter = node.quarters[i];
      if (quarter == 0) continue;
      const Index left = x + i % 2 * (side / 2);
      const Index top = y + i / 2 * (side / 2);
      node.level == 1 ? paint(left, top, 1, static_cast<State>(quarter)) : visit(quarter, left, top);
    }
  }

  std::optional<Tile> take() { return std::move(tile_); }

 private:
  void paint_bitmap(std::uint64_t bitmap, Index x, Index y) {
    for (; bitmap != 0; bitmap >>= kBitmapSide, ++y) {
      for (unsigned row = static_cast<std::uint8_t>(bitmap); row != 0; row &= row + (row & -row)) {
        const int first = std::countr_zero(row);
        paint(x + first, y, std::countr_one(row >> first), 1);
      }
    }
  }

  void paint(Index x, Index y, Index length, State state) {
    const Index first = std::max(x, box_.low[kX]);
    const Index end = std::min(x + length, box_.high[kX]);
    if (first >= end || y < box_.low[kY] || y >= box_.high[kY]) return;
    if (!tile_) tile_.emplace(box_, planes_);
    tile_->fill(first, y, end - first, state);
  }

  const Quadtree& tree_;
  Box box_;
  int planes_;
  std::optional<Tile> tile_;
};

std::optional<Tile> Quadtree::cut(const Point& corner, const Box& box, int planes) const {
  Cutter cutter(*this, box, planes);
  cutter.visit(root(), corner[kX], corner[kY]);
  return cutter.take();
}

}  // namespace halocell::io
