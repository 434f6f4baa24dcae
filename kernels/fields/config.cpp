#include "kernels/fields/config.hpp"

#include <bit>
#include <cmath>

#include "base/error.hpp"

namespace halocell::kernels {
namespace {

bool can_fuse(const FieldProgram& program) {
  const auto fits = [](const auto& phase) { return phase.radius <= 1 && phase.scheme.kind == Scheme::kSynchronous; };
  return program.dimensions == 2 && !is_ranged(program.fields) && std::ranges::all_of(program.phases, fits);
}

/// Registers are the limit, and a word takes more of them the more neighbours read it.
KernelConfig wide_cell_config(int words, double reads_of_a_value) {
  constexpr double kMovingWords = 72;  // In all stages together, where each is read once.
  constexpr int kMaxStages = 4;
  constexpr int kRoomyWords = 40;  // In the stages and in two rows loaded ahead.
  const auto fitting = static_cast<int>(kMovingWords / std::sqrt(std::clamp(reads_of_a_value, 1.0, 8.0)) / words);
  const int interleave = fitting >= 2 * kMaxStages ? 2 : 1;
  const int stages = std::min(fitting, kMaxStages);
  const int rows = words * interleave * (stages + 2) <= kRoomyWords ? 2 : 1;
  return {.words_per_thread = interleave, .fused_steps = stages, .unroll = rows, .block_size = 128};
}

/// A small block needs more threads to fill the device, and so fewer words for each.
KernelConfig narrow_cell_config(int words, bool plain, bool small) {
  constexpr int kStageWords = 36;  // Each takes three registers, and more if the rule reads it sideways.
  const int interleave = plain && words == 1 ? 4 : 2;
  const auto fitting = static_cast<int>(std::bit_floor(static_cast<unsigned>(kStageWords / interleave / words)));
  const int stages = std::min(fitting, plain ? 8 : words + 2);
  return {
      .words_per_thread = small ? interleave / 2 : interleave, .fused_steps = stages, .unroll = 3, .block_size = 128};
}

/// Fusing repeats work at the edges of each warp and band, so it pays only as far as memory is the limit.
KernelConfig fused_config(const FieldRule& rule, Index cells_per_processor) {
  using enum ir::Usage::Arithmetic;
  constexpr int kOperationsForAWord = 40;
  constexpr int kMaxDrawingOperations = 76;
  constexpr int kMaxNarrowWords = 4;
  constexpr Index kCachedWords = 1 << 15;  // About a multiprocessor's share of the L2 cache, for each of two buffers.
  const FieldProgram& program = rule.program();
  if (!can_fuse(program) || !rule.usage()) return {};
  const ir::Usage& usage = *rule.usage();
  const int words = words_before(program.fields);
  const bool small = cells_per_processor < kCachedWords / words;
  if (usage.arithmetic == kTranscendental) return {};
  // A short rule that draws is bound by its instructions, and finds its cells with fewer in registers.
  if (program.draws_random_numbers && !small && words == 1 && program.phases.size() == 1 &&
      usage.operations <= kMaxDrawingOperations)
    return {.words_per_thread = 4, .fused_steps = 2, .unroll = 1, .block_size = 128};
  if (usage.operations > kOperationsForAWord * words) return {};
  if (small && words > kMaxNarrowWords) return {};
  const int phases = static_cast<int>(program.phases.size());
  const bool plain = usage.arithmetic == kPlain &&
                     std::ranges::none_of(program.fields, [](const Field& field) { return field.type.words() > 1; });
  KernelConfig config = words > kMaxNarrowWords ? wide_cell_config(words, usage.reads_of_a_value / phases)
                                                : narrow_cell_config(words, plain, small);
  config.fused_steps /= phases;  // Each phase is a stage.
  return config;
}

}  // namespace

KernelConfig default_field_config(const DeviceDescription& device, const FieldRule& rule, const Box& block) {
  const KernelConfig fused =
      device.kind == DeviceKind::kCuda ? fused_config(rule, block.cells() / device.processors) : KernelConfig{};
  return fused.fused_steps > 1 ? fused : unfused_field_config(device, rule.program());
}

KernelConfig unfused_field_config(const DeviceDescription& device, const FieldProgram& program) {
  const int words = words_before(program.fields);
  if (device.kind != DeviceKind::kCuda) return {.unroll = std::max(16 / words, 1), .block_size = 2048};
  // A thread must have several loads in flight to keep memory busy.
  const int least = program.stages().size() > program.phases.size() && program.dimensions > 1 ? 2 : 1;
  return {.unroll = program.dimensions > 1 && words <= 2 ? 4 : least, .block_size = words <= 32 ? 256 : 128};
}

void check_field_config(const KernelConfig& config, const DeviceDescription& device, const FieldProgram& program) {
  const auto require = [](bool holds, std::string_view what) {
    if (!holds) throw InputError("for a C++ rule, the kernel config needs {}", what);
  };
  require(config.vector_bits == 0, "to leave the vectors alone");
  if (device.kind != DeviceKind::kCuda || !can_fuse(program) || config.fused_steps <= 1) {
    require(config.words_per_thread == 1 && config.fused_steps == 1,
            "1 word per thread and 1 fused step, unless a GPU fuses a 2D rule of radius 1");
  } else {
    require(config.words_per_thread == 1 || config.words_per_thread == 2 || config.words_per_thread == 4,
            "1, 2 or 4 words per thread");
    const Index stages = config.fused_steps * std::ssize(program.phases);
    require(stages <= 8 * Index{config.words_per_thread}, "at most 8 phases in a pass for each word per thread");
    require(stages * config.words_per_thread * words_before(program.fields) <= 256,
            "at most 256 words in a row of all its phases");
  }
  if (device.kind == DeviceKind::kCuda) {
    require(config.unroll >= 1 && config.unroll <= 8, "an unroll of 1 to 8 rows");
    require(is_gpu_width(config.block_size), kGpuWidths);
  } else {
    require(config.unroll >= 1 && config.unroll <= 256, "an unroll of 1 to 256 rows");
    require(config.block_size >= 8 && config.block_size <= 4096, "a block size of 8 to 4096 cells");
  }
}

bool field_kernel_wraps(const KernelRequest& request, const FieldProgram& program) {
  const Problem& problem = request.problem;
  const auto has_blocks = [](const auto& phase) { return phase.scheme.kind == Scheme::kMargolus; };
  return request.device.kind == DeviceKind::kCuda && program.dimensions == 3 && problem.wraps(kX) &&
         request.block.extent(kX) == problem.size[kX] && program.radius <= problem.size[kX] && program.layers.empty() &&
         program.convolutions.empty() && std::ranges::none_of(program.phases, has_blocks);
}

Tiling tile_fields(const Box& region, const KernelConfig& config, const DeviceDescription& device,
                   const CellFormat& format) {
  const Box cover = Patch(region, format).box();
  const Index column_cells = field_column_cells(config, device.kind, format);
  // A narrow tile takes more rows, so that it is still worth a turn of a host's thread.
  Index band_rows = config.unroll * std::max<Index>(column_cells / cover.extent(kX), 1);
  // Narrow cells leave a GPU bound by its instructions, many of which only find a thread's place.
  constexpr Index kBusyThreads = 8192;
  if (device.kind == DeviceKind::kCuda && format.is_narrow())
    band_rows *= std::clamp<Index>(region.cells() / config.unroll / device.processors / kBusyThreads, 1, 8);
  return {.cover = cover,
          .columns = ceil_div(cover.extent(kX), column_cells),
          .layers = region.extent(kZ),
          .bands = ceil_div(region.extent(kY), band_rows),
          .band_rows = band_rows};
}

Tiling tile_fused_fields(const Box& region, int halo, const KernelConfig& config, const DeviceDescription& device,
                         int sharers) {
  constexpr double kResidentWarps = 16;
  const Box cover = Patch(region, CellFormat::of_words(1)).box();
  const Index kept_lanes = kWarpLanes - 2 * ceil_div(halo, config.words_per_thread);
  const Index warps = ceil_div(cover.extent(kX), kept_lanes * config.words_per_thread);
  Tiling tiling{.cover = cover, .columns = warps * kWarpLanes, .layers = region.extent(kZ)};
  // Each band repeats 2 * halo rows, and the last ones leave the device half idle. The two balance at this height.
  const double rows_of_a_warp =
      static_cast<double>(warps * tiling.layers * region.extent(kY)) * sharers / (kResidentWarps * device.processors);
  const double band_rows = std::min(rows_of_a_warp, std::sqrt(4 * (halo + 1) * rows_of_a_warp));
  tiling.cut_into_bands(region.extent(kY),
                        ceil_div(region.extent(kY), std::max<Index>(std::llround(band_rows), halo + 1)));
  return tiling;
}

}  // namespace halocell::kernels
