// The files that set a C++ rule into the fields template.
#pragma once

#include "device/jit/program.hpp"
#include "plan/plan.hpp"

namespace halocell::kernels {

/// For a pass of `generations`; with 1, also for the rule's other tasks. Throws InputError for a rule that may not be
/// run.
Program field_program(const Plan& plan, int generations, const DeviceDescription& device);

}  // namespace halocell::kernels
