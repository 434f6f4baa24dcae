// The edges of a tube or a strip: a plane that is endless along only one of its two axes.
#pragma once

#include "plan/boundary.hpp"

namespace halocell {

inline constexpr std::string_view kUnbounded = "unbounded";

struct Rim {
  /// The axis that ends, with its cells, and a torus or dead edges.
  int axis = kY;
  Index size = 1;
  Boundary boundary = Boundary::kTorus;

  /// The place on the plane of its first cell, as Golly counts.
  Index first() const { return -(size / 2); }
  friend bool operator==(const Rim&, const Rim&) = default;
};

/// Whether a boundary's name has an endless axis.
bool is_unbounded(std::string_view boundary);
/// "unbounded" for no rim, or else as "unbounded,torus:20" and "dead:30,unbounded", and back.
std::string format_rim(const std::optional<Rim>& rim);
std::optional<Rim> parse_rim(std::string_view boundary, int dimensions);

}  // namespace halocell
