// The shape of the stepping kernel, and how a pass is cut up for a device's processors.
#pragma once

#include <vector>

#include "base/device_description.hpp"
#include "compiler/logic/circuit_cost.hpp"
#include "plan/patch.hpp"

namespace halocell {

struct KernelShape {
  /// Words that a GPU thread, or a lane of a host's vectors, holds of each row.
  int interleave = 1;
  /// Generations fused in one pass over memory.
  int depth = 1;
  /// Rows handled at a time: loaded ahead and unrolled on a GPU, kept in the first-level cache on a host, or streamed
  /// side by side through the slices of a 3D grid.
  int rows = 1;
  /// Threads in a GPU block, or 32-bit words across a host tile.
  int width = 1;
  /// Hosts only: vectors that are narrower than the device's. 0 takes its own.
  int vector_bits = 0;

  friend bool operator==(const KernelShape&, const KernelShape&) = default;
};

/// "4,8,4,128", with the vectors' bits last if they are given, and back.
std::string format_shape(const KernelShape& shape);
KernelShape parse_shape(std::string_view text);

/// A pass spoils one cell a generation at each side of a run or tile, which gives up a run there.
inline constexpr int kDeepestPass = kWordBits;

inline constexpr int kWarpLanes = 32;
/// A warp's outer two lanes lack a neighbour, go stale and are not stored.
inline constexpr int kKeptLanes = kWarpLanes - 2;

inline constexpr std::string_view kGpuWidths = "a width of 32 to 256 threads, in whole warps";
constexpr bool is_gpu_width(int threads) {
  return threads >= kWarpLanes && threads <= 256 && threads % kWarpLanes == 0;
}

/// Less is not worth waking a host's thread for.
inline constexpr Index kMinTileCells = Index{1} << 16;

KernelShape default_cuda_shape(const DeviceDescription& device, int planes, const RuleCost& rule, const Box& block);

/// Throws InputError for a shape that the device's kernel cannot take.
void check_shape(const KernelShape& shape, const DeviceDescription& device);

/// The depths that a pass can have, deepest first. A GPU needs a kernel for each.
std::vector<int> pass_depths(const KernelShape& shape, DeviceKind kind);

/// The GPU blocks that this many runs of a tiling take.
constexpr Index gpu_blocks(Index runs, const KernelShape& shape) {
  return ceil_div(runs, Index{shape.width} / kWarpLanes * kKeptLanes);
}

/// The rows that a GPU thread goes through for a band of `rows`.
constexpr Index gpu_band_rows(Index rows, int generations, const KernelShape& shape) {
  return round_up(rows + 2 * Index{generations}, shape.rows);
}

/// The rows that a host's thread takes at a time in a copy or the like: enough to be worth waking it.
constexpr Index host_group_rows(Index words_per_row) { return ceil_div(4096, words_per_row); }

/// GPU blocks that one multiprocessor holds at once.
int resident_blocks(const KernelShape& shape, const DeviceDescription& device);

/// Whether a GPU's bit-sliced kernel asks the cache for rows ahead. That only slows one that memory bounds, and the
/// narrow shapes of grids that lie in the cache.
bool prefetches(const KernelShape& shape, int planes, int gates);

/// Rows past the end of a patch that the kernel may read ahead, and ignores.
int slack_rows(const KernelShape& shape, DeviceKind kind);

/// A pass as columns x layers x bands of independent work. A column is a GPU thread's run, or a host tile.
struct Tiling {
  /// The runs that the pass reads, and may overwrite, in the rows that it computes.
  Box cover;
  Index columns = 0;
  /// The groups of rows in three dimensions, or else the replicas.
  Index layers = 1;
  Index bands = 0;
  Index band_rows = 0;

  Index pieces() const { return columns * layers * bands; }
  void cut_into_bands(Index rows, Index wanted_bands);
};

/// `cells` are those that the pass reads in the rows that it computes. `sharers` is the number of such passes that run
/// side by side on the device.
Tiling tile_pass(const Box& cells, int generations, const KernelShape& shape, const DeviceDescription& device,
                 int sharers = 1);

}  // namespace halocell
