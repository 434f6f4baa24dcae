// Takes a loaded simulation through an attempt's generations, with statistics, frames and checkpoints along the way.
#pragma once

#include "simulation/checkpoint/checkpointer.hpp"
#include "simulation/run.hpp"

namespace halocell {

/// Collective. Runs record.problem.steps, or fewer if it must stop, and brings the record's steps, times and results up
/// to date. A file that cannot be written does not end the run: its error is added to `errors`. But a stop that
/// leaves no checkpoint throws a Failure. `checkpointer` may be null.
void step(Simulation& simulation, const RunOptions& options, Checkpointer* checkpointer, Reporter& reporter,
          Record& record, std::vector<std::string>& errors);

}  // namespace halocell
