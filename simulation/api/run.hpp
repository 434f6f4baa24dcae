// What run() and Simulation share: from a spec to a run, and from its record to the public one.
#pragma once

#include "simulation/api/translation.hpp"

namespace halocell::api {

struct PreparedRun {
  simulation::Setup setup;
  simulation::RunOptions options;
};

/// Collective.
PreparedRun prepare(const RunSpec& spec, const Steering& steering, const Context& context);
/// Collective. With no files.
Outputs checked_outputs(const View& view, const comm::World& world);

std::map<std::string, double> by_name(const Parameters& values);
Record published(const halocell::Record& inner, const Outputs& outputs);

}  // namespace halocell::api
