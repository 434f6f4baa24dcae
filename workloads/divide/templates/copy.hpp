// Copies between memory and a warp's tile, in the order that suits memory, whichever words a lane wants.
#pragma once

#include "workloads/divide/templates/warp.hpp"

namespace halocell::kernel::division {

using Word = HALOCELL_WORD;

/// From one lane's words in a tile to the next's. It is odd, so that lanes meet in no bank of shared memory. Cyclic
/// reduction gives neighbouring words to neighbouring lanes, so it leaves no gaps within a row.
inline constexpr int kTilePitch = HALOCELL_TILE_LANE_WORDS | 1;
inline constexpr int kTileWords = kWarp * kTilePitch;

/// What memory has of a tile: so many rows that begin `stride` words apart, and so many words of each. Zeros stand for
/// the rest of those rows. It may have more words than the tile takes, or fewer than none.
struct Extent {
  int rows;
  int stride;
  int words;
};

#ifdef __CUDACC_RTC__
// A GPU's kernels are compiled for one form, and a CPU's for all.
HALOCELL_INLINE constexpr Form compiled(const Form&) {
  return {static_cast<Method>(HALOCELL_METHOD), HALOCELL_LANES, HALOCELL_TILE_LANE_WORDS};
}

/// Hides a value from the compiler, which would otherwise fold the constants that are added to it into many registers.
template <class Value>
HALOCELL_INLINE Value hidden(Value value) {
  if constexpr (sizeof value == 8) {
    asm volatile("" : "+l"(value));
  } else {
    asm volatile("" : "+r"(value));
  }
  return value;
}

/// The place in a tile of its word `run` + `lane`, where `run` is a constant multiple of 32.
HALOCELL_INLINE int place_in_tile(int run, int lane) {
  constexpr Form kForm = compiled({});
  constexpr int kLanes = kForm.method == kTakahashi ? kForm.lanes : 1;
  constexpr int kUnbroken = kLanes * kForm.lane_words;
  const auto gaps = [](u32 words) { return static_cast<int>(words / kUnbroken); };
  const bool is_even = kWarp % kUnbroken == 0 || kUnbroken % kWarp == 0;
  return run + lane +
         (is_even ? run / kUnbroken + gaps(lane) : gaps(run + lane)) * kLanes * (kTilePitch - kForm.lane_words);
}

/// Calls copy(a word's place in the tile, its address, whether the tile has it, whether memory has it), with
/// neighbouring words for neighbouring lanes. It has no branch within, and nearly all offsets are constants.
template <class Pointer>
HALOCELL_INLINE void each_copy(Pointer memory, const Extent& extent, const auto& copy) {
  constexpr int kSegment = HALOCELL_LANES * HALOCELL_TILE_LANE_WORDS;
  constexpr int kRows = kWarp / HALOCELL_LANES;
  const int lane = hidden(own_lane());
  Pointer words = hidden(memory + lane);
  __syncwarp();
  if (extent.rows == kRows && extent.words >= kSegment && (kRows == 1 || extent.stride == kSegment)) {
    HALOCELL_UNROLL
    for (int run = 0; run < kRows * kSegment; run += kWarp) copy(place_in_tile(run, lane), words + run, true, true);
    return;
  }
  const int there = ::min(extent.words, kSegment);
  HALOCELL_UNROLL
  for (int row = 0; row < kRows; ++row, words = hidden(words + extent.stride)) {
    HALOCELL_UNROLL
    for (int run = 0; run < kSegment; run += kWarp) {
      const bool is_held = run + kWarp <= kSegment || lane < kSegment - run;
      copy(place_in_tile(run, is_held ? lane : 0) + row * HALOCELL_LANES * kTilePitch, words + run, is_held,
           row < extent.rows & lane < there - run);
    }
  }
}

HALOCELL_INLINE void load(Word* tile, const Form&, const Word* from, const Extent& extent) {
#if __CUDA_ARCH__ >= 800
  // These copies pass through no register, so a whole tile is on its way at once.
  const auto start = static_cast<u32>(__cvta_generic_to_shared(tile));
  each_copy(from, extent, [&](int place, const Word* word, bool is_held, bool is_there) {
    constexpr u32 kBytes = sizeof(Word);
    asm volatile("{ .reg .pred held; setp.ne.u32 held, %4, 0; @held cp.async.ca.shared.global [%0], [%1], %2, %3; }"
                 :
                 : "r"(start + place * kBytes), "l"(word), "n"(kBytes), "r"(is_there ? kBytes : 0), "r"(u32{is_held})
                 : "memory");
  });
  asm volatile("cp.async.wait_all;" : : : "memory");
#else
  each_copy(from, extent, [&](int place, const Word* word, bool is_held, bool is_there) {
    const Word value = is_there ? __ldg(word) : 0;
    if (is_held) tile[place] = value;
  });
#endif
  __syncwarp();
}

HALOCELL_INLINE void store(const Word* tile, const Form&, Word* to, const Extent& extent) {
  each_copy(to, extent, [&](int place, Word* word, bool, bool is_there) {
    __builtin_assume(__isGlobal(word));
    const Word value = tile[place];
    if (is_there) *word = value;
  });
}
#else
HALOCELL_INLINE Form compiled(const Form& form) { return form; }

/// Calls copy(a lane's place in the tile, its place in memory, the words that are there).
HALOCELL_INLINE void each_copy(const Form& form, const Extent& extent, const auto& copy) {
  const int pitch = form.method == kTakahashi ? form.lane_words : kTilePitch;
  for (int place = 0; place < form.lanes; ++place) {
    const int skipped = place * form.lane_words;
    const auto there = static_cast<int>(greatest(least(extent.words - skipped, form.lane_words), 0));
    for (int row = 0; row < extent.rows; ++row)
      copy(row * form.lanes * kTilePitch + place * pitch, row * extent.stride + skipped, there);
  }
}

HALOCELL_INLINE void copy_words(Word* __restrict to, const Word* __restrict from, int count) {
  constexpr int kAtOnce = 32 / sizeof(Word);
  if (count < kAtOnce) {
    HALOCELL_UNROLL
    for (int i = 0; i < kAtOnce - 1; ++i) {
      if (i < count) to[i] = from[i];
    }
    return;
  }
  // The last copy may overlap the one before it.
  HALOCELL_UNROLL
  for (int i = 0; i < HALOCELL_TILE_LANE_WORDS - kAtOnce; i += kAtOnce) {
    if (i >= count - kAtOnce) break;
    __builtin_memcpy(to + i, from + i, kAtOnce * sizeof(Word));
  }
  __builtin_memcpy(to + count - kAtOnce, from + count - kAtOnce, kAtOnce * sizeof(Word));
}

HALOCELL_INLINE void load(Word* tile, const Form& form, const Word* from, const Extent& extent) {
  each_copy(form, extent, [&](int place, int offset, int there) HALOCELL_INLINE_LAMBDA {
    copy_words(tile + place, from + offset, there);
    for (int i = there; i < form.lane_words; ++i) tile[place + i] = 0;
  });
  // Lanes without a row work for nothing, but on words that have been set.
  for (int i = extent.rows * form.lanes * kTilePitch; i < kTileWords; ++i) tile[i] = 0;
}

HALOCELL_INLINE void store(const Word* tile, const Form& form, Word* to, const Extent& extent) {
  each_copy(form, extent, [&](int place, int offset, int there) HALOCELL_INLINE_LAMBDA {
    copy_words(to + offset, tile + place, there);
  });
}
#endif

}  // namespace halocell::kernel::division
