// What analyses do on a device, to arrays of a quantity's values. A task is parts x `items` of independent work, and an
// item takes a share of the array. All results are whole numbers, so no order of adding changes a bit.
#pragma once

#include "kernels/common/templates/atomics.hpp"
#include "kernels/common/templates/view.hpp"

namespace halocell::kernel {

/// Calls `visit(row, column)` for an item's share of under 2^31 places: a stretch on a host, and every `items`th on a
/// GPU, which may also run items past the last.
template <class Visit>
HALOCELL_INLINE void for_each_place(i64 rows, i64 columns, i64 item, i64 items, const Visit& visit) {
#ifdef __CUDACC_RTC__
  const auto count = static_cast<u32>(item < items ? rows * columns : 0);
  const auto width = static_cast<u32>(columns);
  for (auto i = static_cast<u32>(item); i < count; i += static_cast<u32>(items)) visit(i / width, i % width);
#else
  const i64 end = rows * columns * (item + 1) / items;
  for (i64 i = rows * columns * item / items; i < end; i += columns - i % columns) {
    const i64 row = i / columns;
    const i64 last = least(columns, end - row * columns);
    for (i64 column = i % columns; column < last; ++column) visit(row, column);
  }
#endif
}

HALOCELL_INLINE u64 bits_of_real(double value) {
#ifdef __CUDACC_RTC__
  return static_cast<u64>(__double_as_longlong(value));
#else
  return __builtin_bit_cast(u64, value);
#endif
}

HALOCELL_INLINE double real_of_bits(u64 bits) {
#ifdef __CUDACC_RTC__
  return __longlong_as_double(static_cast<i64>(bits));
#else
  return __builtin_bit_cast(double, bits);
#endif
}

inline constexpr i64 kNonFiniteExponent = 0x7FF;

/// A finite value's size is under 2^(this - 1022).
HALOCELL_INLINE i64 exponent_of(double value) { return static_cast<i64>(bits_of_real(value) >> 52 & 0x7FF); }

/// Fills the array from a box of cells in bit planes.
struct StatesTask {
  static constexpr const char* kEntry = "states";

  View from;
  Cuboid box;
  /// Unless it is negative, a value is 1 for this state and 0 for any other.
  int only;
  double* values;
  i64 items = 1;

  HALOCELL_INLINE void operator()(i64 /*part*/, i64 item) const {
    const i64 width = box.right - box.left;
    const auto height = static_cast<u32>(box.bottom - box.top);
    for_each_place((box.back - box.front) * height, width, item, items, [&](i64 row, i64 column) {
      const i64 x = box.left + column;
      const u32* word =
          from.address(0, box.top + static_cast<u32>(row) % height, from.run_at(x) + (x & ((1 << from.shift) - 1))) +
          (box.front + static_cast<u32>(row) / height - from.first_slice) * from.slice_words;
      u32 state = 0;
      for (int plane = 0; plane < from.planes; ++plane)
        state |= (word[plane * from.plane_words] >> (x >> from.shift & 31) & 1) << plane;
      values[row * width + column] = only < 0 ? state : state == static_cast<u32>(only) ? 1U : 0U;
    });
  }
};

/// The array has `layers` of `cells` values. Each cell is summed over them, in units that suit its own largest value.
struct LayersTask {
  static constexpr const char* kEntry = "layers";
  static constexpr i64 kMinExponent = 64;

  const double* values;
  i64 cells;
  i64 layers;
  /// Without `sums`, each is raised to that of its cell's values.
  i64* exponents;
  /// In units of 2^(exponent - 1022 - bits).
  i64* sums;
  int bits;
  i64 items = 1;

  HALOCELL_INLINE void operator()(i64 /*part*/, i64 item) const {
    for_each_place(1, cells, item, items, [&](i64 /*row*/, i64 cell) {
      i64 exponent = greatest(exponents[cell], kMinExponent);
      if (sums == nullptr) {
        for (i64 i = 0; i < layers; ++i) exponent = greatest(exponent, exponent_of(values[i * cells + cell]));
        exponents[cell] = exponent;
      } else if (exponent != kNonFiniteExponent) {
        const double per_unit = real_of_bits(static_cast<u64>(1023 + bits + 1022 - exponent) << 52);
        i64 sum = sums[cell];
        for (i64 i = 0; i < layers; ++i) sum += static_cast<i64>(values[i * cells + cell] * per_unit);
        sums[cell] = sum;
      }
    });
  }
};

/// Raises each of `found`, which start at 0. The two ends are of the finite values.
struct ExtremesTask {
  static constexpr const char* kEntry = "extremes";
  enum Word { kHighest, kNegatedLowest, kHasFraction, kHasNonFinite, kWords };

  const double* values;
  i64 count;
  u64* found;
  i64 items = 1;

  /// Keys are in the order of their values.
  static HALOCELL_INLINE u64 key_of(double value) {
    return bits_of_real(value) ^ (bits_of_real(value) >> 63 != 0 ? ~u64{0} : u64{1} << 63);
  }
  static HALOCELL_INLINE double value_of(u64 key) {
    return real_of_bits(key ^ (key >> 63 != 0 ? u64{1} << 63 : ~u64{0}));
  }

  HALOCELL_INLINE void operator()(i64 /*part*/, i64 item) const {
    constexpr i64 kExponentOfWholes = 1022 + 52;
    u64 most[kWords] = {};
    for_each_place(1, count, item, items, [&](i64 /*row*/, i64 i) {
      const double value = values[i];
      if (exponent_of(value) == kNonFiniteExponent) {
        most[kHasNonFinite] = 1;
        return;
      }
      if (key_of(value) > most[kHighest]) most[kHighest] = key_of(value);
      if (key_of(-value) > most[kNegatedLowest]) most[kNegatedLowest] = key_of(-value);
      if (exponent_of(value) > kExponentOfWholes || static_cast<double>(static_cast<i64>(value)) != value)
        most[kHasFraction] = 1;
    });
    HALOCELL_UNROLL
    for (int word = 0; word < kWords; ++word) raise_key(found + word, most[word]);
  }

  static HALOCELL_INLINE void raise_key(u64* at, u64 key) {
#ifdef __CUDACC_RTC__
    if (*at < key) atomicMax(at, key);
#else
    for (u64 seen = 0; seen < key;) {
      if (__atomic_compare_exchange_n(at, &seen, key, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED)) return;
    }
#endif
  }
};

/// Counts the values below the first edge, in each bin, above the last edge, and that are NaN. A bin has its lower
/// edge, and the last its upper one too.
struct BinsTask {
  static constexpr const char* kEntry = "bins";

  const double* values;
  i64 count;
  const double* edges;
  i64 bins;
  /// Several sets of counts, so that few threads add to the same. On a host each item must have its own.
  u64* counts;
  i64 sets;
  i64 items = 1;

  HALOCELL_INLINE i64 slots() const { return bins + 3; }

  HALOCELL_INLINE i64 slot_of(double value) const {
    if (value < edges[0]) return 0;
    if (!(value <= edges[bins])) return value > edges[bins] ? bins + 1 : bins + 2;
    i64 bin = 0;
    for (i64 left = bins; left > 1; left -= left / 2) bin += edges[bin + left / 2] <= value ? left / 2 : 0;
    return bin + 1;
  }

  HALOCELL_INLINE void operator()(i64 /*part*/, i64 item) const {
    u64* own = counts + item % sets * slots();
    for_each_place(1, count, item, items, [&](i64 /*row*/, i64 i) {
#ifdef __CUDACC_RTC__
      atomicAdd(own + slot_of(values[i]), u64{1});
#else
      ++own[slot_of(values[i])];
#endif
    });
  }
};

/// Sums over the pairs of a cell of one array and the cell some way further along an axis, in another. A part is a
/// distance. Each array is `outer` x its length x `inner` values.
struct PairsTask {
  static constexpr const char* kEntry = "pairs";
  enum Word { kPairs, kEqual, kFirsts, kSeconds, kProductsLow, kProductsHigh, kWords };

  /// It lies from `low` up to `high` along the axis.
  struct Stretch {
    const double* values;
    i64 low;
    i64 high;
  };

  Stretch first;
  Stretch second;
  i64 outer;
  i64 inner;
  /// That of part 0.
  i64 nearest;
  /// A value counts as so many whole units above the origin, which must be under 2^31. If `per_unit` is 0, none counts.
  double origin;
  double per_unit;
  /// kWords for each part. They have room for 2^31 pairs.
  u64* sums;
  i64 items = 1;

  HALOCELL_INLINE void operator()(i64 part, i64 item) const {
    const i64 distance = nearest + part;
    const i64 low = greatest(first.low, second.low - distance);
    const i64 high = least(first.high, second.high - distance);
    const double* firsts = first.values + (low - first.low) * inner;
    const double* seconds = second.values + (low + distance - second.low) * inner;
    u64 own[kWords] = {};
    for_each_place(outer, (high - low) * inner, item, items, [&](i64 row, i64 column) {
      const double a = firsts[row * (first.high - first.low) * inner + column];
      const double b = seconds[row * (second.high - second.low) * inner + column];
      own[kPairs] += 1;
      own[kEqual] += a == b ? 1 : 0;
      if (per_unit == 0) return;
      const u64 units_a = static_cast<u32>((a - origin) * per_unit);
      const u64 units_b = static_cast<u32>((b - origin) * per_unit);
      own[kFirsts] += units_a;
      own[kSeconds] += units_b;
      own[kProductsLow] += units_a * units_b & 0xFFFFFFFF;
      own[kProductsHigh] += units_a * units_b >> 32;
    });
    HALOCELL_UNROLL
    for (int word = 0; word < kWords; ++word) add_to(sums + part * kWords + word, own[word]);
  }
};

}  // namespace halocell::kernel
