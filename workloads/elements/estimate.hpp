// The analytic model of the kernels: their seconds for an element, from counts of bytes and instructions.
#pragma once

#include "model/machine.hpp"
#include "workloads/elements/config.hpp"
#include "workloads/elements/share.hpp"

namespace halocell::workloads::fem {

/// On `device`, which is the machine's or a part of it. Without the compiler's report, a thread is taken to need the
/// registers for what it holds.
StepSeconds estimate_element(const Kind& kind, const Config& config, const model::Machine& machine,
                             const DeviceDescription& device, const std::optional<KernelReport>& report = {});

}  // namespace halocell::workloads::fem
