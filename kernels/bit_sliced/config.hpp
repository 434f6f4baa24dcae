// The config of the bit-sliced kernel, and how its passes are cut up.
#pragma once

#include "plan/kernel_family.hpp"

namespace halocell::kernels {

/// A pass spoils one cell a generation at each side of a run or tile, which gives up a run there.
inline constexpr int kDeepestPass = kWordBits;

/// A warp's outer two lanes lack a neighbour, go stale and are not stored.
inline constexpr int kKeptLanes = kWarpLanes - 2;

KernelConfig default_cuda_config(const KernelRequest& request, const RuleCost& rule);

/// Throws InputError for a config that the device's kernel cannot take.
void check_config(const KernelConfig& config, const DeviceDescription& device);

/// The GPU blocks that this many runs of a tiling take.
constexpr Index gpu_blocks(Index runs, const KernelConfig& config) { return blocks_for(runs, kKeptLanes, config); }

/// Whether a band's lead leaves each generation out until it is needed. That halves the lead, but its code grows with
/// the square of the depth.
constexpr bool staggers(int generations) { return generations <= 8; }

/// The rows that a GPU thread goes through for a band of `rows`.
constexpr Index gpu_band_rows(Index rows, int generations, const KernelConfig& config) {
  return staggers(generations) ? round_up(rows, config.unroll) + generations + 1
                               : round_up(rows + 2 * Index{generations}, config.unroll);
}

/// GPU blocks that one multiprocessor holds at once.
int resident_blocks(const KernelConfig& config, const DeviceDescription& device);

/// The GPU configs of grids that lie in the cache, and wait more than they compute.
constexpr bool is_narrow(const KernelConfig& config, int planes) { return config.words_per_thread * planes < 4; }

/// Whether a GPU's bit-sliced kernel asks the cache for rows ahead. That only slows one that memory bounds, or a narrow
/// one.
bool prefetches(const KernelConfig& config, int planes, int gates);

/// Rows past the end of a patch that the kernel may read ahead, and ignores.
int slack_rows(const KernelConfig& config, DeviceKind kind);

/// `cells` are those that the pass reads in the rows that it computes. `sharers` is the number of such passes that run
/// side by side on the device.
Tiling tile_pass(const Plan& plan, const Box& cells, int generations, int sharers);

KernelConfig default_host_config(const DeviceDescription& device, const Problem& problem, const RuleCost& rule,
                                 const Box& block);

/// Whether one tile takes whole rows of a torus. It then joins their ends itself, and they need no ghost cells.
bool host_tile_wraps(const Problem& problem, const Box& block, const KernelConfig& config);

/// The tiles across a row of so many runs. Neighbours overlap by two runs.
Index host_columns(Index runs, const KernelConfig& config, const DeviceDescription& device);

/// The words that those tiles compute together. Each takes whole vectors of runs.
Index host_row_words(Index runs, const KernelConfig& config, const DeviceDescription& device);

}  // namespace halocell::kernels
