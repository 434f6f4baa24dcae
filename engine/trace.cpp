#include "engine/trace.hpp"

#ifdef HALOCELL_NVTX
#include <nvtx3/nvToolsExt.h>
#endif

namespace halocell::engine {

#ifdef HALOCELL_NVTX
TraceRange::TraceRange(const char* name) { nvtxRangePushA(name); }
TraceRange::~TraceRange() { nvtxRangePop(); }
#else
TraceRange::TraceRange(const char* /*name*/) {}
TraceRange::~TraceRange() = default;
#endif

}  // namespace halocell::engine
