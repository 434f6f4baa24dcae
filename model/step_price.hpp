// The time of a round on the slowest device, and of all of a run's stepping.
#pragma once

#include "model/device_price.hpp"
#include "model/exchange_price.hpp"

namespace halocell::model {

/// The parts add up to the time.
struct StepPrice {
  Priced passes;
  /// The share of `passes` that only recomputes what other blocks, or a block's own wrapped edges, own.
  double redundant_seconds = 0;
  double packing_seconds = 0;
  /// What the work did not hide of the exchange.
  double exposed_seconds = 0;
  /// The device idles while its host queues work.
  double launch_seconds = 0;
  /// Of the longest round.
  ExchangePrice exchange;

  double seconds() const { return passes.seconds() + packing_seconds + exposed_seconds + launch_seconds; }
  StepPrice times(double count) const;
};

StepPrice price_round(const Machine& machine, const RunWork& run, const RoundWork& round);
StepPrice price_steps(const Machine& machine, const RunWork& run);

/// The share of a GPU's or a core's logic rate that Life's own gates get, on a large grid.
double kernel_efficiency(const Machine& machine);

}  // namespace halocell::model
