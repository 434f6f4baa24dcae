// An element's integrand, on the reference element. With r the reference gradients and C the cofactors of J, a point of
// weight w adds to the matrix and the load
//   K[i,j] += (r[i] M + phi[i] beta) . r[j] + phi[i] gamma phi[j]      F[i] += phi[i] delta
//   M = w C A C' / |det J|      beta = w C b sign(det J)      gamma = w |det J| c      delta = w |det J| f
// Every loop order does these same operations for an entry, and so gives the same bits.
#pragma once

#include "workloads/elements/templates/values.hpp"

#define HALOCELL_EACH(index, count) HALOCELL_UNROLL for (int index = 0; index < (count); ++index)

namespace halocell::kernel::fem {

inline constexpr Shape kShape = static_cast<Shape>(HALOCELL_SHAPE);
inline constexpr Equation kEquation = static_cast<Equation>(HALOCELL_EQUATION);
inline constexpr int kCorners = kCornersOf<kShape>;
inline constexpr bool kIsPoisson = kEquation == kPoisson;
/// J is constant in a tetrahedron.
inline constexpr bool kIsAffine = kShape == kTetrahedron;

/// The places of a point's factors, after M. Poisson's equation has only delta and a triangle of M.
inline constexpr int kDelta = kIsPoisson ? 6 : 9;
inline constexpr int kGamma = 10;
inline constexpr int kBeta = 11;
inline constexpr int kFactors = kIsPoisson ? kPoissonFactors : kFullFactors;
HALOCELL_INLINE int place_in_m(int a, int b) {
  return !kIsPoisson ? 3 * a + b : a > b ? a * (a + 1) / 2 + b : b * (b + 1) / 2 + a;
}

/// Whether a shape function's derivative is 0 everywhere.
HALOCELL_INLINE bool vanishes(int function, int axis) {
  return kIsAffine ? function != 0 && function != axis + 1 : axis < 2 && function % 3 == 2 - axis;
}

/// The integrand holds the factors of so many points at once.
template <int Points>
class Integrand {
 public:
  /// What an entry's row gives to it at a point.
  struct Row {
    Real slope[3];
    Real value;
  };

  HALOCELL_INLINE Integrand(const IntegrationTask& task, i64 first) : task_(task) {
    corners_.load(task.corners, first);
    if constexpr (kEquation == kVarying) coefficients_.load(task.coefficients, first);
    // From the first corner, so that a mesh far from the origin loses no more digits than it must.
    HALOCELL_EACH(k, 3 * kCorners - 3) corners_[k + 3] = corners_[k + 3] - corners_[k % 3];
  }

  /// Finds the factors of point q.
  HALOCELL_INLINE void visit(int q) {
    Real cofactors[3][3];
    const Real determinant = find_cofactors(q, cofactors);
    const Real scale = broadcast(task_.rule.weight) / magnitude(determinant);
    const Real volume = broadcast(task_.rule.weight) * magnitude(determinant);
    factor(q, kDelta) = volume * coefficient(kSource);
    if constexpr (!kIsPoisson) factor(q, kGamma) = volume * coefficient(kReaction);
    HALOCELL_EACH(b, 3) {
      const Real scaled[3] = {scale * cofactors[b][0], scale * cofactors[b][1], scale * cofactors[b][2]};
      if constexpr (kIsPoisson) {
        HALOCELL_EACH(a, b + 1) factor(q, place_in_m(a, b)) = dot(cofactors[a], scaled);
      } else {
        const Real flux[3] = {apply(0, scaled), apply(3, scaled), apply(6, scaled)};
        HALOCELL_EACH(a, 3) factor(q, place_in_m(a, b)) = dot(cofactors[a], flux);
        factor(q, kBeta + b) = apply(kConvection, scaled) * determinant;
      }
    }
  }

  /// In these, `is_known` says that the compiler knows the index, and so can leave out the terms that vanish.
  HALOCELL_INLINE Row row(int q, int i, bool is_known) {
    Row row{};
    HALOCELL_EACH(b, 3) {
      HALOCELL_EACH(a, 3) {
        if (!is_known || !vanishes(i, a))
          row.slope[b] = fused(slope(q, i, a), factor(q, place_in_m(a, b)), row.slope[b]);
      }
      if constexpr (!kIsPoisson) row.slope[b] = fused(value(q, i), factor(q, kBeta + b), row.slope[b]);
    }
    if constexpr (!kIsPoisson) row.value = value(q, i) * factor(q, kGamma);
    return row;
  }
  HALOCELL_INLINE Real add_entry(Real sum, const Row& row, int q, int j, bool is_known) const {
    HALOCELL_EACH(b, 3) {
      if (!is_known || !vanishes(j, b)) sum = fused(row.slope[b], slope(q, j, b), sum);
    }
    return kIsPoisson ? sum : fused(row.value, value(q, j), sum);
  }
  HALOCELL_INLINE Real add_load(Real sum, int q, int i) { return fused(value(q, i), factor(q, kDelta), sum); }

 private:
  HALOCELL_INLINE static Real dot(const Real (&a)[3], const Real (&b)[3]) {
    return fused(a[2], b[2], fused(a[1], b[1], a[0] * b[0]));
  }

  HALOCELL_INLINE Real slope(int q, int i, int axis) const {
    return broadcast(task_.rule.basis[kIsAffine ? 0 : q][i][axis]);
  }
  HALOCELL_INLINE Real value(int q, int i) const { return broadcast(task_.rule.basis[q][i][Quadrature::kValue]); }
  HALOCELL_INLINE auto& factor(int q, int k) { return factors_[(Points > 1 ? q * kFactors : 0) + k]; }

  HALOCELL_INLINE Real coefficient(int k) {
    if constexpr (kEquation == kVarying) return coefficients_[k];
    return broadcast(task_.uniform[k]);
  }
  /// The product of three coefficients with a vector.
  HALOCELL_INLINE Real apply(int first, const Real (&vector)[3]) {
    return dot({coefficient(first), coefficient(first + 1), coefficient(first + 2)}, vector);
  }

  /// Gives det J.
  HALOCELL_INLINE Real find_cofactors(int q, Real (&cofactors)[3][3]) {
    Real columns[3][3] = {};
    HALOCELL_EACH(k, 3 * kCorners - 3) {
      const int i = k / 3 + 1;
      const Real offset = corners_[k + 3];
      HALOCELL_EACH(a, 3) {
        if (!vanishes(i, a)) columns[a][k % 3] = kIsAffine ? offset : fused(offset, slope(q, i, a), columns[a][k % 3]);
      }
    }
    HALOCELL_EACH(a, 3) {
      const Real(&u)[3] = columns[(a + 1) % 3];
      const Real(&v)[3] = columns[(a + 2) % 3];
      HALOCELL_EACH(x, 3) cofactors[a][x] = fused(u[(x + 1) % 3], v[(x + 2) % 3], -(u[(x + 2) % 3] * v[(x + 1) % 3]));
    }
    return dot(columns[0], cofactors[0]);
  }

  const IntegrationTask& task_;
  Held<kGeometry, 3 * kCorners> corners_;
  Held<kCoefficients, kCoefficientCount> coefficients_;
  Held<kGradients, Points * kFactors> factors_;
};

}  // namespace halocell::kernel::fem
