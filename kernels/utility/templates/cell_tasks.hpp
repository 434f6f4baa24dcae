// Everything done to cells but stepping: copying, seeding, summing and scaling down. A task is slices() x
// rows() x columns() independent items, which the host loops over and a GPU spreads over its threads.
#pragma once

#include "kernels/common/templates/philox.hpp"
#include "kernels/common/templates/view.hpp"

namespace halocell::kernel {

template <class Task>
HALOCELL_INLINE i64 items_of(const Task& task) {
  return task.slices() * task.rows() * task.columns();
}

HALOCELL_INLINE void copy_run(u32* to, const u32* from, int shift) {
#ifdef __CUDACC_RTC__
  if (shift == 2) {
    *reinterpret_cast<uint4*>(to) = *reinterpret_cast<const uint4*>(from);
    return;
  }
#endif
  for (int i = 0; i < 1 << shift; ++i) to[i] = from[i];
}

/// Fills `box` of one view from (x + dx, y + dy, z + dz) of another. If their interleaves differ, one is 1 and dx is 0.
struct CopyTask {
  View from;
  View to;
  Cuboid box;
  i64 dx;
  i64 dy;
  i64 dz;

  HALOCELL_INLINE i64 slices() const { return box.back - box.front; }
  HALOCELL_INLINE i64 rows() const { return box.bottom - box.top; }
  HALOCELL_INLINE i64 columns() const { return to.words_covering(box) >> to.shift; }

  /// An item is a run. Most of a halo is whole runs that need no shift.
  HALOCELL_INLINE void operator()(i64 slice, i64 row, i64 column) const {
    const View source = from.slice(box.front + slice + dz);
    const View target = to.slice(box.front + slice);
    const i64 y = box.top + row;
    const i64 run = to.run_at(box.left) + (column << to.shift);
    const i64 cells = i64{32} << to.shift;
    if (from.widths.any() || to.widths.any()) {
      for (int plane = 0; plane < to.planes; ++plane)
        target.set_cell(plane, y, run, source.cell(plane, y + dy, run + (dx >> 5)));
    } else if (from.shift == to.shift && (dx & (cells - 1)) == 0 && 32 * run >= box.left &&
               32 * run + cells <= box.right) {
      copy_planes(target.address(0, y, run), source.address(0, y + dy, run + (dx >> 5)));
    } else {
      for (int plane = 0; plane < to.planes; ++plane) copy_bits(source, target, plane, y, run);
    }
  }

  /// Both load first and store after, so that the loads need not wait for each other.
  HALOCELL_INLINE void copy_planes(u32* target, const u32* source) const {
    constexpr int kAtOnce = 8;
    const int step = to.shift == 0 && to.planes > 1 ? kAtOnce : 1;
    for (int left = to.planes; left > 0;
         left -= step, source += step * from.plane_words, target += step * to.plane_words) {
      if (step == 1) {
        copy_run(target, source, to.shift);
        continue;
      }
      u32 values[kAtOnce] = {};
      HALOCELL_UNROLL
      for (int i = 0; i < kAtOnce; ++i) {
        if (i < left) values[i] = source[i * from.plane_words];
      }
      HALOCELL_UNROLL
      for (int i = 0; i < kAtOnce; ++i) {
        if (i < left) target[i * to.plane_words] = values[i];
      }
    }
  }

  HALOCELL_INLINE void copy_bits(const View& source, const View& target, int plane, i64 y, i64 run) const {
    const auto plain = [&](i64 index) { return source.plain_word(plane, y + dy, index); };
    u32 values[4] = {};
    HALOCELL_UNROLL
    for (int i = 0; i < 4; ++i) {
      if (i >> to.shift != 0) break;
      values[i] = from.shift == to.shift ? source.strided_word(plane, y + dy, to.first_cell(run + i) + dx)
                                         : to.interleaved_word(run + i, plain);
    }
    HALOCELL_UNROLL
    for (int i = 0; i < 4; ++i) {
      if (i >> to.shift == 0) target.store(plane, y, run + i, values[i], to.bits_within(box, run + i));
    }
  }
};

/// Sets each cell of `box` to 1 if its 32-bit random number is below `threshold`. The same seed must give
/// the same soup in every release, so the mapping from position to random bits is fixed. Its x always counts cells.
struct SoupTask {
  View to;
  Cuboid box;
  u64 seed;
  u64 threshold;

  HALOCELL_INLINE i64 slices() const { return box.back - box.front; }
  HALOCELL_INLINE i64 rows() const { return box.bottom - box.top; }
  HALOCELL_INLINE i64 columns() const { return ((box.right - 1) >> 7) - (box.left >> 7) + 1; }

  /// One draw gives one binary digit of the numbers of 128 cells, the highest first. Each digit settles half
  /// of the cells still undecided, so about eight draws do.
  HALOCELL_INLINE Quad draw(i64 z, i64 y, i64 group) const {
    const u32 all = threshold >> 32 != 0 ? ~0U : 0;
    Quad alive{{all, all, all, all}};
    Quad undecided{{~0U, ~0U, ~0U, ~0U}};
    u32 digit = 0;
    for (u32 rest = static_cast<u32>(threshold), any = 1; rest != 0 && any != 0; rest <<= 1, ++digit) {
      const u32 high_bits = static_cast<u32>(z >> 32) << 16 | static_cast<u32>(y >> 32) << 8;
      const Quad random =
          philox({{static_cast<u32>(group), static_cast<u32>(y), static_cast<u32>(z), high_bits | digit}}, seed);
      const u32 wanted = rest >> 31 != 0 ? ~0U : 0;
      any = 0;
      HALOCELL_UNROLL
      for (int i = 0; i < 4; ++i) {
        alive.word[i] |= undecided.word[i] & wanted & ~random.word[i];
        undecided.word[i] &= ~(random.word[i] ^ wanted);
        any |= undecided.word[i];
      }
    }
    return alive;
  }

  HALOCELL_INLINE void operator()(i64 slice, i64 row, i64 column) const {
    const i64 z = box.front + slice;
    const i64 y = box.top + row;
    const i64 group = (box.left >> 7) + column;
    const Quad cells = draw(z, y, group);
    const auto plain = [&](i64 index) { return cells.word[index & 3]; };
    if (to.whole_words) {
      for (i64 x = greatest(128 * group, box.left); x < least(128 * group + 128, box.right); ++x) {
        to.slice(z).set_cell(0, y, x, plain(x >> 5) >> (x & 31) & 1);
      }
      return;
    }
    for (i64 word = 4 * group; word < 4 * group + 4; ++word) {
      to.slice(z).store(0, y, word, to.interleaved_word(word, plain), to.bits_within(box, word));
    }
  }
};

inline constexpr u64 kChecksumModulus = (u64{1} << 61) - 1;

HALOCELL_INLINE u64 reduce_checksum(u64 value) {
  const u64 folded = (value & kChecksumModulus) + (value >> 61);
  return folded >= kChecksumModulus ? folded - kChecksumModulus : folded;
}

/// value * 2^32 modulo 2^61 - 1, for a reduced value: a rotation.
HALOCELL_INLINE u64 shift_checksum(u64 value) { return (value << 32 & kChecksumModulus) | value >> 29; }

/// SplitMix64's finaliser.
HALOCELL_INLINE u64 mix(u64 z) {
  z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9;
  z = (z ^ z >> 27) * 0x94D049BB133111EB;
  return z ^ z >> 31;
}

HALOCELL_INLINE u64 row_hash(int plane, i64 y, i64 z) { return mix(mix((static_cast<u64>(z) << 24) + plane + 1) + y); }
HALOCELL_INLINE u64 word_weight(u64 hash_of_row, i64 word) { return mix(hash_of_row + word) >> 3; }

/// Sums that plain addition combines, as atomics and MPI do: the checksum is kept as two halves.
struct Totals {
  u64 population;
  u64 checksum_low;
  u64 checksum_high;

  HALOCELL_INLINE u64 checksum() const {
    return reduce_checksum(reduce_checksum(checksum_low) + shift_checksum(reduce_checksum(checksum_high)));
  }
};

/// One thread's share of totals.
struct PartialTotals {
  u64 population = 0;
  u64 checksum = 0;

  HALOCELL_INLINE Totals totals() const { return {population, checksum & 0xFFFFFFFF, checksum >> 32}; }
};

/// The live cells of one word that lie between the sides of `box`.
HALOCELL_INLINE int live_cells(const View& view, const Rectangle& box, i64 y, i64 word) {
  u32 live = 0;
  for (int plane = 0; plane < view.planes; ++plane) live |= view.cell(plane, y, word);
  if (view.whole_words) return live != 0 ? 1 : 0;
  const i64 first = view.first_cell(word);
  const bool inside = first >= box.left && first + (31 << view.shift) < box.right;
  return count_ones(inside ? live : live & view.bits_within(box, word));
}

/// The same for a run of four words that lies within them, in one load for each plane.
HALOCELL_INLINE int live_cells_of_run(const View& view, i64 y, i64 run) {
  u32 live[4] = {};
  for (int plane = 0; plane < view.planes; ++plane) {
    alignas(16) u32 words[4];
    copy_run(words, view.address(plane, y, run), 2);
    HALOCELL_UNROLL
    for (int i = 0; i < 4; ++i) live[i] |= words[i];
  }
  return count_ones(live[0]) + count_ones(live[1]) + count_ones(live[2]) + count_ones(live[3]);
}

/// The checksum is the sum, modulo 2^61 - 1, of each plain word times a hash of its place. It is fixed for good.
struct TotalsTask {
  View from;
  Cuboid box;
  bool with_checksum;
  Totals* totals;
  /// Unless it is 0, each so many slices are a grid of their own, with totals of their own.
  i64 part_slices = 0;
  /// The checksum is that of a whole word for each bit.
  bool bits_as_words = false;

  HALOCELL_INLINE i64 parts() const { return part_slices > 0 ? slices() / part_slices : 1; }
  /// The task of one of the totals.
  HALOCELL_INLINE TotalsTask part(i64 index) const {
    if (part_slices == 0) return *this;
    TotalsTask task{from.slice(box.front + index * part_slices), box, with_checksum, totals + index, 0, bits_as_words};
    task.from.first_slice = task.box.front = 0;
    task.box.back = part_slices;
    return task;
  }

  HALOCELL_INLINE i64 slices() const { return box.back - box.front; }
  HALOCELL_INLINE i64 rows() const { return box.bottom - box.top; }
  HALOCELL_INLINE i64 columns() const { return from.words_covering(box) >> from.shift; }

  /// An item is a run.
  HALOCELL_INLINE void operator()(i64 slice, i64 row, i64 column, PartialTotals& sums) const {
    const i64 z = box.front + slice;
    const i64 y = box.top + row;
    const i64 run = from.run_at(box.left) + (column << from.shift);
    if (!with_checksum && from.shift == 2 && 32 * run >= box.left && 32 * (run + 4) <= box.right) {
      sums.population += live_cells_of_run(from.slice(z), y, run);
      return;
    }
    for (i64 word = run; word < run + (1 << from.shift); ++word) add_word(z, y, word, sums);
  }

  HALOCELL_INLINE void add_word(i64 z, i64 y, i64 word, PartialTotals& sums) const {
    const View view = from.slice(z);
    sums.population += live_cells(view, box, y, word);
    for (int plane = 0; with_checksum && plane < from.planes; ++plane) {
      const u64 cells = (view.whole_words ? view.cell(plane, y, word) : view.plain_word(plane, y, word)) &
                        bits_between(box.left, box.right, 32 * word, 0);
      if (cells == 0) continue;
      if (bits_as_words) {
        const u64 hash = row_hash(plane, y, z);
        for (auto rest = static_cast<u32>(cells); rest != 0; rest &= rest - 1)
          sums.checksum = reduce_checksum(sums.checksum + word_weight(hash, 32 * word + lowest_one(rest)));
        continue;
      }
      const u64 weight = word_weight(row_hash(plane, y, z), word);
      const u64 product = reduce_checksum(cells * (weight & 0xFFFFFFFF)) + shift_checksum(cells * (weight >> 32));
      sums.checksum = reduce_checksum(sums.checksum + product);
    }
  }
};

/// Counts the live cells of `box`, in the first slice of the view, in each of `pixels`.
/// Pixel (0, 0) is the square of side `scale` at (x, y).
struct DensityTask {
  View from;
  Rectangle box;
  i64 x;
  i64 y;
  i64 scale;
  Rectangle pixels;
  u64* counts;
  /// What a cell in each state counts as. Null for 1.
  const u32* weights;

  HALOCELL_INLINE i64 slices() const { return 1; }
  HALOCELL_INLINE i64 rows() const { return pixels.bottom - pixels.top; }
  HALOCELL_INLINE i64 columns() const { return pixels.right - pixels.left; }

  /// Takes all the cells that share the first one's state at once, since few words have many states.
  HALOCELL_INLINE u64 weight_of(const Rectangle& square, i64 line, i64 word) const {
    u32 uncounted = 0;
    for (int plane = 0; plane < from.planes; ++plane) uncounted |= *from.address(plane, line, word);
    if (uncounted != 0) uncounted &= from.bits_within(square, word);
    u64 weight = 0;
    while (uncounted != 0) {
      const u32 first = uncounted & (0U - uncounted);
      u32 alike = uncounted;
      u32 state = 0;
      for (int plane = 0; plane < from.planes; ++plane) {
        const u32 bits = *from.address(plane, line, word);
        alike &= (bits & first) != 0 ? bits : ~bits;
        state |= (bits & first) != 0 ? 1U << plane : 0;
      }
      weight += u64{weights[state]} * count_ones(alike);
      uncounted &= ~alike;
    }
    return weight;
  }

  HALOCELL_INLINE void operator()(i64 /*slice*/, i64 row, i64 column) const {
    const i64 left = x + (pixels.left + column) * scale;
    const i64 top = y + (pixels.top + row) * scale;
    const Rectangle square{greatest(left, box.left), greatest(top, box.top), least(left + scale, box.right),
                           least(top + scale, box.bottom)};
    const i64 first = from.run_at(square.left);
    const i64 end = first + from.words_covering(square);
    u64 count = 0;
    for (i64 line = square.top; line < square.bottom; ++line) {
      for (i64 word = first; word < end; ++word) {
        count += weights == nullptr ? live_cells(from, square, line, word) : weight_of(square, line, word);
      }
    }
    counts[row * columns() + column] = count;
  }
};

}  // namespace halocell::kernel
