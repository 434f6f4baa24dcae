// The bit-sliced template for GPUs. Each thread streams one run down a band of rows, through all the
// generations of a pass, in registers: no shared memory and no barriers.
//
// Threads are dealt out along the first band, then along the next, with no regard for where a warp ends, so
// no lanes are lost to rounding. A thread at the end of a row then has a stranger for a neighbour, which
// spoils only the cells that a sweep gives up at its sides anyway.
#include "generated.hpp"
#include "kernels/bit_sliced/templates/sweep.hpp"

namespace halocell::kernel {

constexpr int kPlanes = Rule::kPlanes;
constexpr int kSignals = Rule::kSignals;
constexpr int kShift = kInterleave / 2;  // log2 of 1, 2 or 4.

struct alignas(4 * kInterleave) Run {
  u32 word[kInterleave];
};

/// Around a plain store of several words, the compiler spends more registers and instructions.
HALOCELL_INLINE void store_if(bool wanted, u32* to, const Run& run) {
  const u32* word = run.word;
  if constexpr (kInterleave == 4) {
    asm volatile("{.reg .pred p; setp.ne.u32 p, %0, 0; @p st.global.v4.u32 [%1], {%2, %3, %4, %5};}" ::"r"(u32{wanted}),
                 "l"(to), "r"(word[0]), "r"(word[1]), "r"(word[2]), "r"(word[3]));
  } else {
    asm volatile("{.reg .pred p; setp.ne.u32 p, %0, 0; @p st.global.v2.u32 [%1], {%2, %3};}" ::"r"(u32{wanted}),
                 "l"(to), "r"(word[0]), "r"(word[1]));
  }
}

struct Row {
  Run plane[kPlanes];
};

/// The rows that go through the generations together: one, or two where that saves gates.
using Stride = Row[kStride];

/// Hands out the rows of a band, which it has loaded kRows ahead.
class RowQueue {
 public:
  HALOCELL_INLINE RowQueue(const u32* first, i64 row_words, i64 plane_words)
      : from_(first), row_words_(row_words), plane_words_(plane_words) {
    HALOCELL_UNROLL
    for (Row& row : ahead_) row = load();
  }

  /// `place` goes through the kRows, and round again.
  HALOCELL_INLINE void next(int place, Stride& rows) {
    HALOCELL_UNROLL
    for (int r = 0; r < kStride; ++r) {
      rows[r] = ahead_[place + r];
      ahead_[place + r] = load();
    }
  }

 private:
  HALOCELL_INLINE Row load() {
    Row row;
    HALOCELL_UNROLL
    for (int p = 0; p < kPlanes; ++p) {
      const u32* run = from_ + p * plane_words_;
      // To save registers, the compiler moves a load down to just before its use, so memory must be asked sooner.
      if constexpr (kPrefetches) prefetch(run + kRows * row_words_);
      row.plane[p] = *reinterpret_cast<const Run*>(run);
    }
    from_ += row_words_;
    return row;
  }

  const u32* from_;
  i64 row_words_;
  i64 plane_words_;
  Row ahead_[kRows];
};

/// West, centre and east of each signal, for each word of a row.
HALOCELL_INLINE void find_taps(const Row& row, int place, u32 (&taps)[kInterleave][kStride][3 * kSignals]) {
  u32 signals[kInterleave][kSignals];
  HALOCELL_UNROLL
  for (int w = 0; w < kInterleave; ++w) {
    HALOCELL_UNROLL
    for (int p = 0; p < kPlanes; ++p) signals[w][p] = row.plane[p].word[w];
    Rule::cell(signals[w], signals[w] + kPlanes);
  }
  HALOCELL_UNROLL
  for (int s = 0; s < kSignals; ++s) {
    const u32 first = signals[0][s];
    const u32 last = signals[kInterleave - 1][s];
    // The compiler would keep a shuffle that nothing reads.
    const u32 west = Rule::kReadWest >> s & 1 ? __funnelshift_l(__shfl_up_sync(~0U, last, 1), last, 1) : 0;
    const u32 east = Rule::kReadEast >> s & 1 ? __funnelshift_r(first, __shfl_down_sync(~0U, first, 1), 1) : 0;
    HALOCELL_UNROLL
    for (int w = 0; w < kInterleave; ++w) {
      taps[w][place][3 * s] = w > 0 ? signals[(w + kInterleave - 1) % kInterleave][s] : west;
      taps[w][place][3 * s + 1] = signals[w][s];
      taps[w][place][3 * s + 2] = w + 1 < kInterleave ? signals[(w + 1) % kInterleave][s] : east;
    }
  }
}

struct Generation {
  Window<Rule, u32> windows[kInterleave];

  /// Puts in each row's place the next generation of the row above it.
  HALOCELL_INLINE void push(Stride& rows) {
    u32 taps[kInterleave][kStride][3 * kSignals];
    HALOCELL_UNROLL
    for (int r = 0; r < kStride; ++r) find_taps(rows[r], r, taps);
    HALOCELL_UNROLL
    for (int w = 0; w < kInterleave; ++w) {
      u32 result[kStride * kPlanes];
      windows[w].push<kStride>(taps[w], result);
      HALOCELL_UNROLL
      for (int i = 0; i < kStride * kPlanes; ++i) rows[i / kPlanes].plane[i % kPlanes].word[w] = result[i];
    }
  }
};

/// Which of a thread's cells lie inside the dead edges. Rows count from the top of its band.
struct EdgeMask {
  Run columns;
  int top;
  int last;

  /// All ones, or none.
  HALOCELL_INLINE u32 is_outside(int y) const { return ((y - top) | (last - y)) >> 31; }

  /// Within a pass it is enough to clear the rows and runs outside, and the first cell past the right edge, through
  /// which nothing can then come back. Clearing by multiplication leaves the logic pipe to the rule.
  HALOCELL_INLINE void wall_off(Row& row, u32 outside) const {
    constexpr int kFirstAndSecondAndNotThird = 0x40;
    HALOCELL_UNROLL
    for (int p = 0; p < kPlanes; ++p) {
      HALOCELL_UNROLL
      for (int w = 0; w < kInterleave; ++w) {
        u32& word = row.plane[p].word[w];
        if (w == kWallWord) {
          word = gate<kFirstAndSecondAndNotThird>(word, columns.word[w], outside);
        } else {
          asm("mad.lo.u32 %0, %0, %1, %0;" : "+r"(word) : "r"(outside));
        }
      }
    }
  }

  HALOCELL_INLINE void clear_past_wall(Run& run) const {
    HALOCELL_UNROLL
    for (int w = 0; w < kInterleave; ++w) {
      if (w != kWallWord) run.word[w] &= columns.word[w];
    }
  }
};

template <int Depth>
HALOCELL_INLINE void stream_band(const SweepArguments& sweep, i64 offset, bool kept, const EdgeMask& mask) {
  constexpr int kStaggeredRows = kStaggers ? 2 * Depth / kRows * kRows : 0;
  constexpr int kFirstRow = kStaggeredRows - 2 * Depth;
  RowQueue queue(sweep.from + (offset - Depth * sweep.row_words), sweep.row_words, sweep.plane_words);
  u32* to = sweep.to + (offset + kFirstRow * sweep.row_words);
  Generation generations[Depth] = {};
  Stride rows;

  // The lead, in which a generation is needed only from two rows after the one before.
  HALOCELL_UNROLL
  for (int y = 0; y < kStaggeredRows; y += kStride) {
    queue.next(y % kRows, rows);
    HALOCELL_UNROLL
    for (int g = 0; g < Depth; ++g) {
      if (y < 2 * g) continue;
      generations[g].push(rows);
      HALOCELL_UNROLL
      for (int r = 0; r < kStride; ++r) {
        if constexpr (kDeadEdges) mask.wall_off(rows[r], mask.is_outside(y + r - Depth - 1 - g));
      }
    }
  }

  // For the rows that the generations give, the newest first. Each generation is a row behind the one before.
  u32 outside[Depth + kStride - 1];
  HALOCELL_UNROLL
  for (int g = 0; g < Depth; ++g) outside[g] = mask.is_outside(kFirstRow + Depth - 2 - g);
  const unsigned stored_rows = kept ? sweep.band_rows : 0;
  HALOCELL_ROLLED
  for (int y = kFirstRow; y < sweep.band_rows; y += kRows) {
    HALOCELL_UNROLL
    for (int i = 0; i < kRows; i += kStride) {
      queue.next(i, rows);
      HALOCELL_UNROLL
      for (int g = Depth - 1; g > 0; --g) outside[g + kStride - 1] = outside[g - 1];
      HALOCELL_UNROLL
      for (int r = 0; r < kStride; ++r) outside[kStride - 1 - r] = mask.is_outside(y + i + r + Depth - 1);
      HALOCELL_UNROLL
      for (int g = 0; g < Depth; ++g) {
        generations[g].push(rows);
        HALOCELL_UNROLL
        for (int r = 0; r < kStride; ++r) {
          if constexpr (kDeadEdges) mask.wall_off(rows[r], outside[g + kStride - 1 - r]);
        }
      }
      HALOCELL_UNROLL
      for (int r = 0; r < kStride; ++r, to += sweep.row_words) {
        HALOCELL_UNROLL
        for (int p = 0; p < kPlanes; ++p) {
          if constexpr (kDeadEdges) mask.clear_past_wall(rows[r].plane[p]);
          if constexpr (kInterleave > 1) {
            store_if(static_cast<unsigned>(y + i + r) < stored_rows, to + p * sweep.plane_words, rows[r].plane[p]);
          } else if (static_cast<unsigned>(y + i + r) < stored_rows) {
            *reinterpret_cast<Run*>(to + p * sweep.plane_words) = rows[r].plane[p];
          }
        }
      }
    }
  }
}

template <int Depth>
HALOCELL_INLINE void advance(const SweepArguments& sweep) {
  const int lane = threadIdx.x % 32;
  const i64 places = sweep.columns * sweep.bands * sweep.layers;
  if (i64{blockIdx.x} * (kThreads / 32) * kKeptLanes >= places) return;
  const i64 wanted = (i64{blockIdx.x} * (kThreads / 32) + threadIdx.x / 32) * kKeptLanes + lane - 1;
  const bool kept = lane >= 1 && lane <= kKeptLanes && wanted < places;
  const i64 place = greatest(least(wanted, places - 1), 0);
  const i64 word = place % sweep.columns * kInterleave;
  const i64 band = place / sweep.columns;
  const i64 layer = sweep.layers > 1 ? band / sweep.bands : 0;
  // All bands are equally long. The last overlaps the one before, and stores the same cells there.
  const i64 top = least((band - layer * sweep.bands) * sweep.band_rows, sweep.rows - sweep.band_rows);
  const i64 offset = layer * sweep.slice_words + top * sweep.row_words + word;

  EdgeMask mask;
  const bool run_inside = 32 * word >= sweep.live.left && 32 * word < sweep.live.right;
  const int beyond = sweep.band_rows + Depth;
  mask.top = run_inside ? static_cast<int>(greatest(sweep.live.top - top, -Depth)) : beyond;
  mask.last = static_cast<int>(least(sweep.live.bottom - top, beyond)) - 1;
  HALOCELL_UNROLL
  for (int w = 0; w < kInterleave; ++w) {
    mask.columns.word[w] = bits_between(sweep.live.left, sweep.live.right, 32 * word + w, kShift);
  }
  stream_band<Depth>(sweep, offset, kept, mask);
}

}  // namespace halocell::kernel

extern "C" __global__ void __launch_bounds__(halocell::kernel::kThreads, 1)
    advance(const __grid_constant__ halocell::kernel::PassArguments pass) {
  halocell::kernel::advance<halocell::kernel::kDepth>(pass.sweeps[blockIdx.y]);
}
