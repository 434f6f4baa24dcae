// Tells before a run whether its outputs can be made.
#pragma once

#include "comm/world.hpp"
#include "simulation/outputs/output_request.hpp"
#include "simulation/setup/setup.hpp"

namespace halocell {

/// Collective, before the run. Throws InputError for anything that would fail after it.
void check_outputs(const OutputRequest& request, const Setup& setup, const World& world);

/// Those of the checks that touch no file.
void check_measurements(const OutputRequest& request, const Problem& problem);
void check_pictures(const OutputRequest& request, const Problem& problem);

}  // namespace halocell
