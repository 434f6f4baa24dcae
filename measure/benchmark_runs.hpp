// What all of the benchmark's rows are made of.
#pragma once

#include "simulation/run.hpp"

namespace halocell::measure {

/// A file of examples/rules, as it was when halocell was built.
RulePointer example_rule(const std::string& name, const Parameters& parameters);

Record run_silently(const simulation::Setup& setup, simulation::RunOptions options);

}  // namespace halocell::measure
