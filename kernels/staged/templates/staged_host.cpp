// The staged template's entry points for CPUs. An item is a strip.
#include "generated.hpp"

#define HALOCELL_LAUNCH(name, Even, Odd)                                                     \
  extern "C" void name(const void* task, long long part, long long first, long long end) {   \
    using namespace halocell::kernel;                                                        \
    const StagedPass& pass = *static_cast<const StagedPass*>(task);                          \
    const StagedSweep sweep = pass.sweeps[part];                                             \
    for (i64 strip = first; strip < end; ++strip) advance<Even, Odd>(pass, sweep, strip, 0); \
  }
HALOCELL_LAUNCHES
