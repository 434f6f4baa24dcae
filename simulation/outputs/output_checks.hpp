// Tells before a run whether its outputs can be made.
#pragma once

#include "comm/world.hpp"
#include "simulation/outputs/output_request.hpp"
#include "simulation/setup/setup.hpp"

namespace halocell::simulation {

/// Collective, before the run. Throws InputError for anything that would fail after it.
void check_outputs(const Outputs& request, const Setup& setup, const comm::World& world);

/// Those of the checks that touch no file.
void check_measurements(const Outputs& request, const Problem& problem);
void check_cell_files(const Outputs& request, const Problem& problem);

}  // namespace halocell::simulation
