// The floats that one instruction takes: a vector of cells on a CPU, and one of a thread's columns on a GPU.
#pragma once

#include "kernels/fields/templates/fields.hpp"
#include "kernels/generated_sweep_config.hpp"

namespace halocell::kernel {

// HALOCELL_FUSED is a macro, since a compiler takes minutes to inline thousands of calls into one function.
#ifdef __CUDACC_RTC__
using Floats = float;
#define HALOCELL_FUSED __fmaf_rn

/// `first` is aligned to a thread's columns. With a constant `dx`, so many are loaded at once, and shared between
/// calls.
template <class Value, bool IsConstant, class Stored>
HALOCELL_INLINE float load_floats(const Stored* first, int dx) {
  const int lane = dx & (kColumns - 1);
  if constexpr (IsConstant && Value(0.5) != 0 && kColumns == 2) {
    const float2 pair = __ldg(reinterpret_cast<const float2*>(first + (dx - lane)));
    return lane == 0 ? pair.x : pair.y;
  } else if constexpr (IsConstant && Value(0.5) != 0 && kColumns == 4) {
    const float4 four = __ldg(reinterpret_cast<const float4*>(first + (dx - lane)));
    return lane == 0 ? four.x : lane == 1 ? four.y : lane == 2 ? four.z : four.w;
  } else {
    return static_cast<float>(static_cast<Value>(__ldg(first + dx)));
  }
}
#else
typedef float Floats __attribute__((vector_size(4 * kColumns)));

#if __has_builtin(__builtin_elementwise_fma)
#define HALOCELL_FUSED(weight, values, sums) __builtin_elementwise_fma((weight)-Floats{}, values, sums)
#elif defined(__AVX512F__)
#define HALOCELL_FUSED(weight, values, sums) __builtin_ia32_vfmaddps512_mask((weight)-Floats{}, values, sums, 0xFFFF, 4)
#elif defined(__FMA__)
#define HALOCELL_FUSED(weight, values, sums) __builtin_ia32_vfmaddps256((weight)-Floats{}, values, sums)
#else
static_assert(kColumns == 4);
HALOCELL_INLINE Floats fused(float weight, Floats a, Floats b) {
  return Floats{fmaf(weight, a[0], b[0]), fmaf(weight, a[1], b[1]), fmaf(weight, a[2], b[2]), fmaf(weight, a[3], b[3])};
}
#define HALOCELL_FUSED fused
#endif

template <class Value, bool IsConstant, class Stored>
HALOCELL_INLINE Floats load_floats(const Stored* first, int dx) {
  typedef Stored Loaded __attribute__((vector_size(sizeof(Stored) * kColumns)));
  typedef Value Values __attribute__((vector_size(sizeof(Value) * kColumns)));
  Loaded loaded;
  __builtin_memcpy(&loaded, first + dx, sizeof loaded);
  return __builtin_convertvector(__builtin_convertvector(loaded, Values), Floats);
}
#endif

/// The cells from `offset + column` on, which need not be in the box.
struct CellRow {
  const FieldBox& box;
  i64 offset;
  int column = 0;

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
    const Floats values = load_floats<typename Sum::Value, IsConstant>(cells, column + dx);
    return -dx > Sum::kLastX ? values + load_floats<typename Sum::Value, IsConstant>(cells, column - dx) : values;
  }
};

}  // namespace halocell::kernel
