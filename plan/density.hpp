// A window of one slice of the grid, scaled down: the count of live cells in each square.
#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "base/box.hpp"

namespace halocell {

/// What a live cell counts as, for each number that its planes can hold. Without any, each counts as 1.
using StateWeights = std::vector<std::uint32_t>;

struct DensityMap {
  /// The least whole scale at which neither side is over `longest_side` pixels.
  DensityMap(const Box& cells, Index longest_side, StateWeights state_weights = {})
      : window(cells),
        scale(scale_for(cells, longest_side)),
        width(ceil_div(cells.extent(kX), scale)),
        height(ceil_div(cells.extent(kY), scale)),
        counts(width * height),
        weights(std::move(state_weights)) {}

  static Index scale_for(const Box& cells, Index longest_side) {
    return ceil_div(std::max(cells.extent(kX), cells.extent(kY)), longest_side);
  }

  static Index pixels(const Box& cells, Index longest_side) {
    const Index scale = scale_for(cells, longest_side);
    return ceil_div(cells.extent(kX), scale) * ceil_div(cells.extent(kY), scale);
  }

  /// The pixels that `cells`, a part of the window, fall in.
  Box pixels_of(const Box& cells) const {
    const Box box = cells.shifted(Point{} - window.low);
    return {{box.low[kX] / scale, box.low[kY] / scale, 0},
            {ceil_div(box.high[kX], scale), ceil_div(box.high[kY], scale), 1}};
  }

  /// Pixels at the right and bottom edges may have fewer.
  Index cells_in(Index x, Index y) const {
    return Box::rectangle(x * scale, y * scale, scale, scale).shifted(window.low).intersection(window).cells();
  }

  /// The share of a pixel's cells that are alive.
  double density(Index x, Index y) const {
    return static_cast<double>(counts[y * width + x]) / static_cast<double>(cells_in(x, y));
  }

  Box window;
  Index scale;
  Index width;
  Index height;
  std::vector<std::uint64_t> counts;
  StateWeights weights;
};

/// The same for a rule of fields: the mean of a quantity in each square, row by row. It is NaN where any is not finite.
struct ValueMap {
  Index width = 0;
  Index height = 0;
  std::vector<double> values;
};

}  // namespace halocell
