// What run() and Simulation share: from a spec to a run, and from its record to the public one.
#pragma once

#include "simulation/api/translation.hpp"

namespace halocell::api {

struct PreparedRun {
  simulation::Setup setup;
  simulation::RunOptions options;
};

/// Collective. A `plain` one needs no start, and is endless.
PreparedRun prepare(const RunSpec& spec, bool plain, const Context& context);

Record published(const halocell::Record& inner, const Outputs& outputs);

}  // namespace halocell::api
