#include "workloads/elements/soundness.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace halocell::workloads::fem {
namespace {

Position between(const Position& from, const Position& to) {
  return {to[0] - from[0], to[1] - from[1], to[2] - from[2]};
}

double volume_of(const Position& a, const Position& b, const Position& c) {
  return a[0] * (b[1] * c[2] - b[2] * c[1]) + a[1] * (b[2] * c[0] - b[0] * c[2]) + a[2] * (b[0] * c[1] - b[1] * c[0]);
}

/// The coordinates' rounding along each axis, times the element's extent along the other two.
double rounding_of_volume(std::span<const Position> corners) {
  Position reach{};
  Position extent{};
  for (const Position& corner : corners) {
    for (std::size_t axis = 0; axis < 3; ++axis) {
      reach[axis] = std::max(reach[axis], std::abs(corner[axis]));
      extent[axis] = std::max(extent[axis], std::abs(corner[axis] - corners[0][axis]));
    }
  }
  return 8 * std::numeric_limits<double>::epsilon() *
         (reach[0] * extent[1] * extent[2] + extent[0] * reach[1] * extent[2] + extent[0] * extent[1] * reach[2]);
}

/// Up to a positive factor, the determinant is linear across a prism, and quadratic along it. So its least and greatest
/// values are on the three edges that join the triangles.
std::pair<double, double> determinant_range(std::span<const Position> x) {
  const Position u = between(x[0], x[1]);
  const Position v = between(x[0], x[2]);
  double least = volume_of(u, v, between(x[0], x[3]));
  double most = least;
  if (x.size() == 4) return {least, most};
  const Position top_u = between(x[3], x[4]);
  const Position top_v = between(x[3], x[5]);
  for (std::size_t k = 0; k < 3; ++k) {
    const Position edge = between(x[k], x[k + 3]);
    // Its coefficients in Bernstein's form.
    const double bottom = volume_of(u, v, edge);
    const double middle = (volume_of(u, top_v, edge) + volume_of(top_u, v, edge)) / 2;
    const double top = volume_of(top_u, top_v, edge);
    const bool turns = (middle < bottom) == (middle < top) && middle != bottom;
    const double turn = turns ? bottom - (bottom - middle) * ((bottom - middle) / (bottom - 2 * middle + top)) : bottom;
    least = std::min({least, bottom, top, turn});
    most = std::max({most, bottom, top, turn});
  }
  return {least, most};
}

}  // namespace

const char* fault_of(std::span<const Position> corners) {
  const auto [least, most] = determinant_range(corners);
  const double rounding = rounding_of_volume(corners);
  if (!std::isfinite(rounding) || !std::isfinite(least) || !std::isfinite(most))
    return "is too large for its volume to be a 64-bit number";
  const double doubt = std::max(rounding, 1e-300);
  if (least > doubt || most < -doubt) return nullptr;
  if (least < -doubt && most > doubt) return "is tangled: the determinant of its Jacobian has both signs";
  return "is flat, collapsed or too small: the determinant of its Jacobian is zero in it, to within rounding";
}

bool is_right_handed(const Mesh& mesh, Index element) {
  const std::span<const std::uint32_t> rows = mesh.corners_of(element);
  const auto edge = [&](std::size_t corner) { return between(mesh.positions[rows[0]], mesh.positions[rows[corner]]); };
  return volume_of(edge(1), edge(2), edge(3)) > 0;
}

}  // namespace halocell::workloads::fem
