// Where deposits go: straight to the device's sums, or first to a team's own window of them.
// A window covers the cells that a chunk's particles were in a step ago, and those that they can have reached.
#pragma once

#include "workloads/vlasov/templates/chunks.hpp"

namespace halocell::kernel::vlasov {

struct DeviceSums {
  u64* sums;

  HALOCELL_INLINE void add(int cell, const Deposit& deposit) const {
    HALOCELL_UNROLL
    for (int i = 0; i < 2 * kSumsPerNode; ++i) add_among_teams(sums + kSumsPerNode * cell + i, deposit.parts[i]);
  }
};

/// Their sums fit in the 48 KiB of shared memory that every GPU gives a block.
inline constexpr int kWindowSlots = 2016;

struct WindowNodes {
  int first;
  int count;

  HALOCELL_INLINE bool holds(int cell) const { return static_cast<u32>(cell - first) < static_cast<u32>(count - 1); }
};

/// Of a span that is too wide, it takes the middle.
HALOCELL_INLINE WindowNodes nodes_around(const Span& span, const Grid& grid) {
  if (span.low > span.high) return {0, 1};
  const int first = static_cast<int>(greatest(span.low - grid.reach, 0));
  const int count = static_cast<int>(least(span.high + grid.reach + 1, grid.cells)) + 1 - first;
  return count <= kWindowSlots ? WindowNodes{first, count}
                               : WindowNodes{first + (count - kWindowSlots) / 2, kWindowSlots};
}

#ifdef __CUDACC_RTC__
/// A thread sums in registers for as long as its particles are in one cell, and then adds to shared memory. There the
/// window is repeated as often as it fits, up to once for each lane of a warp. So the closer that the particles lie,
/// the more copies keep their lanes off each other's banks.
class Window {
 public:
  /// The low and the high words of each sum lie apart: an atomic add of 64 bits to shared memory is a slow loop.
  using Memory = u32[2 * kSumsPerNode][kWindowSlots];

  HALOCELL_INLINE Window(Memory& words, const WindowNodes& nodes, u64* sums)
      : words_(words), nodes_(nodes), device_{sums}, copies_(1 << ::min(31 - __clz(kWindowSlots / nodes.count), 5)) {
    for (int slot = member(); slot < nodes.count * copies_; slot += kTeamSize) {
      HALOCELL_UNROLL
      for (int word = 0; word < 2 * kSumsPerNode; ++word) words_[word][slot] = 0;
    }
    meet();
  }

  HALOCELL_INLINE void add(int cell, const Deposit& deposit) {
    if (cell != cell_) {
      spill();
      cell_ = cell;
      held_ = {};
    }
    HALOCELL_UNROLL
    for (int i = 0; i < 2 * kSumsPerNode; ++i) held_.parts[i] += deposit.parts[i];
  }

  /// All members call it.
  HALOCELL_INLINE void flush() {
    spill();
    meet();
    for (int i = member(); i < kSumsPerNode * nodes_.count; i += kTeamSize) {
      const int sum = i % kSumsPerNode;
      u64 total = 0;
      for (int turn = 0; turn < copies_; ++turn) {
        const int slot = i / kSumsPerNode * copies_ + ((i + turn) & (copies_ - 1));
        total += u64{words_[2 * sum + 1][slot]} << 32 | words_[2 * sum][slot];
      }
      if (total != 0) add_among_teams(device_.sums + kSumsPerNode * nodes_.first + i, total);
    }
  }

 private:
  HALOCELL_INLINE void spill() {
    if (!nodes_.holds(cell_)) {
      if (cell_ >= 0) device_.add(cell_, held_);
      return;
    }
    const int lower = (cell_ - nodes_.first) * copies_ + (member() & (copies_ - 1));
    const auto word = [&](int i, int half) {
      return &words_[2 * (i % kSumsPerNode) + half][i < kSumsPerNode ? lower : lower + copies_];
    };
    u32 before[2 * kSumsPerNode];
    HALOCELL_UNROLL
    for (int i = 0; i < 2 * kSumsPerNode; ++i) before[i] = atomicAdd(word(i, 0), static_cast<u32>(held_.parts[i]));
    HALOCELL_UNROLL
    for (int i = 0; i < 2 * kSumsPerNode; ++i)
      atomicAdd(word(i, 1), static_cast<u32>((held_.parts[i] + before[i]) >> 32));
  }

  Memory& words_;
  WindowNodes nodes_;
  DeviceSums device_;
  int copies_;
  int cell_ = -1;
  Deposit held_{};
};
#else
/// A thread's own sums, which need no atomics.
class Window {
 public:
  using Memory = u64[kSumsPerNode * kWindowSlots];

  HALOCELL_INLINE Window(Memory& own, const WindowNodes& nodes, u64* sums) : own_(own), nodes_(nodes), device_{sums} {
    for (int i = 0; i < kSumsPerNode * nodes.count; ++i) own_[i] = 0;
  }

  HALOCELL_INLINE void add(int cell, const Deposit& deposit) {
    if (!nodes_.holds(cell)) return device_.add(cell, deposit);
    u64* lower = own_ + kSumsPerNode * (cell - nodes_.first);
    HALOCELL_UNROLL
    for (int i = 0; i < 2 * kSumsPerNode; ++i) lower[i] += deposit.parts[i];
  }

  HALOCELL_INLINE void flush() {
    for (int i = 0; i < kSumsPerNode * nodes_.count; ++i) {
      if (own_[i] != 0) add_among_teams(device_.sums + kSumsPerNode * nodes_.first + i, own_[i]);
    }
  }

 private:
  Memory& own_;
  WindowNodes nodes_;
  DeviceSums device_;
};
#endif

}  // namespace halocell::kernel::vlasov
