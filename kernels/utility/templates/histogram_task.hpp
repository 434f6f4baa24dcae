// The cell task that measures: it counts the cells in each state, and the bonds between unlike neighbours.
#pragma once

#include "kernels/common/templates/view.hpp"

namespace halocell::kernel {

/// One thread's counts of the states in a group: those whose higher planes spell the group's number.
template <int LowPlanes>
struct PartialHistogram {
  static constexpr int kStates = 1 << LowPlanes;

  int group = 0;
  u32 states[kStates] = {};
  u32 unlike_bonds = 0;
};

/// An item is a word in each of a few rows, which share their masks. The items are gone through once for each group.
struct HistogramTask {
  static constexpr int kBandRows = 8;
  /// The counts of a group fit in a thread's registers.
  static constexpr int kGroupPlanes = 4;

  static constexpr int kMirror = -1;

  View from;
  Cuboid box;
  /// What the view holds outside this does not count. Within it, the view must reach a cell past the box, unless
  /// it holds just the rows of a torus, in plain words.
  Cuboid live;
  int states;
  /// Bonds are counted along this many axes.
  int bond_axes;
  /// The count of each state, but in place of state 0 that of the unlike bonds.
  u64* sums;
  /// Unless it is 0, each so many slices are a grid of their own, with sums of their own.
  i64 part_slices = 0;
  /// Along each axis: the state beyond `live`, or kMirror.
  int beyond[3] = {};
  /// The slice after the box's last is its first.
  bool wraps_slices = false;

  HALOCELL_INLINE i64 parts() const { return part_slices > 0 ? slices() / part_slices : 1; }
  /// The task of one set of sums.
  HALOCELL_INLINE HistogramTask part(i64 index) const {
    if (part_slices == 0) return *this;
    HistogramTask task = *this;
    task.part_slices = 0;
    task.sums += index * states;
    task.box.front += index * part_slices;
    task.box.back = task.box.front + part_slices;
    task.wraps_slices = live.front < 0;
    if (!task.wraps_slices) task.live.front = task.box.front, task.live.back = task.box.back;
    return task;
  }

  HALOCELL_INLINE int groups() const { return ((states - 1) >> kGroupPlanes) + 1; }
  HALOCELL_INLINE i64 slices() const { return box.back - box.front; }
  HALOCELL_INLINE i64 rows() const { return (box.bottom - box.top + kBandRows - 1) / kBandRows; }
  HALOCELL_INLINE i64 columns() const { return from.words_covering(box); }

  /// Lets `fill` run items on an empty partial histogram of the group, and then calls `add(sum, count)` for each count.
  template <class Fill, class Add>
  HALOCELL_INLINE void count_group(int group, const Fill& fill, const Add& add) const {
    if (from.planes == 1) return count_with(PartialHistogram<1>{}, fill, add);
    if (from.planes == 2) return count_with(PartialHistogram<2>{}, fill, add);
    count_with(PartialHistogram<kGroupPlanes>{group}, fill, add);
  }

  template <int LowPlanes>
  HALOCELL_INLINE void operator()(i64 slice, i64 band, i64 column, PartialHistogram<LowPlanes>& histogram) const {
    const View view = from.slice(box.front + slice);
    const i64 top = box.top + band * kBandRows;
    const int count = static_cast<int>(least(kBandRows, box.bottom - top));
    const i64 word = from.run_at(box.left) + column;
    const u32 mask = bits_in(box.left, box.right, word);
    const u32* at = view.address(0, top, word);
    for (int i = 0; i < count; ++i, at += from.row_words) count_states(at, mask, histogram);
    if (bond_axes == 0 || histogram.group != 0) return;
    const u32 east_inside = bits_in(live.left, live.right - 1, word);
    for (int i = 0; i < count; ++i) histogram.unlike_bonds += unlike_bonds(view, top + i, word, mask, east_inside);
  }

 private:
  template <int LowPlanes, class Fill, class Add>
  HALOCELL_INLINE void count_with(PartialHistogram<LowPlanes> histogram, const Fill& fill, const Add& add) const {
    fill(histogram);
    const int first = histogram.group << LowPlanes;
    add(sums + first, first == 0 ? histogram.unlike_bonds : histogram.states[0]);
    HALOCELL_UNROLL
    for (int i = 1; i < 1 << LowPlanes; ++i) {
      if (first + i < states) add(sums + first + i, histogram.states[i]);
    }
  }

  HALOCELL_INLINE u32 bits_in(i64 left, i64 right, i64 word) const {
    const i64 first = from.first_cell(word);
    return first >= left && first + (31 << from.shift) < right ? ~0U : bits_between(left, right, first, from.shift);
  }

  template <int LowPlanes>
  HALOCELL_INLINE void count_states(const u32* at, u32 mask, PartialHistogram<LowPlanes>& histogram) const {
    constexpr bool kGrouped = LowPlanes == kGroupPlanes;
    u32 cells[1 << LowPlanes] = {mask};
    for (int plane = LowPlanes; kGrouped && plane < from.planes; ++plane) {
      const u32 bits = at[plane * from.plane_words];
      cells[0] &= (histogram.group >> (plane - LowPlanes) & 1) != 0 ? bits : ~bits;
    }
    if (kGrouped && cells[0] == 0) return;
    HALOCELL_UNROLL
    for (int plane = 0; plane < LowPlanes; ++plane) {
      const u32 bits = !kGrouped || plane < from.planes ? at[plane * from.plane_words] : 0;
      HALOCELL_UNROLL
      for (int i = 0; i < 1 << (LowPlanes - 1); ++i) {
        if (i >> plane != 0) continue;  // With a bound that varies, the loop is not unrolled.
        cells[i + (1 << plane)] = cells[i] & bits;
        cells[i] &= ~bits;
      }
    }
    HALOCELL_UNROLL
    for (int i = kGrouped ? 0 : 1; i < 1 << LowPlanes; ++i) histogram.states[i] += count_ones(cells[i]);
  }

  /// A cell has the bonds with the next cell along each axis, and at an edge those with the cell before it too.
  HALOCELL_INLINE int unlike_bonds(const View& view, i64 y, i64 word, u32 mask, u32 east_inside) const {
    const i64 x = view.first_cell(word);
    const i64 z = view.first_slice;
    const bool has_below = bond_axes > 1 && y + 1 < live.bottom;
    const bool has_behind = bond_axes > 2 && z + 1 < live.back;
    const bool wraps_east = view.shift == 0 && word + 1 == view.first_word + view.row_words && x + 32 == box.right;
    u32 east = 0, below = 0, behind = 0;
    for (int plane = 0; plane < view.planes; ++plane) {
      const u32* at = view.address(plane, y, word);
      east |= *at ^ (wraps_east ? *at >> 1 | at[1 - view.row_words] << 31 : view.strided_word(plane, y, x + 1));
      if (has_below) below |= *at ^ at[view.row_words];
      if (has_behind) behind |= *at ^ at[(wraps_slices && z + 1 == box.back ? box.front - z : 1) * view.slice_words];
    }
    const auto across_edge = [&](int axis, u32 cells) {
      u32 unlike = 0;
      for (int plane = 0; plane < view.planes && cells != 0 && beyond[axis] != kMirror; ++plane)
        unlike |= *view.address(plane, y, word) ^ (0U - (beyond[axis] >> plane & 1));
      return count_ones(unlike & cells);
    };
    int count = count_ones(east & east_inside & mask) + count_ones(below & mask) + count_ones(behind & mask);
    count += across_edge(0, mask & ~east_inside) + across_edge(0, x == live.left ? mask & 1 : 0);
    if (bond_axes > 1) count += across_edge(1, has_below ? 0 : mask) + across_edge(1, y == live.top ? mask : 0);
    if (bond_axes > 2) count += across_edge(2, has_behind ? 0 : mask) + across_edge(2, z == live.front ? mask : 0);
    return count;
  }
};

}  // namespace halocell::kernel
