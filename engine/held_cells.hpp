// A copy of some of a block's cells, which stays as it is while the block is stepped on.
#pragma once

#include "engine/block.hpp"

namespace halocell::engine {

class HeldCells {
 public:
  /// The box is a part of the block, which must outlive this.
  HeldCells(Block& block, const Box& box);

  void put_back() const;

 private:
  Block* block_;
  Box box_;
  Patch patch_;
  /// If the device has no room for it, the host has tiles instead.
  Buffer buffer_;
  std::vector<Tile> tiles_;
};

}  // namespace halocell::engine
