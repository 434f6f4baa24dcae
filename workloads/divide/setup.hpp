// A spec, checked and resolved: its problem, and where its dividends and divisors come from.
#pragma once

#include "workloads/divide/numbers.hpp"
#include "workloads/divide/problem.hpp"

namespace halocell::workloads::division {

/// All here throw InputError for what is missing, out of range or at odds.
struct Setup {
  /// Reads no divisor, and of an .npy file only the header.
  explicit Setup(const api::DivisionSpec& given);

  /// One for all, or one for each number.
  std::vector<std::uint64_t> divisors() const;
  /// That they can be written, and would replace no input nor each other.
  void check_outputs() const;
  bool wants_quotients() const { return spec.keeps_quotients || spec.quotient; }

  api::DivisionSpec spec;
  api::Flags flags;
  Numbers dividends;
  Problem problem;
  Wishes wishes;
};

}  // namespace halocell::workloads::division
