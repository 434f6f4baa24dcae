// The host's end of a kernel's FaultSlot.
#pragma once

#include <fmt/format.h>

#include <atomic>

#include "device/device.hpp"
#include "kernels/common/templates/faults.hpp"
#include "plan/problem.hpp"

namespace halocell::kernels {

class FaultWatch {
 public:
  explicit FaultWatch(Device& device)
      : claimed_(device.allocate(sizeof(Word))),
        fault_(device.allocate_staging(sizeof(kernel::Fault))),
        slot_{reinterpret_cast<Word*>(claimed_.get()), new (fault_.get()) kernel::Fault{}} {}

  const kernel::FaultSlot& slot() const { return slot_; }
  /// Null unless a cell has failed so far. It never waits for the device.
  const kernel::Fault* fault() const {
    return std::atomic_ref(slot_.fault->ready).load(std::memory_order_acquire) != 0 ? slot_.fault : nullptr;
  }

 private:
  Buffer claimed_;
  Buffer fault_;
  kernel::FaultSlot slot_;
};

/// "at (3, 4) in generation 7".
inline std::string place_of(const kernel::Fault& fault, const Problem& problem) {
  return fmt::format(
      "at ({}){} in generation {}",
      format_point({fault.cell.x, fault.cell.y, fault.cell.z % problem.replica_depth()}, problem.dimensions()),
      problem.replicas ? fmt::format(" of replica {}", problem.replica_at(fault.cell.z)) : "", fault.generation);
}

}  // namespace halocell::kernels
