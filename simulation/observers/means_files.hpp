// The table and the plot of a run's means against its replicas' parameters.
#pragma once

#include "report/means.hpp"
#include "simulation/outputs/output_request.hpp"

namespace halocell::simulation {

/// Throws InputError for whatever is wrong with the formulas, the conditions to stop at, or what those two files are
/// to show. It touches no file.
void check_estimates(const Outputs& request, const Problem& problem);

/// Tells whether either is asked for. Throws InputError for a wrong extension, or a flag that has no file to act on.
bool wants_means_files(const api::Estimates& request);
/// Those that are asked for. If the rows do not suit one, it throws InputError and writes neither.
void write_means_files(const api::Estimates& request, const std::vector<report::MeansRow>& rows);

}  // namespace halocell::simulation
