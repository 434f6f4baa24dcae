// The work that a run's input and outputs add to its stepping, for a forecast.
#pragma once

#include "plan/placement.hpp"
#include "simulation/outputs/output_request.hpp"
#include "simulation/setup/setup.hpp"

namespace halocell::simulation {

/// Throws InputError for an output of no known format, or measurements that cannot be made.
Overheads overheads_of(const Setup& setup, const Outputs& request);

}  // namespace halocell::simulation
