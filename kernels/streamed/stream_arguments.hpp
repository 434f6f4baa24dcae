// From a plan to what the streamed templates take.
#pragma once

#include <cstddef>

#include "device/device.hpp"
#include "kernels/streamed/templates/stream_sweep.hpp"
#include "plan/plan.hpp"

namespace halocell {

/// Keeps the rule's table and dice on a device.
class StreamTables {
 public:
  StreamTables(const Problem& problem, Device& device);

  const kernel::StreamGrid& grid() const { return grid_; }

 private:
  Buffer table_;
  Buffer dice_;
  kernel::StreamGrid grid_{};
};

kernel::StreamSweep stream_sweep(const Sweep& sweep, std::byte* from, std::byte* to);

}  // namespace halocell
