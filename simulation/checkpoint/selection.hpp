// The cells of a checkpoint that are wanted: every combination of some places along each axis.
#pragma once

#include <halocell/checkpoint.hpp>

#include "io/checkpoint/checkpoint_parts.hpp"
#include "plan/tile.hpp"

namespace halocell::simulation {

class Selection {
 public:
  /// Throws InputError unless they rise, and lie within a grid of this size. They must outlive it.
  Selection(const std::array<api::Places, kAxes>& places, const Point& size);

  Index cells() const { return all_.cells(); }
  /// The fewest boxes of whole parts that hold the cells, and no part that has none of them.
  std::vector<Box> boxes_of(const io::CheckpointParts& parts) const;
  /// Copies a field's values at those that the tile holds to their places among all `values`.
  void gather(const Tile& tile, const Fields& fields, std::size_t field, std::span<std::byte> values) const;

 private:
  /// How many of the places along the axis lie before this one.
  Index count_before(int axis, Index place) const;

  const std::array<api::Places, kAxes>& places_;
  /// Of the places' numbers.
  Box all_;
};

}  // namespace halocell::simulation
