#include "plan/box_tree.hpp"

#include <algorithm>

namespace halocell {

BoxTree::BoxTree(std::vector<Box> boxes, std::array<bool, kAxes> whole, bool slices_first, double least_cost,
                 const Cost& cost)
    : whole_(whole), slices_first_(slices_first), least_cost_(least_cost) {
  add(boxes, cost);
}

void BoxTree::add(std::span<Box> boxes, const Cost& cost) {
  constexpr double kFull = 0.9;
  Box hull = boxes.front();
  // Of twice the boxes' centres.
  Box centres{hull.low + hull.high, hull.low + hull.high};
  double cells = 0;
  for (const Box& box : boxes) {
    for (int axis = 0; axis < kAxes; ++axis) {
      hull.low[axis] = std::min(hull.low[axis], box.low[axis]);
      hull.high[axis] = std::max(hull.high[axis], box.high[axis]);
      centres.low[axis] = std::min(centres.low[axis], box.low[axis] + box.high[axis]);
      centres.high[axis] = std::max(centres.high[axis], box.low[axis] + box.high[axis]);
    }
    cells += real(box.cells());
  }
  const std::size_t index = nodes_.size();
  nodes_.push_back({hull, cost(hull)});
  Point spans = centres.size();
  for (int axis = 0; axis < kAxes; ++axis) spans[axis] = whole_[axis] ? 0 : spans[axis];
  const int axis =
      slices_first_ && spans[kZ] > 0 ? kZ : static_cast<int>(std::ranges::max_element(spans) - spans.begin());
  if (spans[axis] == 0 || cells >= kFull * real(hull.cells()) || nodes_[index].cost <= least_cost_) return;
  const Index middle = centres.low[axis] + spans[axis] / 2;
  const auto second =
      std::ranges::partition(boxes, [&](const Box& box) { return box.low[axis] + box.high[axis] <= middle; });
  add(boxes.first(boxes.size() - second.size()), cost);
  nodes_[index].second = nodes_.size();
  add(second, cost);
}

double BoxTree::cover_node(std::size_t index, double penalty, std::vector<Box>& boxes) const {
  const Node& node = nodes_[index];
  const std::size_t before = boxes.size();
  if (node.second != 0 && node.cost > penalty) {
    double apart = cover_node(index + 1, penalty, boxes);
    apart += cover_node(node.second, penalty, boxes);
    if (apart < node.cost + penalty) return apart;
  }
  boxes.resize(before);
  boxes.push_back(node.hull);
  return node.cost + penalty;
}

BoxTree::Cover BoxTree::cover(double penalty) const {
  Cover cover;
  cover.cost = cover_node(0, penalty, cover.boxes);
  cover.cost -= penalty * real(std::ssize(cover.boxes));
  return cover;
}

}  // namespace halocell
