// The GPU's entry points for the tasks of analyses. A thread is an item, and blockIdx.y a part.
#include "kernels/analysis/templates/value_tasks.hpp"

#define HALOCELL_ENTRY(name, Task)                                                   \
  extern "C" __global__ void name(const halocell::kernel::Task task) {               \
    task(blockIdx.y, static_cast<long long>(blockIdx.x) * blockDim.x + threadIdx.x); \
  }

HALOCELL_ENTRY(states, StatesTask)
HALOCELL_ENTRY(layers, LayersTask)
HALOCELL_ENTRY(extremes, ExtremesTask)
HALOCELL_ENTRY(bins, BinsTask)
HALOCELL_ENTRY(pairs, PairsTask)
