// Covers many small boxes with a few larger ones, at the least cost that halving them again and again can find.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "base/box.hpp"

namespace halocell {

class BoxTree {
 public:
  using Cost = std::function<double(const Box&)>;

  struct Cover {
    std::vector<Box> boxes;
    double cost = 0;
  };

  /// There must be a box. Nothing is halved along a `whole` axis, or if it costs no more than `least_cost`. With
  /// `slices_first`, boxes in different slices part before any others do.
  BoxTree(std::vector<Box> boxes, std::array<bool, kAxes> whole, bool slices_first, double least_cost,
          const Cost& cost);

  /// The cheapest, if each of its boxes cost `penalty` more. Its own cost is without that.
  Cover cover(double penalty) const;

 private:
  /// Its first half follows it. `second` is 0 if it has no halves.
  struct Node {
    Box hull;
    double cost = 0;
    std::size_t second = 0;
  };

  void add(std::span<Box> boxes, const Cost& cost);
  /// Appends its boxes, and gives their cost.
  double cover_node(std::size_t index, double penalty, std::vector<Box>& boxes) const;

  std::array<bool, kAxes> whole_;
  bool slices_first_;
  double least_cost_;
  std::vector<Node> nodes_;
};

}  // namespace halocell
