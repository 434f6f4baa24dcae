// What lies beyond a grid's faces.
#pragma once

#include <string>

#include "base/box.hpp"

namespace halocell {

enum class Boundary { kTorus, kDead };
using Boundaries = std::array<Boundary, kAxes>;

constexpr Boundaries all_axes(Boundary boundary) { return {boundary, boundary, boundary}; }

/// All that the rest of the source may ask of a boundary. It never compares one with a value of the enum.
struct BoundaryKind {
  std::string_view name;
  /// The ghost cells are copies of the grid's own, which the halo builder, Partition::halo(), finds. If not, they are 0
  /// for ever, and kernels mask them.
  bool has_ghosts = false;
  /// They are those of the far side, so that a kernel may join the two itself.
  bool wraps = false;
  /// In the suffix of Golly's rules, as in :T64,64. 0 if Golly has no such grid.
  char golly_letter = 0;
};

/// In the order of the enum.
inline constexpr std::array kBoundaryKinds{
    BoundaryKind{.name = "torus", .has_ghosts = true, .wraps = true, .golly_letter = 'T'},
    BoundaryKind{.name = "dead", .golly_letter = 'P'},
};

constexpr const BoundaryKind& kind_of(Boundary boundary) { return kBoundaryKinds[static_cast<std::size_t>(boundary)]; }

/// "torus, dead".
std::string boundary_names();

/// "torus", or "torus,dead" where the axes differ, and back.
std::string format_boundaries(const Boundaries& boundaries, int dimensions);
Boundaries parse_boundaries(std::string_view text, int dimensions);

}  // namespace halocell
