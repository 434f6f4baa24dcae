// The config of the stepping kernel, and how a pass is cut up for a device's processors.
#pragma once

#include <vector>

#include "base/device_description.hpp"
#include "compiler/logic/circuit_cost.hpp"
#include "plan/patch.hpp"

namespace halocell {

struct KernelConfig {
  /// Words that a GPU thread, or a lane of a host's vectors, holds of each row.
  int words_per_thread = 1;
  /// Generations fused in one pass over memory.
  int fused_steps = 1;
  /// Rows handled at a time: loaded ahead and unrolled on a GPU, kept in the first-level cache on a host, or streamed
  /// side by side through the slices of a 3D grid.
  int unroll = 1;
  /// Threads in a GPU block, or 32-bit words across a host tile.
  int block_size = 1;
  /// The cells of a row that go side by side. On a host, that asks for vectors narrower than its own, and on a GPU for
  /// tiles of that width. 0 asks for neither.
  int vector_bits = 0;

  friend bool operator==(const KernelConfig&, const KernelConfig&) = default;
};

/// "4,8,4,128", with the vectors' bits last if they are given, and back.
std::string format_config(const KernelConfig& config);
KernelConfig parse_config(std::string_view text);

inline constexpr std::string_view kGpuWidths = "a block size of 32 to 256 threads, in whole warps";
constexpr bool is_gpu_width(int threads) {
  return threads >= kWarpLanes && threads <= 256 && threads % kWarpLanes == 0;
}

/// The GPU blocks that so many pieces take, where a warp stores only those of `kept_lanes` of its lanes.
constexpr Index blocks_for(Index pieces, int kept_lanes, const KernelConfig& config) {
  return ceil_div(pieces, Index{config.block_size} / kWarpLanes * kept_lanes);
}

/// Less is not worth waking a host's thread for.
inline constexpr Index kMinTileCells = Index{1} << 16;

/// Those that differ from it in one number, or in a trade of words for generations. No kernel need take them all.
std::vector<KernelConfig> configs_around(const KernelConfig& config, DeviceKind kind);

/// The depths that a pass can have, deepest first. A GPU needs a kernel for each.
std::vector<int> pass_depths(const KernelConfig& config, DeviceKind kind);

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

}  // namespace halocell
