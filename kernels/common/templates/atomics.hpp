// Results that many threads share. A warp makes one atomic access for all its threads, so each of them must call.
#pragma once

#include "kernels/common/templates/portable.hpp"

namespace halocell::kernel {

HALOCELL_INLINE void add_to(u64* total, u64 value) {
#ifdef __CUDACC_RTC__
  for (int distance = 16; distance > 0; distance /= 2) value += __shfl_down_sync(~0U, value, distance);
  if (threadIdx.x % 32 == 0 && value != 0) atomicAdd(total, value);
#else
  __atomic_fetch_add(total, value, __ATOMIC_RELAXED);
#endif
}

HALOCELL_INLINE void raise_to(u64* most, u64 value) {
#ifdef __CUDACC_RTC__
  for (int distance = 16; distance > 0; distance /= 2) value = ::max(value, __shfl_down_sync(~0U, value, distance));
  if (threadIdx.x % 32 == 0) atomicMax(most, value);
#else
  u64 seen = 0;
  while (seen < value && !__atomic_compare_exchange_n(most, &seen, value, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED))
    continue;
#endif
}

}  // namespace halocell::kernel
