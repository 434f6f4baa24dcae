// What lies beyond a grid's faces.
#pragma once

#include <optional>
#include <string>

#include "base/box.hpp"

namespace halocell {

struct Boundary {
  enum Kind { kTorus, kDead, kReflect, kFixed, kTwist, kShift, kSphere };

  // NOLINTNEXTLINE(google-explicit-constructor): most boundaries are their kind and no more.
  constexpr Boundary(Kind of = kTorus, double fixed = 0) : kind(of), value(fixed) {}

  Kind kind;
  /// Beyond a fixed edge: the state, or the first field. At a seam: the cells by which the far side is moved.
  double value;

  friend constexpr bool operator==(const Boundary&, const Boundary&) = default;
};
using Boundaries = std::array<Boundary, kAxes>;

constexpr Boundaries all_axes(Boundary boundary) { return {boundary, boundary, boundary}; }

/// All that the rest of the source may ask of a boundary. It never compares one with a value of the enum.
struct BoundaryKind {
  std::string_view name;
  /// The ghost cells are those of the far side, which the halo builder finds, or a kernel that joins the two itself.
  bool wraps = false;
  /// Otherwise kernels mask them, and they are 0 for ever, unless they are a wall's and filled again after each pass.
  bool is_wall = false;
  /// A wall's ghost cells mirror the grid's own, or show those of another edge, or else hold its value.
  bool mirrors = false;
  bool is_seam = false;
  /// Beyond a seam, the other axis may run backwards, and the edge may be one of that axis's.
  bool reverses = false;
  bool swaps_axes = false;

  constexpr bool is_fixed() const { return is_wall && !mirrors && !is_seam; }
};

/// In the order of the enum.
inline constexpr std::array kBoundaryKinds{
    BoundaryKind{.name = "torus", .wraps = true},
    BoundaryKind{.name = "dead"},
    BoundaryKind{.name = "reflect", .is_wall = true, .mirrors = true},
    BoundaryKind{.name = "fixed", .is_wall = true},
    BoundaryKind{.name = "twist", .is_wall = true, .is_seam = true, .reverses = true},
    BoundaryKind{.name = "shift", .is_wall = true, .is_seam = true},
    BoundaryKind{.name = "sphere", .is_wall = true, .is_seam = true, .reverses = true, .swaps_axes = true},
};

constexpr const BoundaryKind& kind_of(Boundary boundary) { return kBoundaryKinds[boundary.kind]; }

/// "torus, dead, reflect, fixed:V" and so on.
std::string boundary_names();

/// The cell of the grid whose value a cell at this place along an axis has, unless that is a constant.
std::optional<Index> source_of(Index place, Index size, Boundary boundary);

/// "torus", or "torus,dead" where the axes differ, and back.
std::string format_boundaries(const Boundaries& boundaries, int dimensions);
Boundaries parse_boundaries(std::string_view text, int dimensions);

}  // namespace halocell
