// Lets one source serve GPUs and CPUs. A kernel is run by teams: a block of threads on a GPU, and one thread on a CPU.
#pragma once

#include "kernels/common/templates/portable.hpp"

// HALOCELL_TEAM_ENTRY(name, Task) begins a kernel, whose body has `task` and the number of its `team`.
// HALOCELL_TEAM_MEMORY marks a variable that a team's members share.
#ifdef __CUDACC_RTC__
#define HALOCELL_TEAM_MEMORY __shared__
#define HALOCELL_TEAM_ENTRY(name, Task)                                                          \
  HALOCELL_INLINE void name##_body(const Task& task, i64 team);                                  \
  extern "C" __global__ void __launch_bounds__(HALOCELL_TEAM_SIZE, HALOCELL_TEAMS_PER_PROCESSOR) \
      name(const __grid_constant__ Task task) {                                                  \
    name##_body(task, blockIdx.x);                                                               \
  }                                                                                              \
  HALOCELL_INLINE void name##_body(const Task& task, i64 team)
#else
#define HALOCELL_TEAM_MEMORY
#define HALOCELL_TEAM_ENTRY(name, Task)                                  \
  static void name##_body(const Task& task, i64 team);                   \
  extern "C" void name(const Task* task, i64, i64 first, i64 end) {      \
    for (i64 team = first; team < end; ++team) name##_body(*task, team); \
  }                                                                      \
  static void name##_body(const Task& task, i64 team)
#endif

namespace halocell::kernel {

// meet() waits for all members, which then see each other's writes. Both kinds of add give the value from before.
#ifdef __CUDACC_RTC__
inline constexpr int kTeamSize = HALOCELL_TEAM_SIZE;
HALOCELL_INLINE int member() { return static_cast<int>(threadIdx.x); }
HALOCELL_INLINE void meet() { __syncthreads(); }

template <class Number>
HALOCELL_INLINE Number add_among_teams(Number* total, Number value) {
  return atomicAdd(total, value);
}
HALOCELL_INLINE u32 add_within_team(u32* total, u32 value) { return atomicAdd(total, value); }

/// All members call it.
HALOCELL_INLINE void lower_within_team(int* least, int value) {
  for (int distance = 16; distance > 0; distance /= 2) value = ::min(value, __shfl_down_sync(~0U, value, distance));
  if (member() % 32 == 0) atomicMin(least, value);
}

HALOCELL_INLINE double square_root(double value) { return sqrt(value); }
HALOCELL_INLINE i64 nearest_whole(double value) { return __double2ll_rn(value); }
HALOCELL_INLINE u64 bits_of(double value) { return __double_as_longlong(value); }
HALOCELL_INLINE double double_of(u64 bits) { return __longlong_as_double(bits); }
#else
inline constexpr int kTeamSize = 1;
HALOCELL_INLINE int member() { return 0; }
HALOCELL_INLINE void meet() {}

template <class Number>
HALOCELL_INLINE Number add_among_teams(Number* total, Number value) {
  return __atomic_fetch_add(total, value, __ATOMIC_RELAXED);
}
HALOCELL_INLINE u32 add_within_team(u32* total, u32 value) { return (*total += value) - value; }

HALOCELL_INLINE void lower_within_team(int* least, int value) { *least = value < *least ? value : *least; }

HALOCELL_INLINE double square_root(double value) { return __builtin_sqrt(value); }
HALOCELL_INLINE i64 nearest_whole(double value) { return __builtin_llrint(value); }
HALOCELL_INLINE u64 bits_of(double value) { return __builtin_bit_cast(u64, value); }
HALOCELL_INLINE double double_of(u64 bits) { return __builtin_bit_cast(double, bits); }
#endif

}  // namespace halocell::kernel
