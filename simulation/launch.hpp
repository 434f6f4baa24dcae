// The steps from a problem to a simulation that is ready for its cells. All but begin_record() are collective.
#pragma once

#include "simulation/forecasting.hpp"
#include "simulation/run.hpp"

namespace halocell {

/// Each rank reads the flags and files for itself, and a node's own copy of a file may be another version.
void check_same_problem(const Setup& setup, const World& world);

Record begin_record(const Setup& setup);

/// `record` has the problem, the placement and the overheads. Throws InputError if the blocks do not fit.
Plan settle_plan(const Record& record, const RunOptions& options, const RunForecaster& forecaster,
                 const Devices& devices, const World& world);

/// For each device. It notes in the record what that took.
std::vector<Kernels> compile_kernels(const Plan& plan, const Devices& devices, const World& world, Reporter& reporter,
                                     Record& record);

}  // namespace halocell
