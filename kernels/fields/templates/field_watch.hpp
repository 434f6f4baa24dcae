// Notices a NaN or an infinity among the cells that a thread stores, for an instruction or two a value.
#pragma once

#include "kernels/fields/templates/field_site.hpp"

namespace halocell::kernel {

class Watch {
 public:
#define HALOCELL_SCALAR(type, name, index, plane) add_value(cell.name);
#define HALOCELL_ARRAY(type, name, index, plane, length) \
  HALOCELL_UNROLL for (int i = 0; i < (length); ++i) add_value(cell.name[i]);
  HALOCELL_INLINE void add(const Cell& cell){HALOCELL_FIELDS}
#undef HALOCELL_SCALAR
#undef HALOCELL_ARRAY

  HALOCELL_INLINE bool saw_any() const {
    return seen_ != 0;
  }

  // A finite value less itself, or times 0, is 0. Any other gives a NaN.
  template <class Integer>
  HALOCELL_INLINE void add_value(Integer /*value*/) {}
#ifdef __CUDACC_RTC__
  HALOCELL_INLINE void add_value(float value) { seen_ = __fmaf_rn(value, 0, seen_); }
  HALOCELL_INLINE void add_value(double value) { seen_ += (__double2hiint(value) >> 20 & 0x7FF) == 0x7FF ? 1 : 0; }

 private:
  float seen_ = 0;
#else
  HALOCELL_INLINE void add_value(float value) { seen_ |= same_bits<u32>(value - value); }
  HALOCELL_INLINE void add_value(double value) { seen_ |= static_cast<u32>(same_bits<u64>(value - value) >> 32); }

 private:
  u32 seen_ = 0;
#endif
};

template <class Value>
HALOCELL_INLINE bool is_finite(const FieldBox& box, i64 cell, int plane, int length) {
  const auto word = [&](int which) {
    return Widths{kBytePlanes, kHalfPlanes}.load(box.to, which, box.plane_words, cell);
  };
  Watch watch;
  for (int i = 0; i < length; ++i, plane += sizeof(Value) == 8 ? 2 : 1) {
    const u64 bits = sizeof(Value) == 8 ? u64{word(plane + 1)} << 32 | word(plane) : word(plane);
    if constexpr (sizeof(Value) == 8) watch.add_value(same_bits<Value>(bits));
    if constexpr (sizeof(Value) == 4) watch.add_value(same_bits<Value>(static_cast<u32>(bits)));
  }
  return !watch.saw_any();
}

/// Looks through cells of one slice that this thread has stored, which are counted from the box's corner.
HALOCELL_INLINE void report_non_finite(const FieldGrid& grid, const FieldBox& box, const Rectangle& cells, i64 slice,
                                       u64 generation) {
  for (i64 y = cells.top; y < cells.bottom; ++y) {
    for (i64 x = cells.left; x < cells.right; ++x) {
      const i64 place = box.first_cell + slice * box.slice_cells + y * box.row_cells + x;
      const char* field = nullptr;
#define HALOCELL_ARRAY(type, name, index, plane, length) \
  if (field == nullptr && !is_finite<type>(box, place, plane, length)) field = #name;
#define HALOCELL_SCALAR(type, name, index, plane) HALOCELL_ARRAY(type, name, index, plane, 1)
      HALOCELL_FIELDS
#undef HALOCELL_SCALAR
#undef HALOCELL_ARRAY
      if (field == nullptr) continue;
      const Triple cell{wrapped(box.corner.x + x, grid.size.x), wrapped(box.corner.y + y, grid.size.y),
                        kStacking ? box.corner.z + slice : wrapped(box.corner.z + slice, grid.size.z)};
      return report_fault(grid.slot, Fault::kNonFinite, cell, generation, 0, field);
    }
  }
}

}  // namespace halocell::kernel
