// Names a stretch of the host's work for a profiler, as an NVTX range. It costs nothing without one.
#pragma once

namespace halocell::engine {

class TraceRange {
 public:
  explicit TraceRange(const char* name);
  TraceRange(const TraceRange&) = delete;
  TraceRange& operator=(const TraceRange&) = delete;
  ~TraceRange();
};

}  // namespace halocell::engine
