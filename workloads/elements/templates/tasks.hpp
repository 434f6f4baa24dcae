// What the host hands to the kernels of finite elements, and how both lay out an element's values.
#pragma once

#include "kernels/common/templates/portable.hpp"

namespace halocell::kernel::fem {

enum Shape { kTetrahedron, kPrism };
/// Poisson's equation, one set of coefficients for all elements, or a set for each.
enum Equation { kPoisson, kUniform, kVarying };
/// Outermost first: over the points of quadrature (q), and over the two shape functions of an entry (s).
enum LoopOrder { kQss, kSqs, kSsq };
/// A thread's arrays, each a bit of the set that a GPU keeps in shared memory.
enum Array { kGeometry = 1, kCoefficients = 2, kGradients = 4, kMatrix = 8 };

/// The places among the coefficients: A by rows, then b, c and f.
inline constexpr int kConvection = 9;
inline constexpr int kReaction = 12;
inline constexpr int kSource = 13;
inline constexpr int kCoefficientCount = 14;
/// The numbers that the geometry and the coefficients come to at a point of quadrature. See integrand.hpp.
inline constexpr int kPoissonFactors = 7;
inline constexpr int kFullFactors = 14;

/// The arrays of a shape's elements are filled up to a multiple of this, with copies of the last.
inline constexpr int kElementBatch = 64;
/// The elements whose values are interleaved: on a GPU, and on a CPU.
inline constexpr int kWarpInterleave = 32;
inline constexpr int kVectorInterleave = 8;
inline constexpr int kHostTeamElements = 1024;

/// A shape has as many points of quadrature as corners.
template <Shape Of>
inline constexpr int kCornersOf = Of == kTetrahedron ? 4 : 6;
inline constexpr int kMaxCorners = kCornersOf<kPrism>;

/// The reference element's shape functions at the points of quadrature, which all have one weight.
struct Quadrature {
  static constexpr int kValue = 3;
  /// By point and function: the three derivatives, and then the value.
  double basis[kMaxCorners][kMaxCorners][4];  // NOLINT(modernize-avoid-c-arrays): kernels have no std::array.
  double weight;
};

/// Value k of element e is at (e / n * width + k) * n + e % n, where n elements are interleaved and each has `width`
/// values. An element's matrix is by rows, each with its load as last column.
struct IntegrationTask {
  const double* corners;
  const double* coefficients;
  double* matrices;
  i64 elements;
  double uniform[kCoefficientCount];  // NOLINT(modernize-avoid-c-arrays): as above.
  Quadrature rule;
};

inline constexpr int kAssemblyTeamSize = 256;
inline constexpr int kTeamCorners = 1024;
inline constexpr int kTeamSums = 256;

/// Copies the coordinates of each corner's node. Both arrays of corners have the same interleave.
struct GatherTask {
  const double* coordinates;
  const u32* nodes;
  double* corners;
  i64 count;
  int interleave;
};

/// sums[targets[s]] becomes the sum of matrices[sources[k]], in order of k from starts[s] up to starts[s + 1].
struct SumTask {
  const double* matrices;
  const u32* sources;
  const u32* starts;
  const u32* targets;
  double* sums;
  i64 count;
};

}  // namespace halocell::kernel::fem
