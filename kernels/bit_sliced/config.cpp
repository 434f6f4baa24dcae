#include "kernels/bit_sliced/config.hpp"

#include <algorithm>
#include <cmath>

#include "base/error.hpp"
#include "compiler/ir/lowering.hpp"
#include "plan/plan.hpp"

namespace halocell::kernels {
namespace {

/// The gates that a GPU could work out in the time that it takes to load a word and store one.
constexpr double kTrafficGates = 50;

/// As many generations as the registers hold, or as leave memory half idle, since more only lengthen the code.
/// The deepest passes need long bands, and pay only where memory would still be the limit.
int cuda_depth(int interleave, int rows, int planes, const RuleCost& rule, bool long_bands) {
  constexpr int kRegisters = 180;  // Of 255, for the rows loaded ahead and what each generation remembers.
  const int fitting = (kRegisters / interleave - planes * rows) / std::max(rule.remembered_words, 1);
  const auto enough = static_cast<int>(std::ceil(2 * kTrafficGates * planes / std::max(rule.gates, 1)));
  const int usual = planes == 1 ? 8 : 16;
  const bool deeper = long_bands && rule.gates * usual < kTrafficGates * planes;
  return std::clamp(std::min(fitting, enough), 1, deeper ? kDeepestPass : usual);
}

/// The bands that fill whole waves of blocks with the fewest rows for the busiest multiprocessor. More waves
/// repeat more rows, as each band starts 2 * generations early; fewer leave a longer, half-idle finish.
Index cuda_bands(const Plan& plan, const Tiling& tiling, int generations, int sharers) {
  constexpr Index kMaxWaves = 16;
  const KernelConfig& config = plan.config();
  const DeviceDescription& device = plan.device();
  // A block that has a multiprocessor to itself is busy to its end, but an exchange's kernels can delay it by a wave.
  const bool ends_at_once = resident_blocks(config, device) == 1 && plan.partition().blocks() == 1;
  const double finish_blocks = ends_at_once ? 0 : 0.2;
  const Index lanes_per_block = Index{config.block_size} / kWarpLanes * kKeptLanes;
  const Index columns = tiling.columns * tiling.layers;
  const auto bands_for = [&](Index blocks_per_processor) {
    return std::max<Index>(device.processors * blocks_per_processor / sharers * lanes_per_block / columns, 1);
  };
  const auto cost = [&](Index bands) {
    const Index blocks = ceil_div(gpu_blocks(bands * columns, config) * sharers, device.processors);
    const Index rows = gpu_band_rows(ceil_div(tiling.cover.extent(kY), bands), generations, config);
    return (static_cast<double>(blocks) + finish_blocks) * static_cast<double>(rows);
  };
  Index best = bands_for(1);
  for (Index waves = 1; waves <= kMaxWaves; ++waves) {
    const Index bands = bands_for(waves * resident_blocks(config, device));
    if (cost(bands) < cost(best)) best = bands;
  }
  return best;
}

/// Enough bands that the tiles come out even among the threads, and that a slow thread holds up little.
Index host_bands(const Tiling& tiling, int generations, const DeviceDescription& device, int sharers) {
  constexpr Index kLongestBand = 4096;
  const Index rows = tiling.cover.extent(kY);
  const Index threads = ceil_div(device.processors, sharers);
  const Index columns = tiling.columns * tiling.layers;
  const Index turns = ceil_div(columns * ceil_div(rows, kLongestBand), threads);
  const Index worthwhile = std::min(rows / generations, tiling.cover.cells() / columns / kMinTileCells);
  return std::max<Index>(std::min(turns * threads / columns, worthwhile), 1);
}

}  // namespace

KernelConfig default_cuda_config(const KernelRequest& request, const RuleCost& rule) {
  const auto& [problem, device, block, wanted, as_fields] = request;
  const int planes = problem.rule->lowering().planes();
  // More words a thread mean fewer shifts for each gate, but also fewer threads, wider margins and shallower passes.
  const Index cells_per_processor = block.cells() / device.processors;
  const auto suits = [&](Index cells, Index width) {
    return cells_per_processor >= cells && request.block.extent(kX) >= width;
  };
  const bool large = suits(1 << 20, 4096);
  const auto config_of = [&](int interleave) {
    const int rows = planes <= 2 || (large && planes * interleave <= 4) ? 4 : 2;
    return KernelConfig{interleave, cuda_depth(interleave, rows, planes, rule, large), rows, 128};
  };
  const auto cost = [&](const KernelConfig& config) {
    return std::max(rule.gates + 3 * rule.shift_pairs / config.words_per_thread,
                    kTrafficGates * planes / config.fused_steps);
  };
  KernelConfig config = config_of(large ? 4 : suits(1 << 16, 1024) ? 2 : 1);
  while (config.words_per_thread > 1 && cost(config_of(config.words_per_thread / 2)) < cost(config))
    config = config_of(config.words_per_thread / 2);
  // One block for a whole multiprocessor ends at once, but leaves no room for the kernels of an exchange. Deep passes
  // wait more for memory, which two blocks that drift apart hide better.
  if (block.cells() == problem.grid().cells() && config.words_per_thread > 1 && staggers(config.fused_steps))
    config.block_size = 256;
  return config;
}

void check_config(const KernelConfig& config, const DeviceDescription& device) {
  const auto require = [](bool holds, std::string_view what) {
    if (!holds) throw InputError("the kernel config needs {}", what);
  };
  require(config.fused_steps >= 1 && config.fused_steps <= kDeepestPass, "1 to 32 fused steps");
  require(config.words_per_thread == 1 || config.words_per_thread == 2 || config.words_per_thread == 4,
          "1, 2 or 4 words per thread");
  if (device.kind == DeviceKind::kCuda) {
    require(config.unroll >= 1 && config.unroll <= 8, "an unroll of 1 to 8 rows");
    require(is_gpu_width(config.block_size), kGpuWidths);
  } else {
    require(config.unroll >= 1 && config.unroll <= 256, "an unroll of 1 to 256 rows");
    require(config.block_size >= 3 && config.block_size <= 4096, "a block size of 3 to 4096 words");
  }
}

int resident_blocks(const KernelConfig& config, const DeviceDescription& device) {
  // Blocks are sized for threads that use every register they can address.
  constexpr int kRegistersPerThread = 256;
  return std::max(device.registers_per_processor / (config.block_size * kRegistersPerThread), 1);
}

bool prefetches(const KernelConfig& config, int planes, int gates) {
  const bool bound_by_memory = gates * config.fused_steps < 0.6 * kTrafficGates * planes;
  return !bound_by_memory && !is_narrow(config, planes);
}

int slack_rows(const KernelConfig& config, DeviceKind kind) {
  return kind == DeviceKind::kCuda ? 3 * config.unroll - 1 : 0;
}

Tiling tile_pass(const Plan& plan, const Box& cells, int generations, int sharers) {
  const KernelConfig& config = plan.config();
  const DeviceDescription& device = plan.device();
  const Patch cover(cells, {1, config.words_per_thread});
  const Index runs = cover.row_words() / config.words_per_thread;
  Tiling tiling{.cover = cover.box(), .layers = cells.extent(kZ)};
  if (device.kind == DeviceKind::kCuda) {
    tiling.columns = runs;
    tiling.bands = cuda_bands(plan, tiling, generations, sharers);
  } else {
    tiling.columns = host_columns(runs, config, device);
    tiling.bands = host_bands(tiling, generations, device, sharers);
  }
  tiling.cut_into_bands(cells.extent(kY), tiling.bands);
  return tiling;
}

}  // namespace halocell::kernels
