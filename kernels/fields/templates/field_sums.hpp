// Takes a C++ rule's observables over many cells.
#pragma once

#include "kernels/common/templates/atomics.hpp"
#include "kernels/fields/templates/field_quantities.hpp"

namespace halocell::kernel {

HALOCELL_INLINE u64 rank_of(double value) {
  constexpr u64 kInfinity = u64{0x7FF} << 52;
  const u64 bits = same_bits<u64>(value);
  return (bits & ~kSignOfDouble) > kInfinity ? kRankOfNan : bits >= kSignOfDouble ? ~bits : bits | kSignOfDouble;
}

/// An extreme's rank takes the place of the first limb.
struct PartialSum {
  int scale;
  int sign;
  int needed_scale = kMinScale;
  u64 limbs[3] = {};

  HALOCELL_INLINE void add(double value) {
    if (sign != 0) {
      const u64 rank = rank_of(sign > 0 ? value : -value);
      limbs[0] = rank > limbs[0] ? rank : limbs[0];
      return;
    }
    constexpr i64 kLimb = (i64{1} << ExactSum::kLimbBits) - 1;
    needed_scale = scale_of(value) > needed_scale ? scale_of(value) : needed_scale;
    const i64 units = fixed_point(value, scale, ExactSum::kBits);
    limbs[0] += units & kLimb;
    limbs[1] += units >> ExactSum::kLimbBits & kLimb;
    limbs[2] += units >> 2 * ExactSum::kLimbBits;
  }

  HALOCELL_INLINE void add_into(ExactSum& sum) const {
    if (sign != 0) return raise_to(&sum.extreme, limbs[0]);
    raise_to(&sum.needed_scale, needed_scale);
    HALOCELL_UNROLL
    for (int limb = 0; limb < 3; ++limb) add_to(&sum.limbs[limb], limbs[limb]);
  }
};

HALOCELL_INLINE void sum(const SumTask& task, i64 part, i64 item) {
  ExactSum* sums = task.sums + part * (kObservables + 1);
  PartialSum partials[kObservables + 1];
  HALOCELL_UNROLL
  for (int k = 0; k < kObservables; ++k) {
    partials[k].scale = static_cast<int>(sums[k].scale);
    partials[k].sign = static_cast<int>(sums[k].sign);
  }
  u64 population = 0;
  const i64 pieces = task.box.slice_pieces() * task.part_slices;
  for (i64 index = item; index < pieces && item < task.items; index += task.items) {
    const Piece piece = piece_of(task.box, part * pieces + index);
    const Setting setting(task.grid, task.box, piece.slice);
    for_each_cell<false>(setting, piece, [&](i64 offset, const Triple& place) {
      HALOCELL_UNROLL
      for (int k = 0; k < kObservables; ++k) partials[k].add(quantity_at(setting, offset, place, k));
      bool alive = false;
      for (int plane = 0; plane < kPlanes && !alive; ++plane) alive = setting.words(offset)[plane] != 0;
      population += alive;
    });
  }
  HALOCELL_UNROLL
  for (int k = 0; k < kObservables; ++k) partials[k].add_into(sums[k]);
  add_to(sums[kObservables].limbs, population);
}

}  // namespace halocell::kernel
