// Products and sums of two words' width, with the carries that compilers handle badly written out for each processor.
#pragma once

#include "kernels/common/templates/portable.hpp"

namespace halocell::kernel::division {

template <class Word>
inline constexpr int kBits = 8 * sizeof(Word);

template <class Word>
struct Wide {
  Word high;
  Word low;
};

template <class Word>
struct Doubled {
  using Type = u64;
};
template <>
struct Doubled<u64> {
  using Type = __uint128_t;
};

template <class Word>
HALOCELL_INLINE auto joined(Wide<Word> wide) {
  return typename Doubled<Word>::Type{wide.high} << kBits<Word> | wide.low;
}

template <class Word>
HALOCELL_INLINE Wide<Word> parted(typename Doubled<Word>::Type whole) {
  return {static_cast<Word>(whole >> kBits<Word>), static_cast<Word>(whole)};
}

template <class Word>
HALOCELL_INLINE Wide<Word> product(Word a, Word b) {
  return parted<Word>(typename Doubled<Word>::Type{a} * b);
}

/// What passes two words is lost.
template <class Word>
HALOCELL_INLINE Wide<Word> sum(Wide<Word> a, Wide<Word> b) {
  return parted<Word>(joined(a) + joined(b));
}

/// Where the sum passes two words, `wrap` is added for what is lost.
template <class Word>
HALOCELL_INLINE Wide<Word> wrapped_sum(Wide<Word> a, Wide<Word> b, Word wrap) {
  const auto whole = joined(a) + joined(b);
  return parted<Word>(whole + (whole < joined(a) ? wrap : 0));
}

template <class Word>
struct Step {
  Word quotient;
  Word remainder;
};

/// If the remainder is above `limit`, takes 1 from the quotient and adds `divisor` to the remainder, with no branch.
template <class Word>
HALOCELL_INLINE Step<Word> stepped_back(Step<Word> step, Word limit, Word divisor) {
  const Word mask = -static_cast<Word>(step.remainder > limit);
  return {step.quotient + mask, step.remainder + (mask & divisor)};
}

#ifdef __CUDACC_RTC__
// The compiler would compare all four halves to find the carry.
HALOCELL_INLINE Wide<u64> wrapped_sum(Wide<u64> a, Wide<u64> b, u64 wrap) {
  u64 carry = 0;
  asm("add.cc.u64 %1, %1, %4; addc.cc.u64 %0, %0, %3; addc.u64 %2, 0, 0;"
      : "+l"(a.high), "+l"(a.low), "=l"(carry)
      : "l"(b.high), "l"(b.low));
  return sum(a, {0, static_cast<u32>(carry) != 0 ? wrap : 0});
}
#elif defined(__x86_64__)
// GCC makes half as many instructions again of these, and passes integers of 128 bits through the stack.
HALOCELL_INLINE Wide<u64> product(u64 a, u64 b) {
  Wide<u64> wide;
  asm("mulq %3" : "=d"(wide.high), "=a"(wide.low) : "%1"(a), "rm"(b) : "cc");
  return wide;
}

HALOCELL_INLINE Wide<u64> sum(Wide<u64> a, Wide<u64> b) {
  asm("addq %3, %1; adcq %2, %0" : "+r"(a.high), "+&r"(a.low) : "re"(b.high), "re"(b.low) : "cc");
  return a;
}

HALOCELL_INLINE Wide<u64> wrapped_sum(Wide<u64> a, Wide<u64> b, u64 wrap) {
  asm("addq %2, %1; adcq %3, %0; sbbq %2, %2" : "+r"(a.high), "+&r"(a.low), "+r"(b.low) : "r"(b.high) : "cc");
  return sum(a, {0, b.low & wrap});
}

template <>
HALOCELL_INLINE Step<u64> stepped_back(Step<u64> step, u64 limit, u64 divisor) {
  asm("cmpq %1, %2; leaq (%1, %3), %2; cmovcq %2, %1; sbbq $0, %0"
      : "+r"(step.quotient), "+r"(step.remainder), "+&r"(limit)
      : "r"(divisor)
      : "cc");
  return step;
}
#endif

}  // namespace halocell::kernel::division
