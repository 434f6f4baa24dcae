// The floats that one instruction takes: a vector of cells on a CPU, and one of a thread's columns on a GPU.
#pragma once

#include "kernels/fields/templates/fields.hpp"
#include "kernels/generated_sweep_config.hpp"

namespace halocell::kernel {

// Loads and products are macros, since a compiler takes minutes to inline thousands of calls into one function.
#ifdef __CUDACC_RTC__
using Floats = float;
#define HALOCELL_FUSED __fmaf_rn
#define HALOCELL_LOAD(Sum, cells) static_cast<float>(static_cast<typename Sum::Value>(__ldg(cells)))

/// `cells` are those of this column of a thread. All its columns are loaded at once, and calls share those loads.
template <class Sum>
HALOCELL_INLINE float shared_load(const typename Sum::Stored* cells, int column, int dx) {
  constexpr bool kIsFloat = static_cast<typename Sum::Value>(0.5) != 0;
  const int lane = (column + dx) & (kColumns - 1);
  if constexpr (kIsFloat && kColumns == 2) {
    const float2 pair = __ldg(reinterpret_cast<const float2*>(cells + (dx - lane)));
    return lane == 0 ? pair.x : pair.y;
  } else if constexpr (kIsFloat && kColumns == 4) {
    const float4 four = __ldg(reinterpret_cast<const float4*>(cells + (dx - lane)));
    return lane == 0 ? four.x : lane == 1 ? four.y : lane == 2 ? four.z : four.w;
  } else {
    return HALOCELL_LOAD(Sum, cells + dx);
  }
}
#define HALOCELL_LOAD_AT(dx) \
  (kColumns == 1 ? HALOCELL_LOAD(Sum, cells + (dx)) : shared_load<Sum>(cells, row.column, dx))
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

template <class Value>
struct Unaligned {
  typedef Value Vector __attribute__((vector_size(sizeof(Value) * kColumns), aligned(1)));
};
#define HALOCELL_LOAD(Sum, cells)                                                                                    \
  __builtin_convertvector(__builtin_convertvector(*(const typename Unaligned<typename Sum::Stored>::Vector*)(cells), \
                                                  typename Unaligned<typename Sum::Value>::Vector),                  \
                          Floats)
#define HALOCELL_LOAD_AT(dx) HALOCELL_LOAD(Sum, cells + (dx))
#endif

/// The cells from `offset + column` on, which need not be in the box.
struct CellRow {
  const FieldBox& box;
  i64 offset;
  int column = 0;

  template <class Sum>
  HALOCELL_INLINE const typename Sum::Stored* first(int dz = 0) const {
    using Stored = typename Sum::Stored;
    const void* cells = reinterpret_cast<const char*>(box.from) +
                        Widths{kBytePlanes, kHalfPlanes}.offset(Sum::kPlane, box.plane_words,
                                                                box.first_cell + offset + dz * box.slice_cells);
    return static_cast<const Stored*>(cells) + column;
  }
};

}  // namespace halocell::kernel
