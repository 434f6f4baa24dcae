// The ground that all templates stand on. They are compiled at run time, where no header may be installed,
// so they include nothing from outside the folders of templates.
#pragma once

#ifdef __CUDACC_RTC__
#define HALOCELL_INLINE __device__ __forceinline__
#define HALOCELL_ROUTINE HALOCELL_INLINE
#define HALOCELL_RARE __device__ __noinline__
#define HALOCELL_UNROLL _Pragma("unroll")
#define HALOCELL_ROLLED _Pragma("unroll 1")
#define HALOCELL_INLINE_LAMBDA
#define HALOCELL_INDEPENDENT
#else
#define HALOCELL_INLINE inline __attribute__((always_inline))
// A host compiler takes a second over each inlined copy of a long loop.
#define HALOCELL_ROUTINE __attribute__((noinline))
#define HALOCELL_RARE inline __attribute__((noinline, cold))
#define HALOCELL_UNROLL _Pragma("GCC unroll 32")
#define HALOCELL_ROLLED _Pragma("GCC unroll 1")
#define HALOCELL_INLINE_LAMBDA __attribute__((always_inline))
#ifdef __clang__
#define HALOCELL_INDEPENDENT _Pragma("clang loop vectorize(assume_safety)")
#else
#define HALOCELL_INDEPENDENT _Pragma("GCC ivdep")
#endif
#endif

namespace halocell::kernel {

using u32 = unsigned;
using u64 = unsigned long long;
using i64 = long long;

struct Rectangle {
  i64 left, top, right, bottom;
};

struct Triple {
  i64 x, y, z;
};

HALOCELL_INLINE i64 least(i64 a, i64 b) { return a < b ? a : b; }
HALOCELL_INLINE i64 greatest(i64 a, i64 b) { return a > b ? a : b; }

HALOCELL_INLINE i64 wrapped(i64 place, i64 size) {
  return static_cast<u64>(place) < static_cast<u64>(size) ? place : (place % size + size) % size;
}

/// The cell that a place shows between two mirrors so far apart. With a size of 0 there are none.
HALOCELL_INLINE i64 mirrored(i64 place, i64 size) {
  const i64 folded = size == 0 ? place : wrapped(place < 0 ? -1 - place : place, 2 * size);
  return size == 0 || folded < size ? folded : 2 * size - 1 - folded;
}

/// What lies along z beyond a replica among stacked ones.
enum Stacking { kNotStacked, kStackWraps, kStackMirrors, kStackIsConstant };

/// How many slices on from a replica's slice z it has the one that shows `dz` further. Its first slice lies
/// `after_constant` on from the one that stands for a constant edge.
template <int Stacked>
HALOCELL_INLINE i64 slices_to(i64 z, int dz, i64 depth, i64 after_constant) {
  if (Stacked == kNotStacked || (z + dz >= 0 && z + dz < depth)) return dz;
  return (Stacked == kStackWraps     ? wrapped(z + dz, depth)
          : Stacked == kStackMirrors ? mirrored(z + dz, depth)
                                     : -after_constant) -
         z;
}

/// A Word is a u32, or on a host a compiler vector of them.
template <class Word>
constexpr int kLanes = sizeof(Word) / sizeof(u32);  // NOLINT(bugprone-sizeof-expression): a Word may be one u32.

template <class Word>
HALOCELL_INLINE u32& lane(Word& word, int index) {
  return reinterpret_cast<u32*>(&word)[index];
}

template <class Word>
HALOCELL_INLINE u32 lane(const Word& word, int index) {
  return reinterpret_cast<const u32*>(&word)[index];
}

/// Of a word that is not 0.
HALOCELL_INLINE int lowest_one(u32 word) {
#ifdef __CUDACC_RTC__
  return __ffs(static_cast<int>(word)) - 1;
#else
  return __builtin_ctz(word);
#endif
}

HALOCELL_INLINE int count_ones(u32 word) {
#ifdef __CUDACC_RTC__
  return __popc(word);
#else
  return __builtin_popcount(word);
#endif
}

#ifdef __CUDACC_RTC__
/// Starts a line on its way into the second-level cache.
HALOCELL_INLINE void prefetch(const void* address) { asm volatile("prefetch.global.L2 [%0];" : : "l"(address)); }

/// Of so many words. Hidden from the compiler, which would otherwise count in words and scale every address anew.
HALOCELL_INLINE i64 bytes_of(i64 words) {
  i64 bytes = 4 * words;
  asm("" : "+l"(bytes));
  return bytes;
}

template <class Cell>
HALOCELL_INLINE Cell* bytes_on(Cell* words, i64 bytes) {
  return reinterpret_cast<Cell*>(const_cast<char*>(reinterpret_cast<const char*>(words)) + bytes);
}

/// Waits until what was queued before this kernel has ended, and then lets the next kernel set itself up.
HALOCELL_INLINE void await_earlier_work() {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.wait; griddepcontrol.launch_dependents;" : : : "memory");
#endif
}
#endif

/// Bit b of a word is the cell at x = first + (b << shift). These are the bits with left <= x < right.
HALOCELL_INLINE u32 bits_between(i64 left, i64 right, i64 first, int shift) {
  const auto bits_before = [&](i64 x) {
    const i64 count = (greatest(x - first, 0) + (1 << shift) - 1) >> shift;
    return count >= 32 ? ~0U : (1U << count) - 1;
  };
  return bits_before(right) & ~bits_before(left);
}

/// A launch takes the six faces of a block, or the boxes of it that are not skipped. Their descriptions must fit in a
/// kernel's arguments.
inline constexpr int kMaxSweeps = 24;
inline constexpr u64 kMaxArgumentBytes = 4096;

}  // namespace halocell::kernel
