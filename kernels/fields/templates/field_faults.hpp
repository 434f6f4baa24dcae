// The guards that guarded_code() makes a C++ rule's text call.
#pragma once

#include "kernels/fields/templates/field_tasks.hpp"

namespace halocell::kernel {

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
