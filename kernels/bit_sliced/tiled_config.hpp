// The config of the tiled kernel, and how its passes are cut up. `unroll` is a thread's rows, and `vector_bits` a
// tile's width in cells.
#pragma once

#include "compiler/logic/circuit.hpp"
#include "plan/kernel_family.hpp"

namespace halocell::kernels {

constexpr int tile_lanes(const KernelConfig& config) { return config.vector_bits / kWordBits; }
constexpr int tile_rows(const KernelConfig& config) { return config.block_size / tile_lanes(config) * config.unroll; }

/// The GPU blocks that this many words of a tiling take.
constexpr Index tile_blocks(Index words, const KernelConfig& config) { return ceil_div(words, tile_lanes(config) - 2); }

/// Empty where bands are quicker.
std::optional<KernelConfig> default_tiled_config(const KernelRequest& request);

/// Throws InputError for a config that the kernel cannot take.
void check_tiled_config(const KernelConfig& config, const StencilCircuit& circuit);

/// As tile_pass().
Tiling cut_into_tiles(const Box& cells, int generations, const KernelConfig& config, const DeviceDescription& device,
                      int sharers);

}  // namespace halocell::kernels
