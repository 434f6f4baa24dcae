// The config of the streamed template, and how its passes are cut up. A pass is one generation.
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

KernelConfig default_stream_config(const DeviceDescription& device, const RowProgram& program, const Problem& problem,
                                   const Box& block);

/// Throws InputError for a config that the device's kernel cannot take.
void check_stream_config(const KernelConfig& config, const DeviceDescription& device, int dimensions);

/// Bytes after a patch that the kernel may read, and ignores.
Index stream_tail_bytes(const KernelConfig& config, int dimensions, const Patch& patch);

/// `sharers` is the number of such passes that run side by side on the device.
Tiling tile_gpu_stream(const Box& region, int dimensions, int lead, const KernelConfig& config,
                       const DeviceDescription& device, int sharers);

}  // namespace halocell::kernels
