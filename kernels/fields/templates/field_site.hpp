// What a C++ rule sees: its cell, the neighbours, its place, its parameters and random numbers. The generated header
// lists the rule's declarations as macros that take a macro, and the rule's blocks become functions of one struct.
#pragma once

#include "kernels/common/templates/philox.hpp"
#include "kernels/fields/templates/field_faults.hpp"
#include "kernels/fields/templates/field_math.hpp"
#include "kernels/generated_fields.hpp"

namespace halocell::kernel {

template <class To, class From>
HALOCELL_INLINE To same_bits(From from) {
  To to;
#ifdef __CUDACC_RTC__
  memcpy(&to, &from, sizeof to);
#else
  __builtin_memcpy(&to, &from, sizeof to);
#endif
  return to;
}

/// One cell's words, a plane apart.
struct CellWords {
  const u32* first;
  i64 plane_words;

  HALOCELL_INLINE u32 operator[](int plane) const {
#ifdef __CUDACC_RTC__
    if constexpr (kGenerations == 1) return __ldg(first + plane * plane_words);
#endif
    return first[plane * plane_words];
  }

  template <class Value>
  HALOCELL_INLINE Value value(int plane) const {
    if constexpr (sizeof(Value) == 8)
      return same_bits<Value>(u64{(*this)[plane + 1]} << 32 | (*this)[plane]);
    else if constexpr (sizeof(Value) == 4)
      return same_bits<Value>((*this)[plane]);
    else
      return static_cast<Value>((*this)[plane]);
  }
};

template <class Value>
HALOCELL_INLINE void store_value(u32* first, i64 plane_words, int plane, Value value) {
  if constexpr (sizeof(Value) == 8) {
    first[plane * plane_words] = static_cast<u32>(same_bits<u64>(value));
    first[(plane + 1) * plane_words] = static_cast<u32>(same_bits<u64>(value) >> 32);
  } else if constexpr (sizeof(Value) == 4) {
    first[plane * plane_words] = same_bits<u32>(value);
  } else {
    first[plane * plane_words] = static_cast<u32>(value) & ((1U << 8 * sizeof(Value)) - 1);
  }
}

/// Where and when a cell is. Its place is on the grid itself, also for a ghost cell round a torus.
struct Place {
  Triple cell;
  u64 generation;
  FaultSlot slot;
};

HALOCELL_INLINE void fail_at(const Place& place, int line, const char* message) {
  report_fault(place.slot, Fault::kFailed, place.cell, place.generation, line, message);
}

/// A neighbour's array, of which only the elements that are used are loaded.
template <class Value, int Length>
struct Elements {
  CellWords words;

  template <class Index>
  HALOCELL_INLINE Value operator[](Index index) const {
    return words.value<Value>(static_cast<int>(Bounds<Value[Length]>::checked(index, 0)) *
                              (sizeof(Value) == 8 ? 2 : 1));
  }
};

/// So that a fault has its line.
template <class Value, int Length>
struct Bounds<Elements<Value, Length>> : Bounds<Value[Length]> {};

#define HALOCELL_SCALAR(type, name, index, plane) type name;
#define HALOCELL_ARRAY(type, name, index, plane, length) type name[length];
struct Cell {
  HALOCELL_FIELDS
};
#undef HALOCELL_SCALAR
#undef HALOCELL_ARRAY

/// A cell as it was before this phase.
struct Neighbour {
#define HALOCELL_SCALAR(type, name, index, plane) type name;
#define HALOCELL_ARRAY(type, name, index, plane, length) Elements<type, length> name;
  HALOCELL_FIELDS
#undef HALOCELL_SCALAR
#undef HALOCELL_ARRAY

#define HALOCELL_SCALAR(type, name, index, plane) whole.name = this->name;
#define HALOCELL_ARRAY(type, name, index, plane, length) \
  HALOCELL_UNROLL for (int i = 0; i < (length); ++i) whole.name[i] = this->name[i];
  HALOCELL_INLINE operator Cell() const {
    Cell whole;
    HALOCELL_FIELDS
    return whole;
  }
#undef HALOCELL_SCALAR
#undef HALOCELL_ARRAY
};

#define HALOCELL_SCALAR(type, name, index, plane) words.value<type>(plane),
#define HALOCELL_ARRAY(type, name, index, plane, length) {{words.first + (plane)*words.plane_words, words.plane_words}},
HALOCELL_INLINE Neighbour neighbour_in(const CellWords& words) { return {HALOCELL_FIELDS}; }
#undef HALOCELL_SCALAR
#undef HALOCELL_ARRAY

#define HALOCELL_SCALAR(type, name, index, plane) \
  if ((skipped_fields >> (index)&1) == 0) store_value(first, plane_words, plane, cell.name);
#define HALOCELL_ARRAY(type, name, index, plane, length)                                        \
  HALOCELL_UNROLL for (int i = 0; i < (length); ++i) {                                          \
    if ((skipped_fields >> (index)&1) == 0)                                                     \
      store_value(first, plane_words, (plane) + i * (sizeof(type) == 8 ? 2 : 1), cell.name[i]); \
  }
HALOCELL_INLINE void store_cell(u32* first, i64 plane_words, const Cell& cell, u64 skipped_fields = 0) {
  HALOCELL_FIELDS
}
#undef HALOCELL_SCALAR
#undef HALOCELL_ARRAY

#define HALOCELL_PARAMETER(type, name, index) const type name;
struct ParameterValues {
  HALOCELL_PARAMETERS
};
#undef HALOCELL_PARAMETER

#define HALOCELL_PARAMETER(type, name, index) static_cast<type>(values[index]),
HALOCELL_INLINE ParameterValues parameters_from(const double* values) { return {HALOCELL_PARAMETERS}; }
#undef HALOCELL_PARAMETER

class Site {
 public:
  /// The blocks of a rule draw different numbers: each phase has its index for a stream, and the others have these.
  static constexpr int kStartStream = 14, kObservingStream = 15;
  static constexpr int kNoNeighbours = -1;

  const int64_t x, y, z, width, height, depth, generation;

  HALOCELL_INLINE Site(const FieldGrid& grid, const FieldBox& box, i64 offset, const Place& place, u64 key, int stream,
                       int radius)
      : x(place.cell.x),
        y(place.cell.y),
        z(kDimensions == 3 ? place.cell.z : 0),
        width(grid.size.x),
        height(grid.size.y),
        depth(kDimensions == 3 ? grid.size.z : 1),
        generation(static_cast<int64_t>(place.generation)),
        words_{box.from + offset, box.plane_words},
        row_words_(box.row_words),
        slice_words_(box.slice_words),
        place_(place),
        radius_(radius),
        key_(key + kKeyStep * (stream + 1)) {}

  /// With constant offsets, the check costs nothing.
  HALOCELL_INLINE Neighbour at(int dx, int dy = 0, int dz = 0, int line = __builtin_LINE()) const {
    const auto within = [&](int offset, int axis) {
      return axis < kDimensions ? offset >= -radius_ && offset <= radius_ : offset == 0;
    };
    if (!within(dx, 0) || !within(dy, 1) || !within(dz, 2)) {
      fail_at(place_, line,
              radius_ == kNoNeighbours ? "a start cannot read other cells"
                                       : "at() reads beyond the declared RADIUS or DIMENSIONS");
      dx = dy = dz = 0;
    }
    return neighbour_in({words_.first + (dz * slice_words_ + dy * row_words_ + dx), words_.plane_words});
  }

  /// False beyond a dead edge, where all fields are 0.
  HALOCELL_INLINE bool inside(int dx, int dy = 0, int dz = 0) const {
    const auto on = [](bool dead, i64 place, i64 size) {
      return !dead || static_cast<u64>(place) < static_cast<u64>(size);
    };
    return on(kDeadX, x + dx, width) && on(kDeadY, y + dy, height) && on(kDeadZ, z + dz, depth);
  }

  /// The same seed must give the same cells in every release, so this is fixed: draw 4 g + i of a stream s is word i of
  /// Philox(the cell's index in reading order, generation) under the random key's key plus kKeyStep (16 g + s + 1).
  HALOCELL_INLINE uint32_t random_bits() {
    if (left_ == 0) {
      const auto index = static_cast<u64>((z * height + y) * width + x);
      const u64 now = place_.generation;
      drawn_ = philox(Quad{{static_cast<u32>(index), static_cast<u32>(index >> 32), static_cast<u32>(now),
                            static_cast<u32>(now >> 32)}},
                      key_);
      key_ += 16 * kKeyStep;
      left_ = 4;
    }
    const u32 bits = drawn_.word[0];
    drawn_ = {{drawn_.word[1], drawn_.word[2], drawn_.word[3], 0}};
    --left_;
    return bits;
  }

  /// From 0 up to, but not at, 1.
  HALOCELL_INLINE float random() { return static_cast<float>(static_cast<int>(random_bits() >> 8)) * 0x1p-24F; }
  HALOCELL_INLINE bool chance(double probability) { return random_bits() + 0.5 <= probability * 0x1p32; }

  /// Ends the run with this message, once the phase is over.
  HALOCELL_INLINE void fail(const char* message, int line = __builtin_LINE()) const { fail_at(place_, line, message); }

 private:
  static constexpr u64 kKeyStep = 0x9E3779B97F4A7C15;

  CellWords words_;
  i64 row_words_;
  i64 slice_words_;
  Place place_;
  int radius_;
  u64 key_;
  Quad drawn_{};
  int left_ = 0;
};

}  // namespace halocell::kernel

namespace halocell::rule {

using kernel::Cell;
using kernel::Neighbour;

struct Blocks : kernel::Site, kernel::ParameterValues {
  HALOCELL_INLINE void block_start(Cell& cell);
  HALOCELL_INLINE void block_from_state(Cell& cell, int state);
  HALOCELL_INLINE double block_picture(const Neighbour& cell);
#define HALOCELL_PHASE(name, index, radius) HALOCELL_INLINE void phase_##name(Cell& cell);
  HALOCELL_PHASES
#undef HALOCELL_PHASE
#define HALOCELL_OBSERVABLE(name, index) HALOCELL_INLINE double observable_##name(const Neighbour& cell);
  HALOCELL_OBSERVABLES
#undef HALOCELL_OBSERVABLE
};

#define DIMENSIONS(...)
#define RADIUS(...)
#define FIELD(...)
#define PARAMETER(...)
#define START void Blocks::block_start(Cell& cell)
#define FROM_STATE void Blocks::block_from_state(Cell& cell, int state)
#define PHASE(name, ...) void Blocks::phase_##name(Cell& cell)
#define UPDATE void Blocks::phase_update(Cell& cell)
#define MEAN(name) double Blocks::observable_##name(const Neighbour& cell)
#define TOTAL(name) double Blocks::observable_##name(const Neighbour& cell)
#define PICTURE(...) double Blocks::block_picture(const Neighbour& cell)

#include "kernels/generated_include.hpp"

}  // namespace halocell::rule
