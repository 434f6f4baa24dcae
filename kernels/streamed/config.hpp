// The config of the streamed template, and how its passes are cut up.
#pragma once

#include "compiler/bitblast/word_program.hpp"
#include "plan/plan.hpp"
#include "plan/problem.hpp"

namespace halocell::kernels {

/// The axis that a band runs along, and the other one that is not x.
constexpr int stream_axis(int dimensions) { return dimensions == 3 ? kZ : kY; }
constexpr int layer_axis(int dimensions) { return dimensions == 3 ? kY : kZ; }

/// Whether the kernel stores the ghost word at each end of a row along with the word that it mirrors, so that no pass
/// computes one. That pays on a narrow torus, of whole words, that is not cut through its rows.
bool stream_wraps_rows(const Problem& problem, const Box& block);

/// A kernel that fuses generations takes the words beside a thread's own from the lanes beside it, since working them
/// out again would cost more than fusing saves. The outer two lanes of a warp then go stale, and are not stored.
constexpr bool shares_lanes(const KernelConfig& config) { return config.fused_steps > 1; }
constexpr int kept_stream_lanes(const KernelConfig& config) { return kWarpLanes - (shares_lanes(config) ? 2 : 0); }

/// The GPU blocks that this many pieces of a tiling take.
constexpr Index stream_blocks(Index pieces, const KernelConfig& config) {
  return blocks_for(pieces, kept_stream_lanes(config), config);
}

/// That the compiler must leave room for on a multiprocessor.
int resident_stream_threads(const WordProgram& program);

KernelConfig unfused_stream_config(const DeviceDescription& device, const RowProgram& program, const Problem& problem,
                                   const Box& block);
KernelConfig default_stream_config(const DeviceDescription& device, const RowProgram& program, const Problem& problem,
                                   const Box& block);

/// Throws InputError for a config that the device's kernel cannot take.
void check_stream_config(const KernelConfig& config, const DeviceDescription& device, const RowProgram& program,
                         const Problem& problem);

/// Throws InputError if what a GPU's threads draw does not fit in their shared memory.
void check_room_for_draws(const KernelConfig& config, const WordProgram& program);

/// Bytes after a patch that the kernel may read, and ignores.
Index stream_tail_bytes(const KernelConfig& config, int dimensions, const Patch& patch);

/// `sharers` is the number of such passes that run side by side on the device.
Tiling tile_gpu_stream(const Box& region, int dimensions, const WordProgram& program, const KernelConfig& config,
                       const DeviceDescription& device, int sharers);

}  // namespace halocell::kernels
