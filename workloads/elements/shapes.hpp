// The two shapes of element, and their rules of quadrature.
#pragma once

#include <array>
#include <string_view>

#include "base/box.hpp"
#include "workloads/elements/templates/tasks.hpp"

namespace halocell::workloads::fem {

namespace scheme = kernel::fem;
using scheme::Shape;

inline constexpr std::array kElementShapes{scheme::kTetrahedron, scheme::kPrism};
inline constexpr std::array<std::string_view, 2> kShapeNames{"tet", "prism"};

template <class Value>
using ByShape = std::array<Value, kElementShapes.size()>;

constexpr Index corners_of(Shape shape) {
  return shape == scheme::kPrism ? scheme::kCornersOf<scheme::kPrism> : scheme::kCornersOf<scheme::kTetrahedron>;
}
/// A matrix with its load.
constexpr Index matrix_values_of(Shape shape) { return corners_of(shape) * (corners_of(shape) + 1); }

/// In Gmsh's order of corners.
scheme::Quadrature quadrature_of(Shape shape);

}  // namespace halocell::workloads::fem
