// How a C++ rule's mistakes reach the host. rules/cpp/guarded_code.hpp makes a rule's text call the guards here.
#pragma once

#include "kernels/fields/templates/field_tasks.hpp"

namespace halocell::kernel {

struct FaultSlot {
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

/// A rule's own functions know of no cell, so each thread leaves its slot here. The compiler drops it from a kernel
/// whose indices and divisors are all seen to be right.
#ifdef __CUDACC_RTC__
static __shared__ FaultSlot thread_fault_slot;
#else
static thread_local FaultSlot thread_fault_slot;
#endif

static HALOCELL_RARE void report_operand(Fault::Kind kind, i64 index, i64 length, int line) {
  const FaultSlot slot = thread_fault_slot;
  if (!slot.claim()) return;
  slot.fault->index = index;
  slot.fault->length = length;
  slot.publish(kind, line);
}

/// Of a pointer, or of a class with its own [], nothing is known.
template <class Indexed>
struct Bounds {
  template <class Index>
  static constexpr HALOCELL_INLINE Index checked(Index index, int /*line*/, u64 /*beyond*/ = 0) {
    return index;
  }
};

template <class Value, decltype(sizeof 0) Length>
struct Bounds<Value[Length]> {
  template <class Index>
  static constexpr HALOCELL_INLINE Index checked(Index index, int line, u64 beyond = 0) {
    if (static_cast<u64>(index) < Length + beyond) return index;
    report_operand(Fault::kBadIndex, static_cast<i64>(index), Length, line);
    return Index{};
  }
};

template <class Indexed>
struct Bounds<Indexed&> : Bounds<Indexed> {};
template <class Indexed>
struct Bounds<Indexed&&> : Bounds<Indexed> {};

/// Whole numbers divided by 0 end a CPU's process, and give a GPU any value.
struct Divisor {
  int line;

  template <class Quotient, class Value>
  constexpr HALOCELL_INLINE Value checked(Value value) const {
    if (static_cast<Quotient>(0.5) != Quotient{} || value != Value{}) return value;
    report_operand(Fault::kDivisionByZero, 0, 0, line);
    return static_cast<Value>(1);
  }

  /// For "a /= Divisor{line} = b".
  template <class Value>
  constexpr HALOCELL_INLINE auto operator=(Value value) const {
    return checked<decltype(+value)>(+value);
  }
};

/// The first half of "a / Divisor{line} / b".
template <class Number>
struct Dividend {
  Number number;
  Divisor divisor;

  template <class Value>
  constexpr HALOCELL_INLINE auto operator/(Value value) const {
    return number / divisor.checked<decltype(number / value)>(+value);
  }
  template <class Value>
  constexpr HALOCELL_INLINE auto operator%(Value value) const {
    return number % divisor.checked<int>(+value);
  }
};

template <class Number>
constexpr HALOCELL_INLINE Dividend<Number> operator/(Number number, Divisor divisor) {
  return {number, divisor};
}

template <class Value>
constexpr void set_to_zero(Value& value) {
  value = Value{};
}

template <class Value, int Length>
constexpr void set_to_zero(Value (&values)[Length]) {
  for (Value& value : values) set_to_zero(value);
}

}  // namespace halocell::kernel
