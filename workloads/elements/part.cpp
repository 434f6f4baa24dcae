#include "workloads/elements/part.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace halocell::workloads::fem {
namespace {

constexpr int kMortonBits = 21;

/// Moves bit k to bit 3k.
std::uint64_t spread_by_three(std::uint64_t bits) {
  bits = (bits | bits << 32) & 0x001f00000000ffff;
  bits = (bits | bits << 16) & 0x001f0000ff0000ff;
  bits = (bits | bits << 8) & 0x100f00f00f00f00f;
  bits = (bits | bits << 4) & 0x10c30c30c30c30c3;
  return (bits | bits << 2) & 0x1249249249249249;
}

}  // namespace

SpatialOrder::SpatialOrder(const Mesh& mesh) : places(mesh.positions.size()) {
  Position low = mesh.positions.front();
  double side = 0;
  for (std::size_t axis = 0; axis < low.size(); ++axis) {
    const auto [least, most] = std::ranges::minmax(mesh.positions, {}, [&](const Position& at) { return at[axis]; });
    low[axis] = least[axis] / 2;  // Halves, whose differences cannot overflow.
    side = std::max(side, most[axis] / 2 - low[axis]);
  }
  std::vector<std::pair<std::uint64_t, std::uint32_t>> keys;
  keys.reserve(places.size());
  for (const Position& at : mesh.positions) {
    std::uint64_t key = 0;
    for (std::size_t axis = 0; axis < low.size(); ++axis) {
      const double share = (at[axis] / 2 - low[axis]) / side;
      key |= spread_by_three(static_cast<std::uint64_t>(share * ((1 << kMortonBits) - 1))) << axis;
    }
    keys.emplace_back(key, keys.size());
  }
  std::ranges::sort(keys);
  rows.reserve(keys.size());
  for (const auto& [key, row] : keys) {
    places[row] = static_cast<std::uint32_t>(rows.size());
    rows.push_back(row);
  }
}

Part::Part(const Mesh& mesh, const SpatialOrder& order, Index device, Index devices)
    : first_place(std::ssize(order.rows) * device / devices),
      end_place(std::ssize(order.rows) * (device + 1) / devices) {
  const auto place_of = [&](std::uint32_t row) { return order.places[row]; };
  // A counting sort, by the lowest place that is this part's.
  const Index span = end_place - first_place;
  std::vector<std::uint32_t> keys(mesh.elements());
  ByShape<std::vector<std::uint32_t>> next;
  next.fill(std::vector<std::uint32_t>(span + 2));
  for (Index element = 0; element < mesh.elements(); ++element) {
    Index key = span;
    for (const std::uint32_t row : mesh.corners_of(element))
      key = std::min(key, has(place_of(row)) ? place_of(row) - first_place : span);
    keys[element] = static_cast<std::uint32_t>(key);
    ++next[mesh.shape_of(element)][key + 1];
  }
  for (const Shape shape : kElementShapes) {
    std::partial_sum(next[shape].begin(), next[shape].end(), next[shape].begin());
    elements[shape].resize(next[shape][span]);
    corners[shape].resize(next[shape][span] * corners_of(shape));
  }
  for (Index element = 0; element < mesh.elements(); ++element) {
    if (keys[element] == span) continue;
    const Shape shape = mesh.shape_of(element);
    const Index index = next[shape][keys[element]]++;
    elements[shape][index] = static_cast<std::uint32_t>(element);
    std::ranges::transform(mesh.corners_of(element), &corners[shape][index * corners_of(shape)], place_of);
  }
}

// A stretch of the curve is about a cube, with a layer of elements on those of its faces that are not the mesh's own.
MeshSize largest_part(const MeshSize& size, Index devices) {
  MeshSize part{.rows = ceil_div(size.rows, devices)};
  const double border = 3 * (1 - 1 / std::cbrt(real(devices))) / std::cbrt(real(part.rows));
  for (const Shape shape : kElementShapes) {
    const double elements = std::ceil(real(size.elements[shape]) / real(devices) * (1 + border));
    part.elements[shape] = std::min(size.elements[shape], static_cast<Index>(elements));
  }
  return part;
}

}  // namespace halocell::workloads::fem
