// The options that describe a run, for the commands that run or forecast one.
#pragma once

#include "cli/settings.hpp"
#include "simulation/run.hpp"

namespace halocell::cli {

OptionGroups run_options();

/// --steps is required unless it has a default.
ProblemRequest read_problem(const Settings& settings, std::optional<Index> default_steps = {});
OutputRequest read_outputs(const Settings& settings);
Layout read_layout(const Settings& settings, const Problem& problem);

}  // namespace halocell::cli
