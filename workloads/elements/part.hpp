// Which rows a device assembles, and which elements it integrates for them.
#pragma once

#include "workloads/elements/mesh.hpp"

namespace halocell::workloads::fem {

/// The rows along Morton's curve. Work goes in this order, so that its speed does not depend on a mesh's numbering.
struct SpatialOrder {
  SpatialOrder() = default;
  explicit SpatialOrder(const Mesh& mesh);

  /// By place on the curve, and the reverse.
  std::vector<std::uint32_t> rows;
  std::vector<std::uint32_t> places;
};

/// A stretch of the curve, with every element that touches it. Devices integrate the elements on their borders twice,
/// and so exchange nothing.
struct Part {
  Part(const Mesh& mesh, const SpatialOrder& order, Index device, Index devices);

  bool has(Index place) const { return place >= first_place && place < end_place; }
  /// With the copies that fill up the last batch.
  Index padded(Shape shape) const { return round_up(std::ssize(elements[shape]), scheme::kElementBatch); }

  Index first_place;
  Index end_place;
  /// The mesh's numbers of the elements, in the order of their corners' lowest places. And their corners' places.
  ByShape<std::vector<std::uint32_t>> elements;
  ByShape<std::vector<std::uint32_t>> corners;
};

/// An estimate of the largest part of so many.
MeshSize largest_part(const MeshSize& size, Index devices);

}  // namespace halocell::workloads::fem
