#include "kernels/bit_sliced/tiled_config.hpp"

#include "base/error.hpp"
#include "compiler/ir/lowering.hpp"
#include "kernels/bit_sliced/config.hpp"
#include "kernels/common/stepper.hpp"
#include "plan/layout.hpp"

namespace halocell::kernels {
namespace {

/// Two generations of each thread's first and last rows must fit in shared memory.
bool edges_fit(const KernelConfig& config, const StencilCircuit& circuit) {
  return 4 * kWordBytes * circuit.carried() * (config.block_size + 2 * tile_lanes(config)) <= kSharedMemoryBytes;
}

}  // namespace

// Tiles repeat more of their neighbours' work than bands do, but wait for far fewer launches and rows.
std::optional<KernelConfig> default_tiled_config(const KernelRequest& request) {
  constexpr Index kMaxWordsOfAProcessor = 6000;
  // What a multiprocessor could work out in the time that bands wait longer for a generation.
  constexpr double kSavedGates = 47'000;
  constexpr int kRowRegisters = 80;
  const auto& [problem, device, block, wanted, as_fields] = request;
  const Index own_words = block.cells() / kWordBits / device.processors;
  if (own_words > kMaxWordsOfAProcessor || problem.steps_singly()) return std::nullopt;

  // The first pass of a round is the largest.
  const Index margin = block.extent(kZ) > 1 ? kDeepestPass : std::min(kDeepestChosenHalo, block.extent(kY));
  const Box cells = block.grown({margin, std::max<Index>(margin - kDeepestPass, 0), 0});
  const StencilCircuit& circuit = problem.rule->lowering().circuit();
  const int most_rows = std::min(kRowRegisters / (circuit.planes() + circuit.carried()), 16);
  std::optional<KernelConfig> best;
  Index fewest_words = 0;
  for (const int threads : {512, 256}) {
    for (const int width : {256, 512, 1024}) {
      for (int rows = 2; rows <= most_rows; ++rows) {
        const KernelConfig config{1, kDeepestPass, rows, threads, width};
        if (tile_rows(config) <= 2 * kDeepestPass || !edges_fit(config, circuit)) continue;
        const Index blocks = tile_blocks(cut_into_tiles(cells, kDeepestPass, config, device, 1).pieces(), config);
        const Index words = ceil_div(blocks, device.processors) * threads * rows;
        if (!best || words < fewest_words) std::tie(best, fewest_words) = std::pair(config, words);
      }
    }
  }
  const RuleCost rule = cost_of(circuit);
  const double band_words = real(block.grown({kWordBits, 12, 0}).cells()) / kWordBits / device.processors;
  const double repeated_gates = (real(fewest_words) - band_words) * (rule.gates + 2 * rule.shift_pairs);
  return repeated_gates < kSavedGates ? best : std::nullopt;
}

void check_tiled_config(const KernelConfig& config, const StencilCircuit& circuit) {
  const auto require = [](bool holds, std::string_view what) {
    if (!holds) throw InputError("for tiles, the kernel config needs {}", what);
  };
  require(config.vector_bits == 256 || config.vector_bits == 512 || config.vector_bits == 1024,
          "a width of 256, 512 or 1024 cells");
  require(config.words_per_thread == 1, "1 word per thread");
  require(config.fused_steps >= 1 && config.fused_steps <= kDeepestPass, "1 to 32 fused steps");
  require(config.unroll >= 1 && config.unroll <= 24, "an unroll of 1 to 24 rows");
  require(config.block_size % kWarpLanes == 0 && config.block_size <= 1024, "up to 1024 threads, in whole warps");
  require(tile_rows(config) > 2 * config.fused_steps, "more threads or rows, or fewer fused steps");
  require(edges_fit(config, circuit), "fewer threads for this rule");
}

Tiling cut_into_tiles(const Box& cells, int generations, const KernelConfig& config, const DeviceDescription& device,
                      int sharers) {
  const Patch cover(cells, {});
  Tiling tiling{.cover = cover.box(), .columns = cover.row_words(), .layers = cells.extent(kZ)};
  const Index across = tiling.columns * tiling.layers;
  const Index fewest = ceil_div(cells.extent(kY), tile_rows(config) - 2 * generations);
  // Shorter bands leave some warps idle, so they are free until another wave of blocks is needed.
  const Index wave = std::max(device.processors / sharers, 1);
  const Index blocks = round_up(tile_blocks(fewest * across, config), wave);
  tiling.cut_into_bands(cells.extent(kY), blocks * (tile_lanes(config) - 2) / across);
  // The kernel counts them in an int.
  if (tiling.pieces() > Index{1} << 30) throw InputError("for so large a grid, the kernel config needs taller tiles");
  return tiling;
}

}  // namespace halocell::kernels
