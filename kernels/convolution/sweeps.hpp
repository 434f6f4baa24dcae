// Which convolutions each phase works out as it goes down the rows, and the code for that.
#pragma once

#include "compiler/ir/field_rule.hpp"

namespace halocell::kernels {

struct PhaseSweep {
  /// A bit for each convolution.
  unsigned swept = 0;
  /// The rows between one that is read and the one that it completes.
  int lag = 0;
  /// Sums that a column keeps from row to row, and the most that it needs besides for one convolution.
  int open_rows = 0;
  int row_sums = 0;
  /// For each cell that is read.
  double operations = 0;
  double loads = 0;
};

struct Sweeps {
  /// Throws InputError as FieldRule::weights() does.
  explicit Sweeps(const FieldRule& rule);

  /// The greatest among the phases.
  int most(int PhaseSweep::*count) const { return std::ranges::max(phases, {}, count).*count; }
  bool any() const { return std::ranges::any_of(phases, &PhaseSweep::swept); }

  std::vector<PhaseSweep> phases;
  /// A bit for each convolution that is written out weight by weight, and not left as a loop.
  unsigned written_out = 0;
  /// Their products and loads, in all phases.
  double written_lines = 0;
};

/// For convolution_sweep.hpp.
std::string sweep_code(const FieldRule& rule, const Sweeps& sweeps);

}  // namespace halocell::kernels
