// The staged template's entry points for GPUs. A strip is a warp, which shares nothing with the others.
#include "generated.hpp"

#define HALOCELL_LAUNCH(name, Even, Odd)                                                                      \
  extern "C" __global__ void __launch_bounds__(halocell::kernel::kThreads, halocell::kernel::kResidentBlocks) \
      name(const __grid_constant__ halocell::kernel::Task task) {                                             \
    using namespace halocell::kernel;                                                                         \
    await_earlier_work();                                                                                     \
    const i64 strip = i64{blockIdx.x} * (kThreads / 32) + threadIdx.x / 32;                                   \
    advance<Even, Odd>(task, task.sweeps[blockIdx.y], strip, threadIdx.x % 32);                               \
  }
HALOCELL_LAUNCHES
