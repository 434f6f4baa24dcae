// 32 lanes in step: a warp on a GPU, and a loop on a CPU, whose lanes' chains of arithmetic then overlap.
//
// - each_warp(warps, work) calls work(warp) for a team's warps.
// - each_lane(work) calls work(lane). In it, all lanes or none call of(), and a value that is being set may be read
//   only from higher lanes.
// - each_word<Pitch, By>(words, count, state, begin, work) calls begin(lane), and then work(lane, a word's address, the
//   lane's state) for so many words that lie `By` apart. Lane 0 starts at `words`, and each next one `Pitch` further.
// - first_lane_where(test) gives the first lane that passes, or 32. Later ones may not be tested.
// - fetch_soon(words, offset, count) is a hint for a CPU, which has no other warp to run while it waits for memory.
// - announce() and overhear() write and read a word that other teams watch. They order no other access.
#pragma once

#include "workloads/common/templates/team.hpp"
#include "workloads/divide/templates/tasks.hpp"

namespace halocell::kernel::division {

#ifdef __CUDACC_RTC__
inline constexpr int kWarpsAtOnce = kTeamWarps;

template <class Value>
struct PerLane {
  HALOCELL_INLINE Value& operator[](int) { return value; }
  HALOCELL_INLINE Value of(int lane) const { return __shfl_sync(~0U, value, lane % kWarp); }
  Value value;
};

template <class Value>
using PerWarp = PerLane<Value>;

HALOCELL_INLINE int own_lane() { return static_cast<int>(threadIdx.x % kWarp); }
HALOCELL_INLINE void each_warp(int, const auto& work) { work(static_cast<int>(threadIdx.x / kWarp)); }
HALOCELL_INLINE void each_lane(const auto& work) { work(own_lane()); }

HALOCELL_INLINE void in_first_lane(const auto& work) {
  if (own_lane() == 0) work();
}

template <int Pitch, int By>
HALOCELL_INLINE void each_word(auto* words, int count, auto& state, const auto& begin, const auto& work) {
  begin(own_lane());
  HALOCELL_UNROLL
  for (int n = 0; n < count; ++n) work(own_lane(), words + own_lane() * Pitch + n * By, state.value);
}

HALOCELL_INLINE int first_lane_where(const auto& test) { return __clz(__brev(__ballot_sync(~0U, test(own_lane())))); }

HALOCELL_INLINE void fetch_soon(const void*, i64, int) {}

template <class Word>
HALOCELL_INLINE void announce(Word* at, Word word) {
  *static_cast<volatile Word*>(at) = word;
}

template <class Word>
HALOCELL_INLINE Word overhear(const Word* at) {
  return *static_cast<const volatile Word*>(at);
}

HALOCELL_INLINE void let_others_run() {}
#define HALOCELL_EACH_ROUND HALOCELL_UNROLL
#else
inline constexpr int kWarpsAtOnce = 1;

template <class Value>
struct PerLane {
  HALOCELL_INLINE Value& operator[](int lane) { return values[lane]; }
  HALOCELL_INLINE Value of(int lane) const { return values[lane & (kWarp - 1)]; }
  Value values[kWarp];
};

template <class Value>
using PerWarp = Value[kTeamWarps];

HALOCELL_INLINE void each_warp(int warps, const auto& work) {
  HALOCELL_ROLLED
  for (int warp = 0; warp < warps; ++warp) work(warp);
}

HALOCELL_INLINE void each_lane(const auto& work) {
  for (int lane = 0; lane < kWarp; ++lane) work(lane);
}

HALOCELL_INLINE void in_first_lane(const auto& work) { work(); }

/// A few lanes at a time keep their states in registers.
template <int Pitch, int By, class State>
HALOCELL_INLINE void each_word(auto* words, int count, PerLane<State>& state, const auto& begin, const auto& work) {
  constexpr int kTogether = 4;
  HALOCELL_ROLLED
  for (int first = 0; first < kWarp; first += kTogether, words += kTogether * Pitch) {
    State held[kTogether];
    HALOCELL_UNROLL
    for (int k = 0; k < kTogether; ++k) begin(first + k), held[k] = state[first + k];
    HALOCELL_ROLLED
    for (auto* word = words; word != words + count * By; word += By) {
      asm("" : "+r"(word));  // Or the compiler spends a register on each lane's address.
      HALOCELL_UNROLL
      for (int k = 0; k < kTogether; ++k) work(first + k, word + k * Pitch, held[k]);
    }
    HALOCELL_UNROLL
    for (int k = 0; k < kTogether; ++k) state[first + k] = held[k];
  }
}

HALOCELL_INLINE int first_lane_where(const auto& test) {
  int lane = 0;
  while (lane < kWarp && !test(lane)) ++lane;
  return lane;
}

template <class Word>
HALOCELL_INLINE void fetch_soon(const Word* words, i64 offset, int count) {
  constexpr int kLineWords = 64 / sizeof(Word);
  for (int i = 0; i < count; i += kLineWords)
    __builtin_prefetch(reinterpret_cast<const void*>(reinterpret_cast<u64>(words) + (offset + i) * sizeof(Word)), 0, 2);
}

template <class Word>
HALOCELL_INLINE void announce(Word* at, Word word) {
  __atomic_store_n(at, word, __ATOMIC_RELAXED);
}

template <class Word>
HALOCELL_INLINE Word overhear(const Word* at) {
  return __atomic_load_n(at, __ATOMIC_RELAXED);
}

/// The thread that is waited for may need this core.
extern "C" int sched_yield();
HALOCELL_INLINE void let_others_run() { sched_yield(); }
#define HALOCELL_EACH_ROUND HALOCELL_ROLLED
#endif

}  // namespace halocell::kernel::division
