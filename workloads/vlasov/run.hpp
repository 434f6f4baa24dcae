// A whole run: from its start or its checkpoint, through its steps, to its outputs.
#pragma once

#include "base/stopwatch.hpp"
#include "comm/world.hpp"
#include "workloads/vlasov/setup.hpp"

namespace halocell::workloads::vlasov {

/// Collective. `started` has been running since the program began.
api::VlasovResult run(const Setup& setup, const comm::World& world, Reporter& reporter, const Stopwatch& started);

}  // namespace halocell::workloads::vlasov
