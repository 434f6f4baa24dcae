// The kernels of the two host devices. They take HostStreams.
#pragma once

#include "kernels/common/entry_points.hpp"
#include "kernels/kernels.hpp"

namespace halocell {

/// The rule, compiled for the device's vectors.
std::unique_ptr<Stepper> make_cpu_stepper(const Plan& plan, const KernelCache& cache, Device& device);

/// The rule's reference semantics, a cell at a time. It needs no compiler.
std::unique_ptr<Stepper> make_reference_stepper(const Problem& problem);

std::unique_ptr<EntryPoints> load_host_entries(const std::string& binary);

std::unique_ptr<TaskRunner> make_host_task_runner();

}  // namespace halocell
