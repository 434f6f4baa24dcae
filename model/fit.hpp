// Least squares in relative error, for constants that cannot be negative.
#pragma once

#include <vector>

#include "model/automaton/work.hpp"
#include "model/machine.hpp"

namespace halocell::model {

struct Timing {
  /// Bytes, cells or whatever the time grows with.
  double amount = 0;
  double seconds = 0;
};

struct Line {
  double fixed_seconds = 0;
  /// Positive, so that it has a reciprocal.
  double seconds_each = 0;

  double at(double amount) const { return fixed_seconds + amount * seconds_each; }
};

Line fit_line(std::span<const Timing> timings);

/// Up to three lines, for timings in rising order of bytes. A further one must earn its place.
std::vector<LinkPiece> fit_pieces(std::span<const Timing> timings);

struct Observation {
  RunWork work;
  double step_seconds = 0;
};

/// Moves the fitted constants from where they stand to where they explain the observations best. One that the
/// observations say little about stays near its start. Gives the model's time over each measured one, less 1.
std::vector<double> fit_constants(Machine& machine, const std::vector<Observation>& observations);

/// The same for some of the machine's rule_factors.
std::vector<double> fit_rule_factors(Machine& machine, const std::vector<std::string>& names,
                                     const std::vector<Observation>& observations);

/// The value that this share of `values` is at or below, interpolated. 0 if there are none.
double quantile(std::vector<double> values, double share);

}  // namespace halocell::model
