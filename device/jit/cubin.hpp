// What a compiled GPU kernel needs, read from its binary, so that no GPU need be there.
#pragma once

#include "device/jit/gpu_module.hpp"

namespace halocell {

/// Of a cubin with one kernel. Throws Failure if it does not say.
KernelReport report_of_cubin(std::string_view cubin);

}  // namespace halocell
