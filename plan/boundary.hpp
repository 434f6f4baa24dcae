// What lies beyond a grid's faces.
#pragma once

#include <optional>
#include <string>

#include "base/box.hpp"

namespace halocell {

struct Boundary {
  enum Kind { kTorus, kDead, kReflect, kFixed };

  // NOLINTNEXTLINE(google-explicit-constructor): most boundaries are their kind and no more.
  constexpr Boundary(Kind of = kTorus, double fixed = 0) : kind(of), value(fixed) {}

  Kind kind;
  /// Beyond a fixed edge: the state, or the first field.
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
  /// A wall's ghost cells mirror the grid's own, or else hold its value.
  bool mirrors = false;
  /// In the suffix of Golly's rules, as in :T64,64. 0 if Golly has no such grid.
  char golly_letter = 0;
};

/// In the order of the enum.
inline constexpr std::array kBoundaryKinds{
    BoundaryKind{.name = "torus", .wraps = true, .golly_letter = 'T'},
    BoundaryKind{.name = "dead", .golly_letter = 'P'},
    BoundaryKind{.name = "reflect", .is_wall = true, .mirrors = true},
    BoundaryKind{.name = "fixed", .is_wall = true},
};

constexpr const BoundaryKind& kind_of(Boundary boundary) { return kBoundaryKinds[boundary.kind]; }

/// "torus, dead, reflect, fixed:V".
std::string boundary_names();

/// The cell of the grid whose value a cell at this place along an axis has, unless that is a constant.
std::optional<Index> source_of(Index place, Index size, Boundary boundary);

/// "torus", or "torus,dead" where the axes differ, and back.
std::string format_boundaries(const Boundaries& boundaries, int dimensions);
Boundaries parse_boundaries(std::string_view text, int dimensions);

}  // namespace halocell
