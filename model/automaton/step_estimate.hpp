// The time of a round on the slowest device, and of all of a run's stepping.
#pragma once

#include "model/automaton/device_estimate.hpp"
#include "model/automaton/exchange_estimate.hpp"

namespace halocell::model {

/// The parts add up to the time.
struct StepEstimate {
  Estimated passes;
  /// The share of `passes` that only recomputes what other blocks, or a block's own wrapped edges, own.
  double redundant_seconds = 0;
  double packing_seconds = 0;
  /// What the work did not hide of the exchange.
  double exposed_seconds = 0;
  /// The device idles while its host queues work.
  double launch_seconds = 0;
  /// Of the longest round.
  ExchangeEstimate exchange;

  double seconds() const { return passes.seconds() + packing_seconds + exposed_seconds + launch_seconds; }
  StepEstimate times(double count) const;
};

StepEstimate estimate_round(const Machine& machine, const RunWork& run, const RoundWork& round);
StepEstimate estimate_steps(const Machine& machine, const RunWork& run);

/// The share of a GPU's or a core's logic rate that Life's own gates get, on a large grid.
double kernel_efficiency(const Machine& machine);

}  // namespace halocell::model
