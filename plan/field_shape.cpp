#include "plan/field_shape.hpp"

#include <bit>
#include <cmath>

#include "base/error.hpp"

namespace halocell {
namespace {

bool can_fuse(const FieldProgram& program) {
  return program.dimensions == 2 && std::ranges::max(program.phases, {}, &FieldProgram::Phase::radius).radius <= 1;
}

/// Registers are the limit, and a word takes more of them the more neighbours read it.
KernelShape wide_cell_shape(int words, double reads_of_a_value) {
  constexpr double kMovingWords = 72;  // In all stages together, where each is read once.
  constexpr int kMaxStages = 4;
  constexpr int kRoomyWords = 40;  // In the stages and in two rows loaded ahead.
  const auto fitting = static_cast<int>(kMovingWords / std::sqrt(std::clamp(reads_of_a_value, 1.0, 8.0)) / words);
  const int interleave = fitting >= 2 * kMaxStages ? 2 : 1;
  const int stages = std::min(fitting, kMaxStages);
  const int rows = words * interleave * (stages + 2) <= kRoomyWords ? 2 : 1;
  return {.interleave = interleave, .depth = stages, .rows = rows, .width = 128};
}

/// A small block needs more threads to fill the device, and so fewer words for each.
KernelShape narrow_cell_shape(int words, bool plain, bool small) {
  constexpr int kStageWords = 36;  // Each takes three registers, and more if the rule reads it sideways.
  const int interleave = plain && words == 1 ? 4 : 2;
  const auto fitting = static_cast<int>(std::bit_floor(static_cast<unsigned>(kStageWords / interleave / words)));
  const int stages = std::min(fitting, plain ? 8 : words + 2);
  return {.interleave = small ? interleave / 2 : interleave, .depth = stages, .rows = 3, .width = 128};
}

/// Fusing repeats work at the edges of each warp and band, so it pays only as far as memory is the limit.
KernelShape fused_shape(const FieldProgram& program, Index cells_per_processor) {
  using enum FieldProgram::Arithmetic;
  constexpr int kTokensForAWord = 120;
  constexpr int kMaxNarrowWords = 4;
  constexpr Index kCachedWords = 1 << 15;  // About a multiprocessor's share of the L2 cache, for each of two buffers.
  const int words = words_before(program.fields);
  const bool light = program.arithmetic != kTranscendental && program.phase_tokens <= kTokensForAWord * words;
  if (!can_fuse(program) || !light || program.varies_in_time) return {};
  const bool small = cells_per_processor < kCachedWords / words;
  if (small && words > kMaxNarrowWords) return {};
  const int phases = static_cast<int>(program.phases.size());
  const bool plain = program.arithmetic == kPlain &&
                     std::ranges::none_of(program.fields, [](const Field& field) { return field.type.words() > 1; });
  KernelShape shape = words > kMaxNarrowWords ? wide_cell_shape(words, program.reads_of_a_value / phases)
                                              : narrow_cell_shape(words, plain, small);
  shape.depth /= phases;  // Each phase is a stage.
  return shape;
}

}  // namespace

KernelShape default_field_shape(const DeviceDescription& device, const FieldProgram& program, const Box& block) {
  const KernelShape fused = fused_shape(program, block.cells() / device.processors);
  return device.kind == DeviceKind::kCuda && fused.depth > 1 ? fused : unfused_field_shape(device, program);
}

KernelShape unfused_field_shape(const DeviceDescription& device, const FieldProgram& program) {
  const int words = words_before(program.fields);
  if (device.kind != DeviceKind::kCuda) return {.rows = std::max(16 / words, 1), .width = 2048};
  // A thread must have several loads in flight to keep memory busy.
  return {.rows = program.dimensions > 1 && words <= 2 ? 4 : 1, .width = words <= 16 ? 256 : 128};
}

void check_field_shape(const KernelShape& shape, const DeviceDescription& device, const FieldProgram& program) {
  const auto require = [](bool holds, std::string_view what) {
    if (!holds) throw InputError("for a C++ rule, the kernel shape needs {}", what);
  };
  if (device.kind != DeviceKind::kCuda || !can_fuse(program) || shape.depth <= 1) {
    require(shape.interleave == 1 && shape.depth == 1,
            "an interleave and a depth of 1, unless a GPU fuses a flat rule of radius 1");
  } else {
    require(shape.interleave == 1 || shape.interleave == 2 || shape.interleave == 4, "an interleave of 1, 2 or 4");
    const Index stages = shape.depth * std::ssize(program.phases);
    require(stages <= 8 * Index{shape.interleave}, "at most 8 phases in a pass for each word of the interleave");
    require(stages * shape.interleave * words_before(program.fields) <= 256,
            "at most 256 words in a row of all its phases");
  }
  if (device.kind == DeviceKind::kCuda) {
    require(shape.rows >= 1 && shape.rows <= 8, "1 to 8 rows");
    require(is_gpu_width(shape.width), kGpuWidths);
  } else {
    require(shape.rows >= 1 && shape.rows <= 256, "1 to 256 rows");
    require(shape.width >= 8 && shape.width <= 4096, "a width of 8 to 4096 cells");
  }
}

Tiling tile_fields(const Box& region, const KernelShape& shape, const DeviceDescription& device) {
  const Box cover = Patch(region, CellFormat::of_words(1)).box();
  const Index column_cells = field_column_cells(shape, device.kind);
  // A narrow tile takes more rows, so that it is still worth a turn of a host's thread.
  const Index band_rows = shape.rows * std::max<Index>(column_cells / cover.extent(kX), 1);
  return {.cover = cover,
          .columns = ceil_div(cover.extent(kX), column_cells),
          .layers = region.extent(kZ),
          .bands = ceil_div(region.extent(kY), band_rows),
          .band_rows = band_rows};
}

Tiling tile_fused_fields(const Box& region, int halo, const KernelShape& shape, const DeviceDescription& device,
                         int sharers) {
  constexpr double kResidentWarps = 16;
  const Box cover = Patch(region, CellFormat::of_words(1)).box();
  const Index kept_lanes = kWarpLanes - 2 * ceil_div(halo, shape.interleave);
  const Index warps = ceil_div(cover.extent(kX), kept_lanes * shape.interleave);
  Tiling tiling{.cover = cover, .columns = warps * kWarpLanes, .layers = region.extent(kZ)};
  // Each band repeats 2 * halo rows, and the last ones leave the device half idle. The two balance at this height.
  const double rows_of_a_warp =
      static_cast<double>(warps * tiling.layers * region.extent(kY)) * sharers / (kResidentWarps * device.processors);
  const double band_rows = std::min(rows_of_a_warp, std::sqrt(4 * (halo + 1) * rows_of_a_warp));
  tiling.cut_into_bands(region.extent(kY),
                        ceil_div(region.extent(kY), std::max<Index>(std::llround(band_rows), halo + 1)));
  return tiling;
}

}  // namespace halocell
