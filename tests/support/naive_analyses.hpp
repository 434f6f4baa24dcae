// Clusters and correlations by their definitions, with no help from the code under test.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "base/box.hpp"

namespace halocell::test {

/// One replica's values, in reading order.
struct NaiveValues {
  Point size;
  std::array<bool, kAxes> wraps;
  std::vector<double> values;

  struct Pairs {
    Index count = 0;
    Index equal = 0;
    /// Of their distances from the mean that was given.
    double products = 0;
  };

  /// Nothing beyond an edge that does not wrap.
  std::optional<Index> place_of(Point cell) const {
    for (int axis = 0; axis < kAxes; ++axis) {
      if (wraps[axis]) cell[axis] = (cell[axis] + size[axis]) % size[axis];
      if (cell[axis] < 0 || cell[axis] >= size[axis]) return std::nullopt;
    }
    return Box::of_size(size).index_of(cell);
  }

  /// By flood fill: for each size, the clusters that have it are added.
  void add_clusters(bool diagonals, bool zeros, std::map<Index, Index>& sizes) const {
    std::vector<Point> steps;
    for_each_point(Box{{-1, -1, -1}, {2, 2, 2}}, [&](const Point& step) {
      const bool leaves_grid = (size[kY] == 1 && step[kY] != 0) || (size[kZ] == 1 && step[kZ] != 0);
      if (!leaves_grid && (diagonals || std::ranges::count(step, 0) == 2)) steps.push_back(step);
    });
    std::vector<char> seen(values.size());
    for_each_point(Box::of_size(size), [&](const Point& start) {
      const Index first = Box::of_size(size).index_of(start);
      if (seen[first] != 0 || (values[first] == 0 && !zeros)) return;
      seen[first] = 1;
      std::vector<Point> found{start};
      for (std::size_t i = 0; i < found.size(); ++i) {
        for (const Point& step : steps) {
          const std::optional<Index> next = place_of(found[i] + step);
          if (!next || seen[*next] != 0 || values[*next] != values[first]) continue;
          seen[*next] = 1;
          found.push_back({*next % size[kX], *next / size[kX] % size[kY], *next / size[kX] / size[kY]});
        }
      }
      ++sizes[std::ssize(found)];
    });
  }

  void add_pairs(int axis, Index distance, double mean, Pairs& pairs) const {
    for_each_point(Box::of_size(size), [&](Point cell) {
      const double first = values[Box::of_size(size).index_of(cell)];
      cell[axis] += distance;
      if (const std::optional<Index> second = place_of(cell)) {
        ++pairs.count;
        pairs.equal += first == values[*second] ? 1 : 0;
        pairs.products += (first - mean) * (values[*second] - mean);
      }
    });
  }
};

}  // namespace halocell::test
