// The config of the fields template, and how its work is cut up. A pass is one phase of one generation, or on a GPU all
// the phases of several.
#pragma once

#include "compiler/ir/field_rule.hpp"
#include "plan/kernel_family.hpp"
#include "plan/patch.hpp"

namespace halocell::kernels {

KernelConfig default_field_config(const DeviceDescription& device, const FieldRule& rule, const Box& block);
KernelConfig unfused_field_config(const DeviceDescription& device, const FieldProgram& program);

/// Throws InputError for a config that the device's kernel cannot take.
void check_field_config(const KernelConfig& config, const DeviceDescription& device, const FieldProgram& program);

/// A column is a GPU thread's cell or cells of each row, or a host tile's stretch of them. In bit planes it is whole
/// runs.
constexpr Index field_column_cells(const KernelConfig& config, DeviceKind kind, const CellFormat& format) {
  const int thread_cells = config.fused_steps == 1 ? config.words_per_thread : 1;
  return round_up(kind == DeviceKind::kCuda ? thread_cells : config.block_size,
                  format.whole_words ? 1 : format.run_cells());
}

Tiling tile_fields(const Box& region, const KernelConfig& config, const DeviceDescription& device,
                   const CellFormat& format);
/// Its columns are threads, in whole warps. `sharers` is the number of such passes that run side by side on the device.
Tiling tile_fused_fields(const Box& region, int halo, const KernelConfig& config, const DeviceDescription& device,
                         int sharers);

/// Whether cells read round the ends of their rows, which then need no ghost cells. In three dimensions a GPU would
/// spend a sixth of its time on copying those, a few bytes at a time.
bool field_kernel_wraps(const KernelRequest& request, const FieldProgram& program);

}  // namespace halocell::kernels
