#include "plan/kernel_shape.hpp"

#include <bit>
#include <cmath>

#include "base/error.hpp"
#include "base/text.hpp"
#include "plan/host_shape.hpp"

namespace halocell {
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
Index cuda_bands(const Tiling& tiling, int generations, const KernelShape& shape, const DeviceDescription& device,
                 int sharers) {
  constexpr Index kMaxWaves = 16;
  constexpr double kFinishBlocks = 0.2;
  const Index lanes_per_block = Index{shape.width} / kWarpLanes * kKeptLanes;
  const Index columns = tiling.columns * tiling.layers;
  const auto bands_for = [&](Index blocks_per_processor) {
    return std::max<Index>(device.processors * blocks_per_processor / sharers * lanes_per_block / columns, 1);
  };
  const auto cost = [&](Index bands) {
    const Index blocks = ceil_div(gpu_blocks(bands * columns, shape) * sharers, device.processors);
    const Index rows = gpu_band_rows(ceil_div(tiling.cover.extent(kY), bands), generations, shape);
    return (static_cast<double>(blocks) + kFinishBlocks) * static_cast<double>(rows);
  };
  Index best = bands_for(1);
  for (Index waves = 1; waves <= kMaxWaves; ++waves) {
    const Index bands = bands_for(waves * resident_blocks(shape, device));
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

std::string format_shape(const KernelShape& shape) {
  return fmt::format("{},{},{},{}{}", shape.interleave, shape.depth, shape.rows, shape.width,
                     shape.vector_bits > 0 ? fmt::format(",{}", shape.vector_bits) : "");
}

KernelShape parse_shape(std::string_view text) {
  std::vector<int> numbers;
  for (const std::string& part : split(text, ",")) numbers.push_back(parse_number<int>(part).value_or(0));
  if (numbers.size() < 4 || numbers.size() > 5 || std::ranges::min(numbers) < 1 || std::ranges::max(numbers) > 4096) {
    throw InputError("the kernel shape {} must be 4 whole numbers from 1 to 4096, or on a CPU 5", in_quotes(text));
  }
  numbers.resize(5);
  return {numbers[0], numbers[1], numbers[2], numbers[3], numbers[4]};
}

KernelShape default_cuda_shape(const DeviceDescription& device, int planes, const RuleCost& rule, const Box& block) {
  // More words a thread mean fewer shifts for each gate, but also fewer threads, wider margins and shallower passes.
  const Index cells_per_processor = block.cells() / device.processors;
  const auto suits = [&](Index cells, Index width) {
    return cells_per_processor >= cells && block.extent(kX) >= width;
  };
  const bool large = suits(1 << 20, 4096);
  const auto shape_of = [&](int interleave) {
    const int rows = planes <= 2 || (large && planes * interleave <= 4) ? 4 : 2;
    return KernelShape{interleave, cuda_depth(interleave, rows, planes, rule, large), rows, 128};
  };
  const auto cost = [&](const KernelShape& shape) {
    return std::max(rule.gates + 3 * rule.shift_pairs / shape.interleave, kTrafficGates * planes / shape.depth);
  };
  KernelShape shape = shape_of(large ? 4 : suits(1 << 16, 1024) ? 2 : 1);
  while (shape.interleave > 1 && cost(shape_of(shape.interleave / 2)) < cost(shape))
    shape = shape_of(shape.interleave / 2);
  return shape;
}

void check_shape(const KernelShape& shape, const DeviceDescription& device) {
  const auto require = [](bool holds, std::string_view what) {
    if (!holds) throw InputError("the kernel shape needs {}", what);
  };
  require(shape.depth >= 1 && shape.depth <= kDeepestPass, "a depth from 1 to 32");
  require(shape.interleave == 1 || shape.interleave == 2 || shape.interleave == 4, "an interleave of 1, 2 or 4");
  if (device.kind == DeviceKind::kCuda) {
    require(shape.rows >= 1 && shape.rows <= 8, "1 to 8 rows");
    require(is_gpu_width(shape.width), kGpuWidths);
  } else if (device.kind == DeviceKind::kCpu) {
    require(shape.rows >= 1 && shape.rows <= 256, "1 to 256 rows");
    require(shape.width >= 3 && shape.width <= 4096, "a width of 3 to 4096 words");
  } else {
    require(shape == KernelShape{}, "to be left alone on the reference device");
  }
}

std::vector<int> pass_depths(const KernelShape& shape, DeviceKind kind) {
  std::vector<int> depths{shape.depth};
  while (depths.back() > 1) {
    const unsigned less = depths.back() - 1;
    depths.push_back(static_cast<int>(kind == DeviceKind::kCuda ? std::bit_floor(less) : less));
  }
  return depths;
}

int resident_blocks(const KernelShape& shape, const DeviceDescription& device) {
  // Blocks are sized for threads that use every register they can address.
  constexpr int kRegistersPerThread = 256;
  return std::max(device.registers_per_processor / (shape.width * kRegistersPerThread), 1);
}

bool prefetches(const KernelShape& shape, int planes, int gates) {
  const bool bound_by_memory = gates * shape.depth < 0.6 * kTrafficGates * planes;
  return !bound_by_memory && shape.interleave * planes >= 4;
}

int slack_rows(const KernelShape& shape, DeviceKind kind) { return kind == DeviceKind::kCuda ? 3 * shape.rows - 1 : 0; }

void Tiling::cut_into_bands(Index rows, Index wanted_bands) {
  constexpr Index kMaxBandRows = Index{1} << 30;  // Kernels count a band's rows in an int.
  band_rows = std::min(ceil_div(rows, wanted_bands), kMaxBandRows);
  bands = ceil_div(rows, band_rows);
}

Tiling tile_pass(const Box& cells, int generations, const KernelShape& shape, const DeviceDescription& device,
                 int sharers) {
  const Patch cover(cells, {1, shape.interleave});
  const Index runs = cover.row_words() / shape.interleave;
  Tiling tiling{.cover = cover.box(), .layers = cells.extent(kZ)};
  if (device.kind == DeviceKind::kCuda) {
    tiling.columns = runs;
    tiling.bands = cuda_bands(tiling, generations, shape, device, sharers);
  } else {
    tiling.columns = host_columns(runs, shape, device);
    tiling.bands = host_bands(tiling, generations, device, sharers);
  }
  tiling.cut_into_bands(cells.extent(kY), tiling.bands);
  return tiling;
}

}  // namespace halocell
