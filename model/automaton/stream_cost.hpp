// What one step of the streamed template asks of a GPU's thread, or of each lane of a host's vector.
#pragma once

#include "model/core/constants.hpp"
#include "plan/plan.hpp"

namespace halocell::model {

struct StreamCost {
  double gates = 0;
  double shifts = 0;
  /// Words loaded and stored.
  double accesses = 0;
  /// Words masked for a dead edge.
  double masks = 0;
  /// Calls of Philox, and the words of random digits that are held against a threshold.
  double draws = 0;
  double compared_digits = 0;
  /// Entries read from the table.
  double look_ups = 0;
  /// The length of its code, roughly.
  double instructions = 0;
};

/// The plan must be of a streamed rule.
StreamCost stream_cost(const Plan& plan);

/// All of it, in gates.
double step_gates(const StreamCost& cost, const Constants& constants, const DeviceDescription& device);

}  // namespace halocell::model
