// A mesh of tetrahedra and prisms: from tagged nodes, from arrays, or as a box.
#pragma once

#include <halocell/elements.hpp>

#include "workloads/elements/shapes.hpp"

namespace halocell::workloads::fem {

/// So that 32 bits can name any value of any element's matrix.
inline constexpr Index kMaxElements = 100'000'000;

using Position = std::array<double, 3>;

struct MeshSize {
  Index rows = 0;
  ByShape<Index> elements{};

  Index all_elements() const { return elements[0] + elements[1]; }
  /// By Euler's formula, but for the mesh's surface.
  Index likely_entries() const { return 3 * rows + 2 * elements[scheme::kTetrahedron] + 9 * elements[scheme::kPrism]; }
};

/// Its nodes are the matrix's rows: each is in some element, and their tags rise. No element is flat or tangled.
struct Mesh {
  std::vector<Position> positions;
  std::vector<std::int64_t> tags;
  /// The rows of each element's corners, one element after another, and where each begins.
  std::vector<std::uint32_t> corners;
  std::vector<std::uint32_t> starts{0};

  Index elements() const { return std::ssize(starts) - 1; }
  std::span<const std::uint32_t> corners_of(Index element) const {
    return {&corners[starts[element]], starts[element + 1] - starts[element]};
  }
  Shape shape_of(Index element) const {
    return corners_of(element).size() == 4 ? scheme::kTetrahedron : scheme::kPrism;
  }
  MeshSize size() const;
};

/// A mesh as a file has it. Nodes are in any order, and need not be used.
struct TaggedMesh {
  struct Node {
    std::int64_t tag = 0;
    Position position{};
  };

  /// Throws InputError past the limit.
  void add_element(std::int64_t tag, std::span<const std::int64_t> node_tags);

  std::vector<Node> nodes;
  std::vector<std::int64_t> element_tags;
  std::vector<std::int64_t> corners;
  std::vector<std::uint32_t> starts{0};
};

/// These throw InputError. Gmsh writes an element again for each further physical group that it is in, and keeps such
/// repeats when it converts a file. So a file's count once, and those in arrays are refused.
Mesh mesh_of(TaggedMesh tagged);
Mesh mesh_of(const api::MeshArrays& arrays);

/// The unit cube in cells³ cells, with (x, y, z) moved to (x + warp yz, y + warp zx, z + warp xy).
struct CubeMesh {
  Index cells = 1;
  Shape shape = scheme::kTetrahedron;
  double warp = 0;

  MeshSize size() const;
  Mesh make() const;
};

}  // namespace halocell::workloads::fem
