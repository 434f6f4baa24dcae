// The options that say how much of a machine a run gets, for the commands that forecast or submit one.
#pragma once

#include "cli/settings.hpp"
#include "model/scaling.hpp"

namespace halocell::cli {

/// Like 1,2,6, or 1..64 for doublings. Empty if the option is not given.
std::vector<Index> read_list(const Settings& settings, const std::string& name, Index most);

/// Only --ranks-per-node and --gpus-per-node.
model::Allocation read_node_shape(const Settings& size);
/// Of one node and one slice. `size` has the options that a scheduler takes, and `run` those of a run.
model::Allocation read_allocation(const Settings& size, const Settings& run, const model::Machine& machine);

model::Scaling read_scaling(const Settings& settings);

}  // namespace halocell::cli
