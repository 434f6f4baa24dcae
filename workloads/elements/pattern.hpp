// A part's rows of the sparse matrix, and for each entry and load the values of elements that add up to it.
#pragma once

#include "workloads/elements/part.hpp"

namespace halocell::workloads::fem {

/// Of value k of an element, in an array that has `width` values for each. See scheme::IntegrationTask.
constexpr Index stored_at(Index element, Index k, Index width, Index interleave) {
  const Index lane = element & (interleave - 1);
  return (element - lane) * width + k * interleave + lane;
}

/// Where a device keeps the matrices of a part's elements: the prisms' after the tetrahedra's.
struct MatrixLayout {
  MatrixLayout(const Part& part, const ByShape<Index>& interleaves, scheme::Equation equation);

  /// Column n is the load. Poisson's lower triangle is taken from its upper one, which makes it symmetric to the bit.
  Index place_of(Shape shape, Index element, Index row, Index column) const {
    if (is_symmetric && column < row) std::swap(row, column);
    return first[shape] +
           stored_at(element, row * (corners_of(shape) + 1) + column, matrix_values_of(shape), interleave[shape]);
  }

  ByShape<Index> first;
  Index values;
  ByShape<Index> interleave;
  bool is_symmetric;
};

struct SparsePattern {
  /// The mesh's numbers of the part's rows, rising. The other two are as in api::SparseRows, for those rows.
  std::vector<std::uint32_t> rows;
  std::vector<std::int64_t> row_starts;
  std::vector<std::int32_t> columns;
};

/// As scheme::SumTask takes them. The targets are the entries, followed by the rows' loads. Each sum's sources are in
/// the mesh's order of elements.
struct SumLists {
  std::vector<std::uint32_t> sources;
  std::vector<std::uint32_t> starts;
  std::vector<std::uint32_t> targets;
};

std::pair<SparsePattern, SumLists> find_pattern(const Mesh& mesh, const SpatialOrder& order, const Part& part,
                                                const MatrixLayout& layout, int threads);

}  // namespace halocell::workloads::fem
