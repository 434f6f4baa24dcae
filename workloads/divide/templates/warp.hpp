// 32 lanes in step: a warp on a GPU, and a loop on a CPU, whose lanes' chains of arithmetic then overlap.
#pragma once

#include "workloads/common/templates/team.hpp"
#include "workloads/divide/templates/arithmetic.hpp"

namespace halocell::kernel::division {

// each_lane(work) calls work(lane). Within it, all lanes or none call of(), and a value that is being set may be read
// only from higher lanes. each_run<the most words>(words, work) covers so many words of each lane with calls of
// work(lane, first, end), in the order that suits memory, and all lanes then see what it wrote. load_run and store_run
// copy a run between the tile and memory, where it has only `there` words from `offset` on. fetch_soon(words, offset,
// count) is a hint for a CPU, which has no other warp to run while it waits for memory. each_warp(...) calls work(warp,
// its place in the team).
#ifdef __CUDACC_RTC__
inline constexpr int kWarpsAtOnce = kTeamSize / kWarp;
using Offset = int;

template <class Value>
struct PerLane {
  HALOCELL_INLINE Value& operator[](int) { return value; }
  HALOCELL_INLINE Value of(int lane) const { return __shfl_sync(~0U, value, lane % kWarp); }
  Value value;
};

HALOCELL_INLINE void each_lane(const auto& work) { work(static_cast<int>(threadIdx.x % kWarp)); }

template <unsigned Words>
HALOCELL_INLINE void each_run(int, const auto& work) {
  __syncwarp();
  HALOCELL_UNROLL
  for (unsigned i = 0; i < Words; ++i) {
    const unsigned place = i * kWarp + threadIdx.x % kWarp;
    work(place / Words, place % Words, place % Words + 1);
  }
  __syncwarp();
}

template <class Word>
HALOCELL_INLINE void load_run(Word* to, const Word* from, i64 offset, Offset there, int i, int) {
  to[i] = i < there ? __ldg(from + (offset + i)) : 0;
}

template <class Word>
HALOCELL_INLINE void store_run(Word* to, const Word* from, i64 offset, Offset there, int i, int) {
  const Word word = from[i];
  if (i < there) to[offset + i] = word;
}

HALOCELL_INLINE void fetch_soon(const void*, i64, int) {}

HALOCELL_INLINE void each_warp(i64 team, int, i64 warps, const auto& work) {
  const int place = threadIdx.x / kWarp;
  if (const i64 warp = team * kWarpsAtOnce + place; warp < warps) work(warp, place);
}
#define HALOCELL_EACH_WORD HALOCELL_UNROLL
#else
inline constexpr int kWarpsAtOnce = 1;
using Offset = i64;

template <class Value>
struct PerLane {
  HALOCELL_INLINE Value& operator[](int lane) { return values[lane]; }
  HALOCELL_INLINE Value of(int lane) const { return values[lane & (kWarp - 1)]; }
  Value values[kWarp];
};

HALOCELL_INLINE void each_lane(const auto& work) {
  _Pragma("GCC unroll 2") for (int lane = 0; lane < kWarp; ++lane) work(lane);
}

template <unsigned>
HALOCELL_INLINE void each_run(int words, const auto& work) {
  for (int lane = 0; lane < kWarp; ++lane) work(lane, 0, words);
}

template <class Word>
HALOCELL_INLINE void load_run(Word* to, const Word* from, i64 offset, Offset there, int, int end) {
  int i = 0;
  for (; i < end && i < there; ++i) to[i] = from[offset + i];
  for (; i < end; ++i) to[i] = 0;
}

template <class Word>
HALOCELL_INLINE void store_run(Word* to, const Word* from, i64 offset, Offset there, int, int end) {
  for (int i = 0; i < end && i < there; ++i) to[offset + i] = from[i];
}

template <class Word>
HALOCELL_INLINE void fetch_soon(const Word* words, i64 offset, int count) {
  constexpr int kLineWords = 64 / sizeof(Word);
  for (int i = 0; i < count; i += kLineWords)
    __builtin_prefetch(reinterpret_cast<const void*>(reinterpret_cast<u64>(words) + (offset + i) * sizeof(Word)), 0, 2);
}

HALOCELL_INLINE void each_warp(i64 team, int team_warps, i64 warps, const auto& work) {
  for (i64 warp = team * team_warps; warp < least((team + 1) * team_warps, warps); ++warp) work(warp, 0);
}
#define HALOCELL_EACH_WORD HALOCELL_ROLLED
#endif

/// Each group of `lanes` starts with scaled remainders of its lanes' own words. A lane ends with that of its own and
/// all above them. `divisor_of` points to a lane's.
template <class Word>
HALOCELL_INLINE void scan(PerLane<Word>& remainder, int lanes, const auto& divisor_of) {
  HALOCELL_EACH_WORD
  for (int round = 0; round < kMaxRounds; ++round) {
    if (lanes <= 1 << round) break;
    each_lane([&](int lane) HALOCELL_INLINE_LAMBDA {
      const Word above = remainder.of(lane + (1 << round));
      const Divisor<Word>& d = *divisor_of(lane);
      if ((lane & (lanes - 1)) + (1 << round) < lanes)
        remainder[lane] = d.multiply_add(above, d.weights[round], remainder[lane]);
    });
  }
}

}  // namespace halocell::kernel::division
