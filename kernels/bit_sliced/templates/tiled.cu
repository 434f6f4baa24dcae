// The bit-sliced template for small grids on a GPU. A block of threads keeps a tile in its registers through all the
// generations of a pass, and each thread has one word of a few rows:
//
//   lane    0     1     2    ...   kTileLanes - 1     The outer two lanes go stale from the side.
//   rows 0 to kRows - 1            the first kTileLanes threads
//   rows kRows to 2 kRows - 1      the next, and so on. The top and the bottom go stale a row a generation.
//
// Sideways neighbours come by shuffles, and the rows above and below through shared memory. As in bit_sliced.cu, lanes
// are dealt out along the first band and then along the next.
#include "generated.hpp"
#include "kernels/bit_sliced/templates/sweep.hpp"

namespace halocell::kernel {

constexpr int kPlanes = Rule::kPlanes;
constexpr int kSignals = Rule::kSignals;
constexpr int kCarried = Rule::kCarried;

/// What a row gives to the rows that read it.
HALOCELL_INLINE void sum_row(const u32 (&cells)[kPlanes], u32* carried) {
  u32 signals[kSignals];
  HALOCELL_UNROLL
  for (int p = 0; p < kPlanes; ++p) signals[p] = cells[p];
  Rule::cell(signals, signals + kPlanes);
  u32 taps[3 * kSignals] = {};
  HALOCELL_UNROLL
  for (int s = 0; s < kSignals; ++s) {
    const u32 own = taps[3 * s + 1] = signals[s];
    if (Rule::kReadWest >> s & 1) taps[3 * s] = __funnelshift_l(__shfl_up_sync(~0U, own, 1), own, 1);
    if (Rule::kReadEast >> s & 1) taps[3 * s + 2] = __funnelshift_r(own, __shfl_down_sync(~0U, own, 1), 1);
  }
  Rule::row(taps, carried);
}

/// One generation of a thread's rows. A warp that `is_stale` only keeps the others company at the barrier.
HALOCELL_INLINE void step(u32 (&cells)[kRows][kPlanes], const u32 (&live)[kRows], int parity, bool is_stale) {
  // Each thread's first and last rows. Generations take turns, so that one barrier is enough.
  __shared__ u32 edges[2][2][kCarried][kThreads + 2 * kTileLanes];
  const int own = threadIdx.x + kTileLanes;
  u32 carried[(kRows + 2) * kCarried];
  const auto finish_row = [&](int y) {
    Rule::column(carried + y * kCarried, cells[y]);
    HALOCELL_UNROLL
    for (int p = 0; p < kPlanes; ++p) cells[y][p] &= live[y];
  };
  if (!is_stale) {
    HALOCELL_UNROLL
    for (int y = 0; y < kRows; ++y) sum_row(cells[y], carried + (y + 1) * kCarried);
    HALOCELL_UNROLL
    for (int c = 0; c < kCarried; ++c) {
      edges[parity][0][c][own] = carried[kCarried + c];
      edges[parity][1][c][own] = carried[kRows * kCarried + c];
    }
  }
  __syncthreads();
  if (is_stale) return;
  HALOCELL_UNROLL
  for (int c = 0; c < kCarried; ++c) {
    carried[c] = edges[parity][1][c][own - kTileLanes];
    carried[(kRows + 1) * kCarried + c] = edges[parity][0][c][own + kTileLanes];
  }
  HALOCELL_UNROLL
  for (int y = 1; y < kRows; ++y) finish_row(y);
  finish_row(0);
}

HALOCELL_INLINE void advance(const SweepArguments& sweep, int generations) {
  const auto columns = static_cast<u32>(sweep.columns);
  const auto bands = static_cast<u32>(sweep.bands);
  const auto places = static_cast<int>(columns * bands * sweep.layers);
  if (blockIdx.x * (kTileLanes - 2) >= places) return;
  const int lane = threadIdx.x % kTileLanes;
  const int wanted = blockIdx.x * (kTileLanes - 2) + lane - 1;
  const bool kept = lane >= 1 && lane < kTileLanes - 1 && wanted < places;
  const u32 place = max(min(wanted, places - 1), 0);
  const i64 word = place % columns;
  const u32 band = place / columns;
  const u32 layer = sweep.layers > 1 ? band / bands : 0;
  // All bands are equally long. The last overlaps the one before, and stores the same cells there.
  const i64 top = least(i64{band - layer * bands} * sweep.band_rows, sweep.rows - sweep.band_rows);
  const int first_row = static_cast<int>(threadIdx.x) / kTileLanes * kRows - generations;
  const i64 offset = layer * sweep.slice_words + (top + first_row) * sweep.row_words + word;

  u32 cells[kRows][kPlanes];
  u32 live[kRows];
  const u32 live_columns = bits_between(sweep.live.left, sweep.live.right, 32 * word, 0);
  HALOCELL_UNROLL
  for (int y = 0; y < kRows; ++y) {
    const i64 row = top + first_row + y;
    live[y] = !kDeadEdges ? ~0U : row >= sweep.live.top && row < sweep.live.bottom ? live_columns : 0;
    HALOCELL_UNROLL
    for (int p = 0; p < kPlanes; ++p) {
      const bool is_read = first_row + y < sweep.band_rows + generations;
      cells[y][p] = is_read ? sweep.from[offset + y * sweep.row_words + p * sweep.plane_words] : 0;
    }
  }

  constexpr int kWarpRows = 32 / kTileLanes * kRows;
  const int warp_row = __shfl_sync(~0U, first_row, 0);
  const int distance = max(warp_row + 1 - sweep.band_rows, 1 - kWarpRows - warp_row);  // Of the warp from the band.
  HALOCELL_ROLLED
  for (int left = generations; left > 0; --left) step(cells, live, left & 1, distance > left);

  HALOCELL_UNROLL
  for (int y = 0; y < kRows; ++y) {
    if (!kept || static_cast<u32>(first_row + y) >= sweep.band_rows) continue;
    HALOCELL_UNROLL
    for (int p = 0; p < kPlanes; ++p) sweep.to[offset + y * sweep.row_words + p * sweep.plane_words] = cells[y][p];
  }
}

}  // namespace halocell::kernel

extern "C" __global__ void __launch_bounds__(halocell::kernel::kThreads)
    advance(const __grid_constant__ halocell::kernel::PassArguments pass) {
  halocell::kernel::advance(pass.sweeps[blockIdx.y], pass.generations);
}
