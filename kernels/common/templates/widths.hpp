// Planes in which each cell has an element of its own: 32 bits, or for a narrow type 8 or 16.
#pragma once

#include "kernels/common/templates/portable.hpp"

namespace halocell::kernel {

/// A bit for each of the first 64 planes that is so narrow. Planes follow each other with no gap.
struct Widths {
  u64 bytes = 0;
  u64 halves = 0;

  constexpr HALOCELL_INLINE bool any() const { return (bytes | halves) != 0; }
  constexpr HALOCELL_INLINE int of(int plane) const {
    return plane >= 64 ? 4 : (bytes >> plane & 1) != 0 ? 1 : (halves >> plane & 1) != 0 ? 2 : 4;
  }
  /// The bytes of a cell in the planes before this one.
  constexpr HALOCELL_INLINE int before(int plane) const {
    const u64 earlier = plane >= 64 ? ~u64{0} : (u64{1} << plane) - 1;
    return 4 * plane - 3 * ones(bytes & earlier) - 2 * ones(halves & earlier);
  }
  /// In bytes from the first plane's first cell.
  constexpr HALOCELL_INLINE i64 offset(int plane, i64 plane_cells, i64 cell) const {
    return before(plane) * plane_cells + of(plane) * cell;
  }

  HALOCELL_INLINE u32 load(const u32* first, int plane, i64 plane_cells, i64 cell) const {
    const auto* at = reinterpret_cast<const unsigned char*>(first) + offset(plane, plane_cells, cell);
    return of(plane) == 1   ? *at
           : of(plane) == 2 ? *reinterpret_cast<const unsigned short*>(at)
                            : *reinterpret_cast<const u32*>(at);
  }
  HALOCELL_INLINE void store(u32* first, int plane, i64 plane_cells, i64 cell, u32 value) const {
    auto* at = reinterpret_cast<unsigned char*>(first) + offset(plane, plane_cells, cell);
    if (of(plane) == 1) *at = static_cast<unsigned char>(value);
    if (of(plane) == 2) *reinterpret_cast<unsigned short*>(at) = static_cast<unsigned short>(value);
    if (of(plane) == 4) *reinterpret_cast<u32*>(at) = value;
  }

 private:
  static constexpr HALOCELL_INLINE int ones(u64 bits) {
    bits -= bits >> 1 & 0x5555555555555555;
    bits = (bits & 0x3333333333333333) + (bits >> 2 & 0x3333333333333333);
    return static_cast<int>(((bits + (bits >> 4)) & 0x0F0F0F0F0F0F0F0F) * 0x0101010101010101 >> 56);
  }
};

}  // namespace halocell::kernel
