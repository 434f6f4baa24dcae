// The shape of the bit-sliced kernel on a CPU, and how a row is cut into its tiles.
#pragma once

#include "plan/kernel_shape.hpp"
#include "plan/problem.hpp"

namespace halocell {

KernelShape default_host_shape(const DeviceDescription& device, const Problem& problem, const RuleCost& rule,
                               const Box& block);

/// Whether one tile takes whole rows of a torus. It then joins their ends itself, and they need no ghost cells.
bool host_tile_wraps(const Problem& problem, const Box& block, const KernelShape& shape);

/// The tiles across a row of so many runs. Neighbours overlap by two runs.
Index host_columns(Index runs, const KernelShape& shape, const DeviceDescription& device);

/// The words that those tiles compute together. Each takes whole vectors of runs.
Index host_row_words(Index runs, const KernelShape& shape, const DeviceDescription& device);

}  // namespace halocell
