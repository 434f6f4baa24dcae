// How a rule's mistake gets from a kernel to the host.
#pragma once

#include "kernels/common/templates/portable.hpp"

namespace halocell::kernel {

/// What went wrong first, in memory that the host can watch while a GPU runs.
struct Fault {
  enum Kind : int {
    /// `message` has the rule's own words, or the template's about an at().
    kFailed,
    /// The cell and the generation are unknown, and so is the line if it is 0.
    kBadIndex,
    kDivisionByZero,
    /// `message` has the field's name. There is no line.
    kNonFinite
  };

  u32 ready;
  Kind kind;
  int line;
  u64 generation;
  Triple cell;
  i64 index;
  i64 length;
  char message[216];
};

struct FaultSlot {
  /// Set by the first cell that fails, which alone may then fill in the fault.
  u32* claimed;
  Fault* fault;

  /// True for one caller only, which then fills in the fault and publishes it.
  HALOCELL_INLINE bool claim() const {
    if (*static_cast<volatile u32*>(claimed) != 0) return false;
#ifdef __CUDACC_RTC__
    return atomicExch(claimed, 1) == 0;
#else
    return __atomic_exchange_n(claimed, 1, __ATOMIC_RELAXED) == 0;
#endif
  }

  HALOCELL_INLINE void publish(Fault::Kind kind, int line) const {
    fault->kind = kind;
    fault->line = line;
#ifdef __CUDACC_RTC__
    __threadfence_system();
#else
    __atomic_thread_fence(__ATOMIC_RELEASE);
#endif
    *static_cast<volatile u32*>(&fault->ready) = 1;
  }
};

HALOCELL_RARE void report_fault(FaultSlot slot, Fault::Kind kind, Triple cell, u64 generation, int line,
                                const char* message) {
  if (!slot.claim()) return;
  Fault& fault = *slot.fault;
  fault.generation = generation;
  fault.cell = cell;
  for (u32 i = 0; i + 1 < sizeof fault.message && message[i] != 0; ++i) fault.message[i] = message[i];
  slot.publish(kind, line);
}

}  // namespace halocell::kernel
