// How a checkpoint's cells are cut up for their checksums.
#pragma once

#include <functional>

#include "io/checkpoint/run_identity.hpp"

namespace halocell::io {

/// A grid is cut into parts of one size, each with a checksum, so that a window can be verified without the rest.
struct CheckpointParts {
  Point size{1, 1, 1};
  Box grid;

  /// Those that a new file gets.
  static CheckpointParts of(const RunIdentity& run);

  Point counts() const;
  /// Gives the place in reading order, and the cells, of each part that meets `box`.
  void for_each(const Box& box, const std::function<void(Index part, const Box& cells)>& visit) const;
};

}  // namespace halocell::io
