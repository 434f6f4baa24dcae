// Checks a caller's array, converts it, and moves it into and out of bit planes. A task is size().z x size().y rows of
// size().x independent items, and is called with a part of a row.
#pragma once

#include "kernels/arrays/templates/numbers.hpp"
#include "kernels/common/templates/view.hpp"

// Left to unroll the loops for each pair of types, NVRTC takes four times as long.
#ifdef __CUDACC_RTC__
#define HALOCELL_ROLLED_ON_GPU HALOCELL_ROLLED
#else
#define HALOCELL_ROLLED_ON_GPU
#endif

namespace halocell::kernel {

/// Every kStep-th item from `first` on. The lanes of a GPU's warp take turns.
struct RowPart {
#ifdef __CUDACC_RTC__
  static constexpr int kStep = 32;
#else
  static constexpr int kStep = 1;
#endif

  i64 z, y, first, end;
};

/// Lowers `*first_misfit` to the place, in reading order, of the first value that is beyond the limits.
struct CheckTask {
  static constexpr const char* kEntry = "check";
  static constexpr int kPartItems = 1024;

  NumberArray values;
  Triple cells;
  i64 elements;
  NumberLimits limits;
  u64* first_misfit;

  HALOCELL_INLINE Triple size() const { return cells; }
  HALOCELL_INLINE void operator()(const RowPart& part) const { with_number(values.type, *this, part); }

  template <class Number>
  HALOCELL_INLINE void as(const RowPart& part) const {
    const char* row = values.row(part.z, part.y);
    if (elements == 1 && values.strides.x == sizeof(Number) && allows_all<Number>(row, part)) return;
    HALOCELL_ROLLED_ON_GPU
    for (i64 x = part.first; x < part.end; x += RowPart::kStep) {
      HALOCELL_ROLLED_ON_GPU
      for (i64 i = 0; i < elements; ++i) {
        if (!limits.allow(+number_from<Number>(row + x * values.strides.x + i * values.element_stride)))
          return report(((part.z * cells.y + part.y) * cells.x + x) * elements + i);
      }
    }
  }

  /// With no way out of the loop, several values are loaded at once.
  template <class Number>
  HALOCELL_INLINE bool allows_all(const char* row, const RowPart& part) const {
    if constexpr (!__is_class(Number) && static_cast<decltype(+Number{})>(0.5) == 0) {
      return allows_extremes<Number>(row, part);
    } else {
      int misfits = 0;
      for (i64 x = part.first; x < part.end; x += RowPart::kStep)
        misfits += limits.allow(+number_from<Number>(row + x * sizeof(Number))) ? 0 : 1;
      return misfits == 0;
    }
  }

  template <class Whole>
  HALOCELL_INLINE bool allows_extremes(const char* row, const RowPart& part) const {
    auto low = number_from<Whole>(row + part.first * sizeof(Whole));
    Whole high = low;
    for (i64 x = part.first; x < part.end; x += RowPart::kStep) {
      const auto value = number_from<Whole>(row + x * sizeof(Whole));
      low = value < low ? value : low;
      high = value > high ? value : high;
    }
    return limits.allow(+low) && limits.allow(+high);
  }

  HALOCELL_INLINE void report(u64 place) const {
#ifdef __CUDACC_RTC__
    atomicMin(first_misfit, place);
#else
    u64 known = ~u64{0};
    while (place < known &&
           !__atomic_compare_exchange_n(first_misfit, &known, place, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {
    }
#endif
  }
};

/// Copies values that fit the type of `to`.
struct ConvertTask {
  static constexpr const char* kEntry = "convert";
  static constexpr int kPartItems = 512;

  NumberArray from;
  NumberArray to;
  Triple cells;
  i64 elements;

  HALOCELL_INLINE Triple size() const { return cells; }

  HALOCELL_INLINE void operator()(const RowPart& part) const {
    if (!from.type.is(to.type)) return with_number(from.type, *this, part);
    if (to.type.bytes == 1) return copy<unsigned char>(part);
    if (to.type.bytes == 2) return copy<unsigned short>(part);
    to.type.bytes == 4 ? copy<u32>(part) : copy<u64>(part);
  }

  template <class Visit>
  HALOCELL_INLINE void for_each_value(const RowPart& part, const Visit& visit) const {
    const char* source = from.row(part.z, part.y);
    char* target = to.row(part.z, part.y);
    if (RowPart::kStep == 1 && elements == 1) {
      for (i64 x = part.first; x < part.end; ++x) visit(source + x * from.strides.x, target + x * to.strides.x);
      return;
    }
    HALOCELL_ROLLED_ON_GPU
    for (i64 x = part.first; x < part.end; x += RowPart::kStep) {
      HALOCELL_ROLLED_ON_GPU
      for (i64 i = 0; i < elements; ++i)
        visit(source + x * from.strides.x + i * from.element_stride, target + x * to.strides.x + i * to.element_stride);
    }
  }

  template <class Bits>
  HALOCELL_INLINE void copy(const RowPart& part) const {
    constexpr i64 kBytes = sizeof(Bits);
    if (elements == 1 && from.strides.x == kBytes && to.strides.x == kBytes && copies_at_once(part, kBytes)) return;
    for_each_value(part, [](const char* source, char* target) { put_number(target, number_from<Bits>(source)); });
  }

  /// For values that follow each other on both sides. A warp moves only a whole part so, and only if it is aligned.
  HALOCELL_INLINE bool copies_at_once(const RowPart& part, i64 bytes) const {
    const i64 lane = part.first % RowPart::kStep;
    const char* source = from.row(part.z, part.y) + (part.first - lane) * bytes;
    char* target = to.row(part.z, part.y) + (part.first - lane) * bytes;
    const i64 count = part.end - (part.first - lane);
#ifdef __CUDACC_RTC__
    if (count < kPartItems || (reinterpret_cast<u64>(source) | reinterpret_cast<u64>(target)) % sizeof(uint4) != 0)
      return false;
    for (i64 i = lane; i < count * bytes / sizeof(uint4); i += RowPart::kStep)
      reinterpret_cast<uint4*>(target)[i] = reinterpret_cast<const uint4*>(source)[i];
#else
    __builtin_memcpy(target, source, count * bytes);
#endif
    return true;
  }

  template <class Number>
  HALOCELL_INLINE void as(const RowPart& part) const {
    if (to.type.bytes == 1) {  // The usual case, which is spared a choice for each value.
      return for_each_value(part, [](const char* source, char* target) {
        put_converted(target, {'u', 1}, +number_from<Number>(source));
      });
    }
    for_each_value(part, [type = to.type](const char* source, char* target) {
      put_converted(target, type, +number_from<Number>(source));
    });
  }
};

/// A byte for each of the 32 cells of a word.
struct alignas(16) CellBytes {
  static constexpr u64 kLowestBits = 0x0101010101010101;

  u64 eights[4];

  /// Whether 32 bytes from there on can be moved at once.
  static HALOCELL_INLINE bool can_lie_at([[maybe_unused]] const char* at) {
#ifdef __CUDACC_RTC__
    return reinterpret_cast<u64>(at) % alignof(CellBytes) == 0;
#else
    return true;
#endif
  }

  /// Of the cells with first <= i < end, which lie at `at + i * stride`.
  static HALOCELL_INLINE CellBytes gather(const char* at, i64 stride, i64 first, i64 end) {
    if (stride == 1 && first <= 0 && end >= 32 && can_lie_at(at)) return number_from<CellBytes>(at);
    if (stride == 0) {
      const u64 eight = number_from<unsigned char>(at) * kLowestBits;
      return {{eight, eight, eight, eight}};
    }
    CellBytes bytes{};
    HALOCELL_UNROLL
    for (i64 group = 0; group < 4; ++group) {
      HALOCELL_ROLLED_ON_GPU
      for (i64 i = greatest(8 * group, first); i < least(8 * group + 8, end); ++i)
        bytes.eights[group] |= u64{number_from<unsigned char>(at + i * stride)} << i % 8 * 8;
    }
    return bytes;
  }

  /// Where that cannot be done at once, whole words are stored between the first few bytes and the last.
  HALOCELL_INLINE void put(char* at) const {
    if (can_lie_at(at)) return put_number(at, *this);
    const int lead = static_cast<int>(-reinterpret_cast<u64>(at) % 4);
    const auto four = [&](int i) { return static_cast<u32>(eights[i / 2] >> i % 2 * 32); };
    for (int i = 0; i < lead; ++i) at[i] = static_cast<char>(four(0) >> 8 * i);
    HALOCELL_UNROLL
    for (int i = 0; i < 7; ++i)
      put_number(at + lead + 4 * i64{i}, static_cast<u32>((u64{four(i + 1)} << 32 | four(i)) >> 8 * lead));
    for (int i = lead; i < 4; ++i) at[28 + i] = static_cast<char>(four(7) >> 8 * i);
  }

  /// That bit of each byte. The product has those of eight bytes in its top byte.
  HALOCELL_INLINE u32 plane(int bit) const {
    u32 word = 0;
    HALOCELL_UNROLL
    for (int i = 0; i < 4; ++i)
      word |= static_cast<u32>((eights[i] >> bit & kLowestBits) * 0x0102040810204080 >> 56) << 8 * i;
    return word;
  }

  HALOCELL_INLINE void add_plane(int bit, u32 word) {
    HALOCELL_UNROLL
    for (int i = 0; i < 4; ++i) {
      const u64 own_bits = (word >> 8 * i & 0xFF) * kLowestBits & 0x8040201008040201;
      eights[i] |= ((own_bits + 0x7F * kLowestBits) >> 7 & kLowestBits) << bit;
    }
  }
};

/// Whole numbers for the cells of a box, and the bit planes that hold their lowest bits: so many for each element.
struct NumbersInPlanes {
  static constexpr int kPartItems = 128;

  NumberArray values;
  View view;
  Cuboid box;
  int elements;
  int planes;
  /// The least value that the planes stand for, which is at most 0.
  i64 low;

  /// Where the values of a row would be at x = 0, in bytes from the first.
  HALOCELL_INLINE i64 origin_of(const RowPart& part, int element) const {
    return part.z * values.strides.z + part.y * values.strides.y + element * values.element_stride -
           box.left * values.strides.x;
  }
};

/// An item is a run.
struct PackTask : NumbersInPlanes {
  static constexpr const char* kEntry = "pack";

  HALOCELL_INLINE Triple size() const {
    return {view.words_covering(box) >> view.shift, box.bottom - box.top, box.back - box.front};
  }

  HALOCELL_INLINE void operator()(const RowPart& part) const {
    view.shift == 0 ? pack<0>(part) : view.shift == 1 ? pack<1>(part) : pack<2>(part);
  }

  template <int Shift>
  HALOCELL_INLINE void pack(const RowPart& part) const {
    View to = view.slice(box.front + part.z);
    to.shift = Shift;
    for (i64 item = part.first; item < part.end; item += RowPart::kStep) {
      for (int element = 0; element < elements; ++element) {
        for (int bit = 0; bit < planes; bit += 8) {
          pack_byte<Shift>(to, origin_of(part, element) + bit / 8, box.top + part.y,
                           to.run_at(box.left) + (item << Shift), element * planes + bit,
                           static_cast<int>(least(planes - bit, 8)));
        }
      }
    }
  }

  template <int Shift>
  HALOCELL_INLINE void pack_byte(const View& to, i64 origin, i64 y, i64 run, int first_plane, int bits) const {
    constexpr int kWords = 1 << Shift;
    const bool is_within = 32 * run >= box.left && 32 * (run + kWords) <= box.right;
    CellBytes cells[kWords];
    HALOCELL_UNROLL
    for (int i = 0; i < kWords; ++i) {
      const i64 x = 32 * (run + i);
      cells[i] = CellBytes::gather(values.first + (origin + x * values.strides.x), values.strides.x, box.left - x,
                                   box.right - x);
    }
    HALOCELL_ROLLED_ON_GPU
    for (int bit = 0; bit < bits; ++bit) {
      u32 plain[kWords];
      HALOCELL_UNROLL
      for (int i = 0; i < kWords; ++i) plain[i] = cells[i].plane(bit);
      HALOCELL_UNROLL
      for (int i = 0; i < kWords; ++i) {
        to.store(first_plane + bit, y, run + i, to.interleaved_word(i, [&](i64 index) { return plain[index]; }),
                 is_within ? ~0U : to.bits_within(box, run + i));
      }
    }
  }
};

/// An item is 32 cells.
struct UnpackTask : NumbersInPlanes {
  static constexpr const char* kEntry = "unpack";

  HALOCELL_INLINE Triple size() const {
    return {((box.right - 1) >> 5) - (box.left >> 5) + 1, box.bottom - box.top, box.back - box.front};
  }

  HALOCELL_INLINE void operator()(const RowPart& part) const {
    view.shift == 0 ? unpack<0>(part) : view.shift == 1 ? unpack<1>(part) : unpack<2>(part);
  }

  template <int Shift>
  HALOCELL_INLINE void unpack(const RowPart& part) const {
    View from = view.slice(box.front + part.z);
    from.shift = Shift;
    const i64 y = box.top + part.y;
    const bool are_plain_bytes = values.strides.x == 1 && values.type.bytes == 1 && low == 0;
    for (i64 item = part.first; item < part.end; item += RowPart::kStep) {
      const i64 word = (box.left >> 5) + item;
      for (int element = 0; element < elements; ++element) {
        char* at = values.first + (origin_of(part, element) + 32 * word * values.strides.x);
        if (are_plain_bytes && 32 * word >= box.left && 32 * word + 32 <= box.right) {
          bytes_of(from, y, word, element, 0).put(at);
        } else {
          unpack_word(from, y, word, element, at);
        }
      }
    }
  }

  HALOCELL_INLINE CellBytes bytes_of(const View& from, i64 y, i64 word, int element, int first_bit) const {
    CellBytes bytes{};
    HALOCELL_ROLLED_ON_GPU
    for (int bit = first_bit; bit < planes && bit < first_bit + 8; ++bit)
      bytes.add_plane(bit - first_bit, from.plain_word(element * planes + bit, y, word));
    return bytes;
  }

  HALOCELL_INLINE void unpack_word(const View& from, i64 y, i64 word, int element, char* at) const {
    CellBytes bytes[4];
    for (int byte = 0; 8 * byte < planes; ++byte) bytes[byte] = bytes_of(from, y, word, element, 8 * byte);
    HALOCELL_ROLLED_ON_GPU
    for (i64 i = greatest(box.left - 32 * word, 0); i < least(box.right - 32 * word, 32); ++i) {
      u64 code = 0;
      for (int byte = 0; 8 * byte < planes; ++byte)
        code |= (bytes[byte].eights[i >> 3] >> (i & 7) * 8 & 0xFF) << 8 * byte;
      put_low_bytes(at + i * values.strides.x, values.type.bytes, low + ((code - low) & ((u64{1} << planes) - 1)));
    }
  }
};

}  // namespace halocell::kernel
