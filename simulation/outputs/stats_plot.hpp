// Draws a file of statistics.
#pragma once

#include "simulation/outputs/output_request.hpp"

namespace halocell::simulation {

/// From request.stats to request.plot: a chart for the states and for each observable, with a line for each of the
/// first few replicas. It reads the file, which has the rows of earlier attempts too. Throws InputError.
void plot_stats(const Outputs& request, const Problem& problem);

}  // namespace halocell::simulation
