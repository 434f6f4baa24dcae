// A C++ rule's cell, and how it is loaded and stored. The generated header lists the rule's declarations as macros that
// take a macro.
#pragma once

#include "kernels/fields/templates/field_faults.hpp"
#include "kernels/fields/templates/field_math.hpp"
#include "kernels/generated_fields.hpp"

namespace halocell::kernel {

template <int Index>
struct FieldNumber {
  static constexpr int kIndex = Index;
  static constexpr int kPlanes = facts_of(Index).planes;
};

/// Of a cell in bit planes, counted from the start of any group of words.
HALOCELL_INLINE i64 word_of(i64 cell) {
  return (cell >> (5 + kGroupShift) << kGroupShift) + (cell & ((1 << kGroupShift) - 1));
}
HALOCELL_INLINE int bit_of(i64 cell) { return static_cast<int>(cell >> kGroupShift) & 31; }

/// A pass of several generations holds its cells in registers, as whole words.
constexpr bool kIsNarrow = Widths{kBytePlanes, kHalfPlanes}.any() && kGenerations == 1;

/// One cell's words, a plane apart. In bit planes, and among narrow ones, `cell` counts from `first`.
struct CellWords {
  const u32* first;
  i64 plane_words;
  i64 cell = 0;

  HALOCELL_INLINE CellWords moved(i64 cells) const {
    return kInBits || kIsNarrow ? CellWords{first, plane_words, cell + cells} : CellWords{first + cells, plane_words};
  }

  HALOCELL_INLINE u32 operator[](int plane) const {
    if constexpr (kInBits) return first[plane * plane_words + word_of(cell)] >> bit_of(cell) & 1;
    if constexpr (kIsNarrow) return Widths{kBytePlanes, kHalfPlanes}.load(first, plane, plane_words, cell);
#ifdef __CUDACC_RTC__
    if constexpr (kGenerations == 1) return __ldg(first + plane * plane_words);
#endif
    return first[plane * plane_words];
  }

  template <class Value, int Field>
  HALOCELL_INLINE Value value(int plane) const {
    if constexpr (kInBits) {
      constexpr FieldFacts kFacts = facts_of(Field);
      constexpr i64 kLowest = kFacts.low < 0 ? kFacts.low : 0;
      u32 bits = 0;
      HALOCELL_UNROLL
      for (int i = 0; i < kFacts.planes; ++i) bits |= (*this)[plane + i] << i;
      return static_cast<Value>(kLowest + ((bits - kLowest) & ((i64{1} << kFacts.planes) - 1)));
    } else if constexpr (sizeof(Value) == 8) {
      return same_bits<Value>(u64{(*this)[plane + 1]} << 32 | (*this)[plane]);
    } else if constexpr (sizeof(Value) == 4) {
      return same_bits<Value>((*this)[plane]);
    } else {
      return static_cast<Value>((*this)[plane]);
    }
  }

  /// These two are not for bit planes.
  HALOCELL_INLINE void set(int plane, u32 word) const {
    auto* words = const_cast<u32*>(first);
    kIsNarrow ? Widths{kBytePlanes, kHalfPlanes}.store(words, plane, plane_words, cell, word)
              : void(words[plane * plane_words] = word);
  }
  template <class Value>
  HALOCELL_INLINE void set_value(int plane, Value value) const {
    if constexpr (sizeof(Value) == 8) {
      set(plane, static_cast<u32>(same_bits<u64>(value)));
      set(plane + 1, static_cast<u32>(same_bits<u64>(value) >> 32));
    } else if constexpr (sizeof(Value) == 4) {
      set(plane, same_bits<u32>(value));
    } else {
      set(plane, static_cast<u32>(value) & ((1U << 8 * sizeof(Value)) - 1));
    }
  }
};

/// A neighbour's array, of which only the elements that are used are loaded.
template <class Value, int Length, int Field>
struct Elements {
  CellWords words;
  int plane;

  template <class Index>
  HALOCELL_INLINE Value operator[](Index index) const {
    return words.value<Value, Field>(plane + static_cast<int>(Bounds<Value[Length]>::checked(index, 0)) *
                                                 FieldNumber<Field>::kPlanes);
  }
};

/// So that a fault has its line.
template <class Value, int Length, int Field>
struct Bounds<Elements<Value, Length, Field>> : Bounds<Value[Length]> {};

/// One cell's place among the layers, of which only those that are used are loaded.
struct LayerCell {
  LayerGrid grid;
  i64 index;

  /// `place` is on the grid. A block that holds only a part of a torus may have it a turn away.
  HALOCELL_INLINE LayerCell(const FieldGrid& on, const Triple& place) : grid(on.layers) {
    const auto along = [](i64 at, i64 corner, i64 size, bool is_part) {
      const i64 stepped = at - corner - kReach;
      return at - corner + (!is_part ? 0 : stepped < 0 ? size : stepped >= size ? -size : 0);
    };
    index = along(place.x, grid.corner.x, on.size.x, kCutsTorusX);
    if constexpr (kDimensions > 1) index += along(place.y, grid.corner.y, on.size.y, kCutsTorusY) * grid.row_cells;
    if constexpr (kDimensions > 2) index += along(place.z, grid.corner.z, on.size.z, kCutsTorusZ) * grid.slice_cells;
  }

  HALOCELL_INLINE LayerCell moved(int dx, int dy, int dz) const {
    LayerCell other = *this;
    other.index += dz * grid.slice_cells + dy * grid.row_cells + dx;
    return other;
  }

  template <class Value>
  HALOCELL_INLINE Value value(int bytes_before) const {
    return reinterpret_cast<const Value*>(grid.values + bytes_before * grid.layer_cells)[index];
  }
};

struct Cell {
#define HALOCELL_SCALAR(type, name, index, plane) type name;
#define HALOCELL_ARRAY(type, name, index, plane, length) type name[length];
  HALOCELL_FIELDS
#undef HALOCELL_SCALAR
#undef HALOCELL_ARRAY

#if HALOCELL_HAS_LAYERS
#define HALOCELL_LAYER(type, name, index, bytes_before) const type name = 0;
  HALOCELL_LAYERS
#undef HALOCELL_LAYER

#define HALOCELL_SCALAR(type, name, index, plane) this->name = other.name;
#define HALOCELL_ARRAY(type, name, index, plane, length) \
  HALOCELL_UNROLL for (int i = 0; i < (length); ++i) this->name[i] = other.name[i];
  /// Fields move from cell to cell, and layers stay.
  HALOCELL_INLINE Cell& operator=(const Cell& other) {
    HALOCELL_FIELDS
    return *this;
  }
#undef HALOCELL_SCALAR
#undef HALOCELL_ARRAY
#endif
};

/// A cell as it was before this phase.
struct Neighbour {
#define HALOCELL_SCALAR(type, name, index, plane) type name;
#define HALOCELL_ARRAY(type, name, index, plane, length) Elements<type, length, index> name;
#define HALOCELL_LAYER(type, name, index, bytes_before) type name;
  HALOCELL_FIELDS
  HALOCELL_LAYERS
#undef HALOCELL_LAYER
#undef HALOCELL_SCALAR
#undef HALOCELL_ARRAY

#define HALOCELL_SCALAR(type, name, index, plane) whole.name = this->name;
#define HALOCELL_ARRAY(type, name, index, plane, length) \
  HALOCELL_UNROLL for (int i = 0; i < (length); ++i) whole.name[i] = this->name[i];
  HALOCELL_INLINE operator Cell() const {
#if HALOCELL_HAS_LAYERS
#define HALOCELL_LAYER(type, name, index, bytes_before) .name = this->name,
    Cell whole{HALOCELL_LAYERS};
#undef HALOCELL_LAYER
#else
    Cell whole;
#endif
    HALOCELL_FIELDS
    return whole;
  }
#undef HALOCELL_SCALAR
#undef HALOCELL_ARRAY
};

#define HALOCELL_SCALAR(type, name, index, plane) words.value<type, index>(plane),
#define HALOCELL_ARRAY(type, name, index, plane, length) {words, plane},
#define HALOCELL_LAYER(type, name, index, bytes_before) layers.value<type>(bytes_before),
/// With its layers at 0.
HALOCELL_INLINE Neighbour neighbour_in(const CellWords& words) { return {HALOCELL_FIELDS}; }
HALOCELL_INLINE Neighbour neighbour_in(const CellWords& words, const LayerCell& layers) {
  return {HALOCELL_FIELDS HALOCELL_LAYERS};
}
#undef HALOCELL_LAYER
#undef HALOCELL_SCALAR
#undef HALOCELL_ARRAY

#define HALOCELL_SCALAR(type, name, index, plane) visit(FieldNumber<index>{}, plane, cell.name);
#define HALOCELL_ARRAY(type, name, index, plane, length) \
  HALOCELL_UNROLL for (int i = 0; i < (length); ++i)     \
      visit(FieldNumber<index>{}, (plane) + i * facts_of(index).planes, cell.name[i]);
/// Calls `visit(field, first plane, value)`.
template <class AnyCell, class Visit>
HALOCELL_INLINE void for_each_value(const AnyCell& cell, const Visit& visit){HALOCELL_FIELDS}
#undef HALOCELL_SCALAR
#undef HALOCELL_ARRAY

HALOCELL_INLINE void store_cell(const CellWords& words, const Cell& cell, u64 skipped_fields = 0) {
  for_each_value(cell, [&](auto field, int plane, auto value) HALOCELL_INLINE_LAMBDA {
    if ((skipped_fields >> field.kIndex & 1) == 0) words.set_value(plane, value);
  });
}

}  // namespace halocell::kernel
