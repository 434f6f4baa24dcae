// What can be measured or shown of a cell, and its fixed-point form, in which any order gives the same sum.
#pragma once

#include "kernels/fields/templates/field_pieces.hpp"

namespace halocell::kernel {

template <class Value>
HALOCELL_INLINE double total_of(const Value& field) {
  return static_cast<double>(field);
}

template <class Value, int Length, int Field>
HALOCELL_INLINE double total_of(const Elements<Value, Length, Field>& field) {
  double total = 0;
  for (int i = 0; i < Length; ++i) total += static_cast<double>(field[i]);
  return total;
}

/// The observables, then the fields and the layers, then the picture, then its red, green and blue.
HALOCELL_INLINE double quantity_at(const Setting& setting, i64 offset, const Triple& place, int quantity) {
  rule::Blocks blocks = setting.blocks(offset, place, Site::kObservingStream, kRadius);
  const Neighbour cell = setting.own(offset, place);
#define HALOCELL_OBSERVABLE(name, index) \
  if (quantity == (index)) return blocks.observable_##name(cell);
#define HALOCELL_SCALAR(type, name, index, ...) \
  if (quantity == kObservables + (index)) return total_of(cell.name);
#define HALOCELL_ARRAY HALOCELL_SCALAR
  HALOCELL_OBSERVABLES
  HALOCELL_FIELDS
#define HALOCELL_LAYER HALOCELL_SCALAR
  HALOCELL_LAYERS
#undef HALOCELL_LAYER
#undef HALOCELL_OBSERVABLE
#undef HALOCELL_SCALAR
#undef HALOCELL_ARRAY
#if HALOCELL_HAS_COLOUR
  if (quantity > kPicture) {
    const Rgb colour = blocks.block_colour(cell);
    return quantity == kPicture + 1 ? colour.red : quantity == kPicture + 2 ? colour.green : colour.blue;
  }
#endif
#if HALOCELL_HAS_PICTURE
  return blocks.block_picture(cell);
#else
  return 0;
#endif
}

HALOCELL_INLINE int scale_of(double value) {
  const auto exponent = static_cast<int>(same_bits<u64>(value) >> 52 & 0x7FF);
  return exponent == 0x7FF ? kScaleOfNonFinite : exponent < kMinScale ? kMinScale : (exponent + 7) & ~7;
}

/// Rounded to a multiple of 2^-bits of the scale. 0 for a value that is too large for it.
HALOCELL_INLINE i64 fixed_point(double value, int scale, int bits) {
  if (scale_of(value) > scale || scale == kScaleOfNonFinite) return 0;
  return llrint(value * same_bits<double>(static_cast<u64>(1023 + bits + 1022 - scale) << 52));
}

}  // namespace halocell::kernel
