// The floats of a few cells side by side: a GPU thread's, or a CPU's vector.
#pragma once

#include "kernels/fields/templates/fields.hpp"
#include "kernels/generated_sweep_config.hpp"

namespace halocell::kernel {

#ifdef __CUDACC_RTC__
struct alignas(4 * kColumns) Floats {
  float lanes[kColumns];

  HALOCELL_INLINE float operator[](int lane) const { return lanes[lane]; }
};

template <class LaneAt>
HALOCELL_INLINE Floats floats_of(const LaneAt& lane_at) {
  Floats made;
  HALOCELL_UNROLL
  for (int i = 0; i < kColumns; ++i) made.lanes[i] = lane_at(i);
  return made;
}

HALOCELL_INLINE Floats operator+(Floats a, Floats b) {
  return floats_of([&](int i) { return a[i] + b[i]; });
}
HALOCELL_INLINE Floats fused(float weight, Floats values, Floats sums) {
  return floats_of([&](int i) { return fused(weight, values[i], sums[i]); });
}

/// `first` is aligned as Floats are. With a constant `dx`, whole Floats are loaded, and shared between calls.
template <class Value, bool IsConstant, class Stored>
HALOCELL_INLINE Floats load_floats(const Stored* first, int dx) {
  return floats_of([&](int i) {
    const int lane = (dx + i) & (kColumns - 1);
    if constexpr (IsConstant && Value(0.5) != 0 && kColumns == 2) {
      const float2 pair = __ldg(reinterpret_cast<const float2*>(first + (dx + i - lane)));
      return lane == 0 ? pair.x : pair.y;
    } else if constexpr (IsConstant && Value(0.5) != 0 && kColumns == 4) {
      const float4 four = __ldg(reinterpret_cast<const float4*>(first + (dx + i - lane)));
      return lane == 0 ? four.x : lane == 1 ? four.y : lane == 2 ? four.z : four.w;
    } else {
      return static_cast<float>(static_cast<Value>(__ldg(first + dx + i)));
    }
  });
}
#else
typedef float Floats __attribute__((vector_size(4 * kColumns)));

HALOCELL_INLINE Floats fused(float weight, Floats values, Floats sums) {
  const Floats weights = weight - Floats{};
#if __has_builtin(__builtin_elementwise_fma)
  return __builtin_elementwise_fma(weights, values, sums);
#elif defined(__AVX512F__)
  return __builtin_ia32_vfmaddps512_mask(weights, values, sums, 0xFFFF, 4);
#elif defined(__FMA__)
  return __builtin_ia32_vfmaddps256(weights, values, sums);
#else
  for (int i = 0; i < kColumns; ++i) sums[i] = fused(weights[i], values[i], sums[i]);
  return sums;
#endif
}

template <class Value, bool IsConstant, class Stored>
HALOCELL_INLINE Floats load_floats(const Stored* first, int dx) {
  typedef Stored Loaded __attribute__((vector_size(sizeof(Stored) * kColumns)));
  typedef Value Values __attribute__((vector_size(sizeof(Value) * kColumns)));
  Loaded loaded;
  __builtin_memcpy(&loaded, first + dx, sizeof loaded);
  return __builtin_convertvector(__builtin_convertvector(loaded, Values), Floats);
}
#endif

/// The cells from `offset` on, which need not be in the box.
struct CellRow {
  const FieldBox& box;
  i64 offset;

  template <class Sum>
  HALOCELL_INLINE const typename Sum::Stored* first() const {
    return reinterpret_cast<const typename Sum::Stored*>(
        reinterpret_cast<const char*>(box.from) +
        Widths{kBytePlanes, kHalfPlanes}.offset(Sum::kPlane, box.plane_words, box.first_cell + offset));
  }

  /// What the weight at dx multiplies.
  template <class Sum, bool IsConstant = true>
  HALOCELL_INLINE Floats term(int dx, int dz) const {
    const auto* cells = first<Sum>() + dz * box.slice_cells;
    const Floats values = load_floats<typename Sum::Value, IsConstant>(cells, dx);
    return -dx > Sum::kLastX ? values + load_floats<typename Sum::Value, IsConstant>(cells, -dx) : values;
  }
};

}  // namespace halocell::kernel
