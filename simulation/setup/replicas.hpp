// Settles a run's replicas from lists of seeds and of parameters' values.
#pragma once

#include "io/checkpoint/checkpoint_header.hpp"
#include "simulation/setup/setup.hpp"

namespace halocell::simulation {

/// One for each combination of the request's lists, the last of which changes fastest, and otherwise like `problem`.
/// An input checkpoint of replicas brings its own, and the request changes those. None for a run on its own.
/// `input` may be null. Throws InputError.
std::vector<Replica> choose_replicas(const ProblemRequest& request, const Problem& problem,
                                     const io::RunIdentity* input);

/// Whether neither the request nor the input gives them seeds.
bool leaves_seeds_open(const ProblemRequest& request, const io::RunIdentity* input);

/// What a list like "param.T=1,2" is of: "seed", or a parameter's name in lower case.
std::string replica_axis_name(std::string_view list);

}  // namespace halocell::simulation
