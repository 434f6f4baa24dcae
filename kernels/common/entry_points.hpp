// Compiled functions that each take a task of parts x items of independent work, on one kind of device.
#pragma once

#include "kernels/common/stepper.hpp"

namespace halocell {

class EntryPoints {
 public:
  virtual ~EntryPoints() = default;
  /// A GPU may also run items past the last, up to a whole block of threads. `item_cells` is about the work of one.
  virtual void launch(Stream& stream, const std::string& entry, const void* task, Index parts, Index items,
                      Index item_cells) = 0;
  virtual KernelReport report(const std::string& /*entry*/) const { return {}; }
};

}  // namespace halocell
