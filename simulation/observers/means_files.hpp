// The table and the plot of a run's means against its replicas' parameters.
#pragma once

#include "plan/record.hpp"
#include "simulation/outputs/output_request.hpp"

namespace halocell::simulation {

/// Throws InputError for whatever is wrong with the formulas, the conditions to stop at, or what those two files are
/// to show. It touches no file.
void check_estimates(const Outputs& request, const Problem& problem);

/// Those that are asked for. Throws InputError.
void write_means_files(const api::Estimates& request, const Record& record);

}  // namespace halocell::simulation
