// The config of the bit-sliced kernel on a CPU, and how a row is cut into its tiles.
#include <bit>

#include "compiler/ir/lowering.hpp"
#include "kernels/bit_sliced/config.hpp"

namespace halocell::kernels {
namespace {

Index lanes_of(const DeviceDescription& device) { return std::max(device.vector_bits / kWordBits, 1); }

/// In gates, for a generation of one of the block's rows. Longer runs need fewer shifts, but leave more lanes idle.
double row_cost(const KernelConfig& config, const DeviceDescription& device, const Problem& problem,
                const RuleCost& rule, const Box& block) {
  constexpr Index kUsualMargin = 64;
  // Of a signal both ways; and for dealing a plane's words out among the vectors, and back.
  const double shift_gates = device.has_three_input_gates() ? 3 : 6;
  const double dealing_gates =
      config.words_per_thread > 1 ? 8.0 * problem.rule->lowering().planes() / config.fused_steps : 0;
  const bool spans_rows = block.extent(kX) == problem.size[kX];
  const auto words = [&](Index cells) {
    return host_row_words(ceil_div(cells, Index{kWordBits} * config.words_per_thread), config, device);
  };
  const Index margins = host_tile_wraps(problem, block, config) ? 0 : 2 * kUsualMargin;
  const Index shell_words = spans_rows ? 0 : 2 * words(3 * kUsualMargin);
  const double gates = device.has_three_input_gates() ? rule.gates : rule.two_input_operations;
  return static_cast<double>(words(block.extent(kX) + margins) + shell_words) *
         (gates + shift_gates * rule.shift_pairs / config.words_per_thread + dealing_gates);
}

}  // namespace

KernelConfig default_host_config(const DeviceDescription& device, const Problem& problem, const RuleCost& rule,
                                 const Box& block) {
  // Two chunks stay in a 32 KiB cache.
  constexpr int kChunkWords = 3072;
  constexpr int kTileWords = 192;
  constexpr int kWideTileWords = 256;
  // Longer runs also take longer to compile, and to read and write.
  constexpr double kWorthwhile = 0.96;
  const bool wide = !host_tile_wraps(problem, block, {.block_size = kTileWords}) &&
                    host_tile_wraps(problem, block, {.block_size = kWideTileWords});
  const int width = wide ? kWideTileWords : kTileWords;
  const Index tile_cells = std::min<Index>(block.extent(kX), Index{width} * kWordBits);
  const Index rows_per_thread = std::min(block.extent(kY), block.cells() / tile_cells / device.processors);
  // A band repeats about one row for each fused generation.
  const auto depth = std::bit_floor(static_cast<unsigned>(std::clamp<Index>(rows_per_thread / 16, 8, kDeepestPass)));
  const Index tile_words = std::clamp<Index>(tile_cells / kWordBits, kTileWords / 2, width);
  const auto rows = static_cast<int>(std::max<Index>(kChunkWords / tile_words / problem.rule->lowering().planes(), 4));
  const KernelConfig single{1, static_cast<int>(depth), rows, width};
  const KernelConfig paired{2, single.fused_steps, rows, width};
  const auto cost = [&](const KernelConfig& config) { return row_cost(config, device, problem, rule, block); };
  return cost(paired) < kWorthwhile * cost(single) ? paired : single;
}

bool host_tile_wraps(const Problem& problem, const Box& block, const KernelConfig& config) {
  const Index width = problem.size[kX];
  return problem.wraps(kX) && block.extent(kX) == width && width % (Index{kWordBits} * config.words_per_thread) == 0 &&
         width <= Index{kWordBits} * config.block_size;
}

Index host_columns(Index runs, const KernelConfig& config, const DeviceDescription& device) {
  const Index tile_runs = round_up(ceil_div(config.block_size, config.words_per_thread), lanes_of(device));
  return std::max<Index>(ceil_div(runs - 2, std::max<Index>(tile_runs - 2, 1)), 1);
}

Index host_row_words(Index runs, const KernelConfig& config, const DeviceDescription& device) {
  return config.words_per_thread * round_up(runs + 2 * (host_columns(runs, config, device) - 1), lanes_of(device));
}

}  // namespace halocell::kernels
