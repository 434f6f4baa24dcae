// Starts a run that may skip, on the device that is here, to tell how long it is likely to take.
#pragma once

#include "base/error.hpp"
#include "model/forecast.hpp"
#include "simulation/setup/setup.hpp"

namespace halocell::measure {

/// For each row that is of the setup's grid, unless the trial skips nothing or that grid is too large for one device.
/// The work may all lie in one block, so more devices are taken to be no quicker than one.
void add_likely_times(const model::Machine& machine, const simulation::Setup& start, std::vector<model::Forecast>& rows,
                      Reporter& reporter);

}  // namespace halocell::measure
