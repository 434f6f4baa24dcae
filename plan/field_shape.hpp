// The shape of the fields template, and how its work is cut up. A pass is one phase of one generation, or on a GPU all
// the phases of several.
#pragma once

#include "compiler/ir/field_program.hpp"
#include "plan/kernel_shape.hpp"

namespace halocell {

KernelShape default_field_shape(const DeviceDescription& device, const FieldProgram& program, const Box& block);
KernelShape unfused_field_shape(const DeviceDescription& device, const FieldProgram& program);

/// Throws InputError for a shape that the device's kernel cannot take.
void check_field_shape(const KernelShape& shape, const DeviceDescription& device, const FieldProgram& program);

/// A column is a GPU thread's one cell of each row, or a host tile's stretch of them.
constexpr Index field_column_cells(const KernelShape& shape, DeviceKind kind) {
  return kind == DeviceKind::kCuda ? 1 : shape.width;
}

Tiling tile_fields(const Box& region, const KernelShape& shape, const DeviceDescription& device);

/// Its columns are threads, in whole warps. `sharers` is the number of such passes that run side by side on the device.
Tiling tile_fused_fields(const Box& region, int halo, const KernelShape& shape, const DeviceDescription& device,
                         int sharers);

}  // namespace halocell
