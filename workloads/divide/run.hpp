// Carries a division out on all the ranks' devices, writes its outputs and describes it.
#pragma once

#include "base/stopwatch.hpp"
#include "comm/world.hpp"
#include "workloads/divide/setup.hpp"

namespace halocell::workloads::division {

/// Collective.
api::DivisionResult run(const Setup& setup, const comm::World& world, Reporter& reporter, const Stopwatch& started);

}  // namespace halocell::workloads::division
