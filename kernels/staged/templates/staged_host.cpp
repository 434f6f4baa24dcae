// The staged template's entry points for CPUs. An item is a strip.
#include "generated.hpp"

#define HALOCELL_LAUNCH(name, Even, Odd)                                                     \
  extern "C" void name(const void* given, long long part, long long first, long long end) {  \
    using namespace halocell::kernel;                                                        \
    const Task& task = *static_cast<const Task*>(given);                                     \
    const StagedSweep sweep = task.sweeps[part];                                             \
    for (i64 strip = first; strip < end; ++strip) advance<Even, Odd>(task, sweep, strip, 0); \
  }
HALOCELL_LAUNCHES
