// How a block keeps a rule's layers: once, for all its replicas and both of its cell buffers.
#pragma once

#include "plan/problem.hpp"

namespace halocell {

/// Each layer is a plain array of its type over the box, in reading order, and the layers follow each other.
struct LayerStore {
  LayerStore() = default;
  /// For a block whose passes step the cells within `margin` of `owned`.
  LayerStore(const Problem& problem, const Box& owned, const Point& margin);

  /// Those cells, but no more than once round a torus, and all that they read. It counts z within a replica.
  Box box;
  /// The box's cells, and enough to align the next layer.
  Index layer_cells = 0;
  Index bytes = 0;
};

}  // namespace halocell
