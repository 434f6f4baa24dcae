// Plans a problem for the devices that the ranks have opened.
#pragma once

#include "comm/world.hpp"
#include "device/device.hpp"
#include "plan/plan.hpp"

namespace halocell {

/// Collective. A block for each device. All ranks plan for the first rank's first device, and so plan alike.
Plan make_plan(const Problem& problem, Layout layout, const Devices& devices, const World& world);

/// Collective. Throws InputError, on every rank, if the blocks that share a memory do not fit in it.
void check_memory(const Plan& plan, const Devices& devices, const World& world);

}  // namespace halocell
