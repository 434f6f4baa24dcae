#include "workloads/elements/mesh.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "base/error.hpp"
#include "workloads/elements/soundness.hpp"

namespace halocell::workloads::fem {
namespace {

using Node = TaggedMesh::Node;

void check_element_count(Index count) {
  if (count > kMaxElements) throw InputError("the mesh is past the limit of {} elements", kMaxElements);
}

/// Some writers give a node again in each part that has it.
void sort_by_tag(std::vector<Node>& nodes) {
  if (!std::ranges::is_sorted(nodes, {}, &Node::tag)) std::ranges::sort(nodes, {}, &Node::tag);
  const auto repeats = std::ranges::unique(nodes, [](const Node& a, const Node& b) {
    if (a.tag == b.tag && a.position != b.position) throw InputError("node {} is given twice, at two places", a.tag);
    return a.tag == b.tag;
  });
  nodes.erase(repeats.begin(), repeats.end());
}

/// Among nodes in order of their tags, or -1. Most files have no gap in those.
Index place_of_tag(const std::vector<Node>& nodes, std::int64_t tag) {
  if (nodes.empty() || tag < nodes.front().tag) return -1;
  if (const Index guess = tag - nodes.front().tag; guess < std::ssize(nodes) && nodes[guess].tag == tag) return guess;
  const auto found = std::ranges::lower_bound(nodes, tag, {}, &Node::tag);
  return found != nodes.end() && found->tag == tag ? found - nodes.begin() : -1;
}

/// `name_of` words an element for a message.
void check_elements(const Mesh& mesh, const std::function<std::string(Index)>& name_of) {
  std::array<Position, scheme::kMaxCorners> corners{};
  for (Index element = 0; element < mesh.elements(); ++element) {
    const std::span<const std::uint32_t> rows = mesh.corners_of(element);
    std::ranges::transform(rows, corners.begin(), [&](std::uint32_t row) { return mesh.positions[row]; });
    if (const char* fault = fault_of(std::span(corners).first(rows.size())))
      throw InputError("{} {}", name_of(element), fault);
  }
}

/// Calls `take` with each element that has the corners of an earlier one, in any order, and with that earlier one.
void find_repeats(const Mesh& mesh, const std::function<void(Index repeat, Index first)>& take) {
  constexpr std::uint32_t kVacant = UINT32_MAX;
  std::vector<std::uint32_t> table(std::bit_ceil<std::size_t>(2 * mesh.elements()), kVacant);
  for (Index element = 0; element < mesh.elements(); ++element) {
    const std::span<const std::uint32_t> rows = mesh.corners_of(element);
    std::uint64_t hash = 0;
    for (const std::uint64_t row : rows) {
      const std::uint64_t scattered = row * 0x9e3779b97f4a7c15;
      hash += (scattered ^ scattered >> 29) * 0xbf58476d1ce4e5b9;
    }
    std::size_t slot = (hash >> 32) & (table.size() - 1);
    while (table[slot] != kVacant && !std::ranges::is_permutation(rows, mesh.corners_of(table[slot])))
      slot = (slot + 1) & (table.size() - 1);
    if (table[slot] == kVacant) {
      table[slot] = static_cast<std::uint32_t>(element);
    } else {
      take(element, table[slot]);
    }
  }
}

void drop_elements(const std::vector<bool>& is_dropped, Mesh& mesh) {
  std::vector<std::uint32_t> corners;
  std::vector<std::uint32_t> starts{0};
  for (Index element = 0; element < mesh.elements(); ++element) {
    if (is_dropped[element]) continue;
    std::ranges::copy(mesh.corners_of(element), std::back_inserter(corners));
    starts.push_back(static_cast<std::uint32_t>(corners.size()));
  }
  mesh.corners = std::move(corners);
  mesh.starts = std::move(starts);
}

Mesh numbered(TaggedMesh& tagged, const std::function<std::string(Index)>& name_of) {
  sort_by_tag(tagged.nodes);
  Mesh mesh{.starts = std::move(tagged.starts)};
  std::vector<std::uint32_t> rows(tagged.nodes.size());
  for (Index element = 0; element < mesh.elements(); ++element) {
    for (Index k = mesh.starts[element]; k < mesh.starts[element + 1]; ++k) {
      const Index place = place_of_tag(tagged.nodes, tagged.corners[k]);
      if (place < 0) throw InputError("{} has node {}, which is missing", name_of(element), tagged.corners[k]);
      tagged.corners[k] = place;
      rows[place] = 1;
    }
  }
  for (std::size_t place = 0; place < rows.size(); ++place) {
    if (rows[place] == 0) continue;
    const auto& [tag, position] = tagged.nodes[place];
    if (!std::ranges::all_of(position, [](double x) { return std::isfinite(x); }))
      throw InputError("node {} has a coordinate that is not a finite number", tag);
    rows[place] = static_cast<std::uint32_t>(mesh.tags.size());
    mesh.tags.push_back(tag);
    mesh.positions.push_back(position);
  }
  mesh.corners.reserve(tagged.corners.size());
  for (const Index place : tagged.corners) mesh.corners.push_back(rows[place]);
  check_elements(mesh, name_of);
  return mesh;
}

/// Each element's corners within a cell, as steps from its first node.
std::vector<std::vector<Index>> cell_elements(Shape shape, Index side) {
  std::array<Index, 3> steps{1, side, side * side};
  const auto [x, y, z] = steps;
  if (shape == scheme::kPrism) return {{0, x, x + y, z, x + z, x + y + z}, {0, y, x + y, z, y + z, x + y + z}};
  std::vector<std::vector<Index>> tetrahedra;
  do {
    tetrahedra.push_back({0, steps[0], steps[0] + steps[1], x + y + z});
  } while (std::ranges::next_permutation(steps).found);
  return tetrahedra;
}

}  // namespace

MeshSize Mesh::size() const {
  const Index prisms = (std::ssize(corners) - 4 * elements()) / 2;
  return {std::ssize(positions), {elements() - prisms, prisms}};
}

void TaggedMesh::add_element(std::int64_t tag, std::span<const std::int64_t> node_tags) {
  element_tags.push_back(tag);
  check_element_count(std::ssize(element_tags));
  corners.insert(corners.end(), node_tags.begin(), node_tags.end());
  starts.push_back(static_cast<std::uint32_t>(corners.size()));
}

Mesh mesh_of(TaggedMesh tagged) {
  Mesh mesh = numbered(tagged, [&](Index element) { return fmt::format("element {}", tagged.element_tags[element]); });
  std::vector<bool> is_repeat;
  find_repeats(mesh, [&](Index repeat, Index /*first*/) {
    is_repeat.resize(mesh.elements());
    is_repeat[repeat] = true;
  });
  if (!is_repeat.empty()) drop_elements(is_repeat, mesh);
  return mesh;
}

Mesh mesh_of(const api::MeshArrays& arrays) {
  if (arrays.points.size() % 3 != 0 || arrays.tetrahedra.size() % 4 != 0 || arrays.prisms.size() % 6 != 0)
    throw InputError("a mesh's arrays must have 3 numbers for each point, 4 for each tetrahedron and 6 for each prism");
  const Index tetrahedra = std::ssize(arrays.tetrahedra) / 4;
  const Index prisms = std::ssize(arrays.prisms) / 6;
  if (tetrahedra + prisms == 0) throw InputError("the mesh has no tetrahedra and no prisms");
  check_element_count(tetrahedra + prisms);
  TaggedMesh tagged;
  for (Index i = 0; i < std::ssize(arrays.points) / 3; ++i)
    tagged.nodes.push_back({i, {arrays.points[3 * i], arrays.points[3 * i + 1], arrays.points[3 * i + 2]}});
  for (Index i = 0; i < tetrahedra; ++i) tagged.add_element(i, arrays.tetrahedra.subspan(4 * i, 4));
  for (Index i = 0; i < prisms; ++i) tagged.add_element(i, arrays.prisms.subspan(6 * i, 6));
  const auto name_of = [&](Index element) {
    return fmt::format("{} {}", element < tetrahedra ? "tetrahedron" : "prism", tagged.element_tags[element]);
  };
  Mesh mesh = numbered(tagged, name_of);
  find_repeats(mesh, [&](Index repeat, Index first) {
    throw InputError("{} has the corners of {}, and would count twice: leave one out", name_of(repeat), name_of(first));
  });
  return mesh;
}

MeshSize CubeMesh::size() const {
  MeshSize size{.rows = (cells + 1) * (cells + 1) * (cells + 1)};
  size.elements[shape] = (shape == scheme::kPrism ? 2 : 6) * cells * cells * cells;
  check_element_count(size.all_elements());
  return size;
}

Mesh CubeMesh::make() const {
  const MeshSize counts = size();
  const Index side = cells + 1;
  const std::vector<std::vector<Index>> pieces = cell_elements(shape, side);
  Mesh mesh{.tags = std::vector<std::int64_t>(counts.rows)};
  std::iota(mesh.tags.begin(), mesh.tags.end(), 1);
  mesh.positions.reserve(counts.rows);
  mesh.corners.reserve(counts.all_elements() * fem::corners_of(shape));
  mesh.starts.reserve(counts.all_elements() + 1);
  for_each_point(Box::of_size({side, side, side}), [&](const Point& node) {
    const double x = real(node[kX]) / real(cells);
    const double y = real(node[kY]) / real(cells);
    const double z = real(node[kZ]) / real(cells);
    const Index row = std::ssize(mesh.positions);
    mesh.positions.push_back({std::fma(warp * y, z, x), std::fma(warp * z, x, y), std::fma(warp * x, y, z)});
    if (std::ranges::max(node) == cells) return;
    for (const std::vector<Index>& piece : pieces) {
      for (const Index step : piece) mesh.corners.push_back(static_cast<std::uint32_t>(row + step));
      mesh.starts.push_back(static_cast<std::uint32_t>(mesh.corners.size()));
    }
  });
  if (warp == 0) return mesh;
  const auto name_of = [&](Index element) { return fmt::format("with --warp {}, element {}", warp, element + 1); };
  check_elements(mesh, name_of);
  const Mesh cell = CubeMesh{1, shape}.make();
  for (Index element = 0; element < mesh.elements(); ++element) {
    if (is_right_handed(mesh, element) != is_right_handed(cell, element % std::ssize(pieces)))
      throw InputError("{} is turned inside out: the box folds over itself", name_of(element));
  }
  return mesh;
}

}  // namespace halocell::workloads::fem
