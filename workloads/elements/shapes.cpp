#include "workloads/elements/shapes.hpp"

#include <cmath>

namespace halocell::workloads::fem {
namespace {

/// Of the barycentric coordinate of a simplex's corner.
double simplex_slope(int corner, int axis) { return corner == 0 ? -1 : corner == axis + 1 ? 1 : 0; }

scheme::Quadrature tetrahedron_rule() {
  const double low = (5 - std::sqrt(5.0)) / 20;
  scheme::Quadrature rule{.weight = 1.0 / 24};
  for (int q = 0; q < 4; ++q) {
    for (int i = 0; i < 4; ++i) {
      for (int axis = 0; axis < 3; ++axis) rule.basis[q][i][axis] = simplex_slope(i, axis);
      rule.basis[q][i][scheme::Quadrature::kValue] = i == q ? 1 - 3 * low : low;
    }
  }
  return rule;
}

scheme::Quadrature prism_rule() {
  scheme::Quadrature rule{.weight = 1.0 / 6};
  for (int q = 0; q < 6; ++q) {
    const double zeta = (q < 3 ? -1 : 1) / std::sqrt(3.0);
    for (int i = 0; i < 6; ++i) {
      const double side = i < 3 ? -1 : 1;
      const double along = (1 + side * zeta) / 2;
      const double across = i % 3 == q % 3 ? 2.0 / 3 : 1.0 / 6;
      for (int axis = 0; axis < 2; ++axis) rule.basis[q][i][axis] = along * simplex_slope(i % 3, axis);
      rule.basis[q][i][2] = across * side / 2;
      rule.basis[q][i][scheme::Quadrature::kValue] = across * along;
    }
  }
  return rule;
}

}  // namespace

scheme::Quadrature quadrature_of(Shape shape) { return shape == scheme::kPrism ? prism_rule() : tetrahedron_rule(); }

}  // namespace halocell::workloads::fem
