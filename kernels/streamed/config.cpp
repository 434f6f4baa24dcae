#include "kernels/streamed/config.hpp"

#include <cmath>
#include <tuple>

#include "base/error.hpp"
#include "compiler/bitblast/streamed_program.hpp"
#include "kernels/common/stepper.hpp"

namespace halocell::kernels {
namespace {

constexpr int kMaxWords = 8;
constexpr int kMaxRows = 8;

/// Roughly, in gates. A warp's load spreads over more cache lines the more words each thread has.
double step_cost(const WordProgram& program, int words) {
  constexpr double kRoutineGates = 150;
  double gates = program.count(Operation::kGate) + program.count(Operation::kShift) +
                 kRoutineGates * (program.count(Operation::kRoutine) - program.calls(Routine::kChances));
  // The more words a thread draws in turn, the less its warp waits for the unluckiest.
  for (const DrawnRow& row : program.drawn_rows()) gates += kRoutineGates * (2 * row.words + std::sqrt(row.words)) / 3;
  const double lines = (program.count(Operation::kPlane) + static_cast<double>(program.outputs.size())) * words;
  return std::hypot(gates, lines);
}

/// More words a thread repeat less of its neighbours' work, but take registers and leave fewer threads.
int words_per_thread(const DeviceDescription& device, const RowProgram& program, int rows, const Box& block,
                     Index ghost_words) {
  constexpr double kWorthwhile = 0.97;
  constexpr std::size_t kMaxMemories = 56;
  constexpr std::size_t kMaxOperations = 2000;
  const Index spare_words = block.cells() / kWordBits / rows / (1 + program.lead) / device.processors / 256;
  const Index row_words = ceil_div(block.extent(kX), kWordBits) + ghost_words;
  double cost = step_cost(write_out(program, 1, rows), 1) * static_cast<double>(row_words);
  int words = 1;
  for (int most = 2; most <= std::min<Index>(kMaxWords, spare_words); most *= 2) {
    const Index columns = ceil_div(row_words, most);
    const auto more = static_cast<int>(ceil_div(row_words, columns));
    const WordProgram wider = write_out(program, more, rows);
    if (wider.memories.size() > kMaxMemories || wider.operations.size() > kMaxOperations) break;
    const double wider_cost = step_cost(wider, more) * static_cast<double>(columns);
    if (wider_cost < kWorthwhile * cost) std::tie(cost, words) = std::tie(wider_cost, more);
  }
  return words;
}

/// More bands repeat more of the lead, and fewer leave a longer, half-idle finish. The blocks come to whole waves.
Index cuda_stream_bands(Index pieces, Index steps, const WordProgram& program, const KernelConfig& config,
                        const DeviceDescription& device, int sharers) {
  const double wave = static_cast<double>(device.processors) * resident_stream_threads(program) / sharers;
  const double steps_in_one_wave = static_cast<double>(pieces) * static_cast<double>(steps) / wave;
  const double waves = std::clamp(std::round(std::sqrt(steps_in_one_wave / (2 * (program.lead + 2)))), 1.0, 32.0);
  return round_down(static_cast<Index>(waves * wave), config.block_size) / kWarpLanes * kept_stream_lanes(config) /
         pieces;
}

bool can_fuse(const DeviceDescription& device, const RowProgram& program, const Problem& problem) {
  return device.kind == DeviceKind::kCuda && problem.dimensions() == 3 && problem.rule->reach() == 1 &&
         !problem.is_stacked() && program.count(Operation::kRoutine) == 0 && program.count(Operation::kOdd) == 0;
}

}  // namespace

int resident_stream_threads(const WordProgram& program) {
  const std::size_t memories = program.holds_rows ? program.memories.size() : 0;
  // Those leave each thread 128, 168 or 255 registers.
  return memories <= 64 ? kResidentStreamThreads : memories <= 100 ? 384 : 256;
}

bool stream_wraps_rows(const Problem& problem, const Box& block) {
  constexpr Index kWidestCells = 1024;
  const Index width = problem.size[kX];
  return problem.wraps(kX) && block.extent(kX) == width && width % kWordBits == 0 && width <= kWidestCells &&
         problem.rule->reach() <= kWordBits;
}

KernelConfig unfused_stream_config(const DeviceDescription& device, const RowProgram& program, const Problem& problem,
                                   const Box& block) {
  const int dimensions = problem.dimensions();
  const int rows = dimensions == 3 ? 4 : 1;
  if (device.kind != DeviceKind::kCuda) return {.unroll = rows, .block_size = dimensions == 1 ? 4096 : 256};
  const Index ghost_words = stream_wraps_rows(problem, block) ? 0 : 2;
  return {.words_per_thread = words_per_thread(device, program, rows, block, ghost_words),
          .unroll = rows,
          .block_size = 128};
}

KernelConfig default_stream_config(const DeviceDescription& device, const RowProgram& program, const Problem& problem,
                                   const Box& block) {
  constexpr Index kNarrowestFused = 512;
  constexpr Index kCachedCells = 1 << 19;  // About a multiprocessor's share of the L2 cache, for each of two buffers.
  constexpr int kMaxFusedGates = 48;       // For each plane. With more, memory is not the limit.
  constexpr std::size_t kMaxMemories = 165;
  const auto planes = std::ssize(program.outputs);
  if (can_fuse(device, program, problem) && block.extent(kX) >= kNarrowestFused &&
      block.cells() * planes / device.processors >= kCachedCells &&
      program.count(Operation::kGate) <= kMaxFusedGates * planes) {
    const RowProgram twice = fused_program(program, 2, problem.has_dead_edge());
    for (const int rows : {8, 7, 6, 5, 4}) {
      if (write_out_whole_rows(twice, rows).memories.size() <= kMaxMemories)
        return {.fused_steps = 2, .unroll = rows, .block_size = 128};
    }
  }
  return unfused_stream_config(device, program, problem, block);
}

void check_stream_config(const KernelConfig& config, const DeviceDescription& device, const RowProgram& program,
                         const Problem& problem) {
  const int dimensions = problem.dimensions();
  const auto require = [](bool holds, std::string_view what) {
    if (!holds) throw InputError("for a streamed rule, the kernel config needs {}", what);
  };
  require(config.fused_steps == 1 || can_fuse(device, program, problem),
          "1 fused step, unless a GPU runs a 3D rule of reach 1 without draws or replicas");
  require(config.fused_steps == 1 || (config.fused_steps <= 4 && config.words_per_thread == 1),
          "1 word per thread to fuse steps, and at most 4 of those");
  require(config.unroll >= 1 && config.unroll <= (dimensions == 3 ? kMaxRows : 1),
          "an unroll of 1 row, or in 3D up to 8");
  if (device.kind == DeviceKind::kCuda) {
    require(config.words_per_thread >= 1 && config.words_per_thread <= kMaxWords, "1 to 8 words per thread");
    require(is_gpu_width(config.block_size), kGpuWidths);
  } else {
    require(config.words_per_thread == 1, "1 word per thread");
    require(config.block_size >= 16 && config.block_size <= 4096, "a block size of 16 to 4096 words");
  }
}

void check_room_for_draws(const KernelConfig& config, const WordProgram& program) {
  for (const DrawnRow& row : program.drawn_rows()) {
    if (2 * kWordBytes * row.words * program.results.at(Routine::kChances) * config.block_size > kSharedMemoryBytes)
      throw InputError("for this rule's draws, the kernel config needs fewer words per thread, or fewer threads");
  }
}

Index stream_tail_bytes(const KernelConfig& config, int dimensions, const Patch& patch) {
  return (dimensions > 1 ? config.unroll * patch.row_words() * kWordBytes : 0) + 2 * kStoreHeadBytes;
}

Tiling tile_gpu_stream(const Box& region, int dimensions, const WordProgram& program, const KernelConfig& config,
                       const DeviceDescription& device, int sharers) {
  const Patch cover(region, {});
  const Index steps = region.extent(stream_axis(dimensions));
  Tiling tiling{.cover = cover.box(),
                .columns = ceil_div(cover.row_words(), config.words_per_thread),
                .layers = ceil_div(region.extent(layer_axis(dimensions)), config.unroll)};
  const Index bands = cuda_stream_bands(tiling.columns * tiling.layers, steps, program, config, device, sharers);
  tiling.cut_into_bands(steps, std::max<Index>(bands, 1));
  return tiling;
}

}  // namespace halocell::kernels
