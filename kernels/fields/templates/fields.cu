// The GPU's entry points for a C++ rule. A thread is an item, and blockIdx.y a part.
#include "kernels/fields/templates/fields.hpp"

#define HALOCELL_ENTRY(name, Task, function)                                                                     \
  extern "C" __global__ void __launch_bounds__(halocell::kernel::kWidth)                                         \
      name(const __grid_constant__ halocell::kernel::Task task) {                                                \
    halocell::kernel::function(task, blockIdx.y, static_cast<long long>(blockIdx.x) * blockDim.x + threadIdx.x); \
  }

#define HALOCELL_PHASE(name, index, radius) HALOCELL_ENTRY(field_phase_##index, FieldPass, advance<index>)
HALOCELL_PHASES
HALOCELL_ENTRY(field_start, StartTask, start)
HALOCELL_ENTRY(field_sum, SumTask, sum)
HALOCELL_ENTRY(field_draw, DrawTask, draw)
HALOCELL_ENTRY(field_values, FieldValuesTask, evaluate)
