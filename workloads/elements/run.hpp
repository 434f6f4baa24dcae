// Carries out `halocell elements` on all ranks.
#pragma once

#include "base/stopwatch.hpp"
#include "comm/world.hpp"
#include "workloads/elements/setup.hpp"

namespace halocell::workloads::fem {

api::ElementsResult run(Setup setup, const comm::World& world, Reporter& reporter, const Stopwatch& started);

}  // namespace halocell::workloads::fem
