// The arithmetic of a convolution, for one cell. The convolution kernel must give the same bits.
#pragma once

#include "kernels/fields/templates/field_cell.hpp"

namespace halocell::kernel {

/// The convolutions of a cell that its kernel has worked out already.
struct KnownSums {
  /// A bit for each.
  u32 which = 0;
  float values[kConvolutions + 1] = {};
};

/// Each rounds once.
HALOCELL_INLINE float fused(float a, float b, float c) { return fmaf(a, b, c); }
HALOCELL_INLINE double fused(double a, double b, double c) { return fma(a, b, c); }

/// A weight for each dy, from the lowest.
template <class Sum>
HALOCELL_INLINE const typename Sum::Real* weights_at(int dx, int dz) {
  return Sum::weights() + ((dz + Sum::kZ) * (Sum::kX + Sum::kLastX + 1) + dx + Sum::kX) * Sum::kPitch;
}

/// The same cells must come in every release, so this order is fixed. Where the weights at dx and -dx are all equal,
/// kLastX is 0, and the two cells are added first.
template <class Sum, class AnySite>
HALOCELL_INLINE typename Sum::Real convolved(const AnySite& site, int line) {
  using Real = typename Sum::Real;
  Real total = 0;
  for (int dy = -Sum::kY; dy <= Sum::kY; ++dy) {
    Real row = 0;
    for (int dz = -Sum::kZ; dz <= Sum::kZ; ++dz) {
      for (int dx = -Sum::kX; dx <= Sum::kLastX; ++dx) {
        const Real weight = weights_at<Sum>(dx, dz)[dy + Sum::kY];
        if (weight == 0) continue;
        Real value = Sum::of(site.at(dx, dy, dz, line));
        if (-dx > Sum::kLastX) value += Sum::of(site.at(-dx, dy, dz, line));
        row = fused(weight, value, row);
      }
    }
    total += row;
  }
  return total;
}

}  // namespace halocell::kernel
