// Times what a run does beside stepping: compiling, setting up, counting, reading and writing.
#pragma once

#include "device/device.hpp"
#include "model/machine.hpp"

namespace halocell::measure {

/// In this process alone, on one whole device of the machine. Files go to a temporary folder.
void measure_overheads(Device& device, model::Machine& machine);

}  // namespace halocell::measure
