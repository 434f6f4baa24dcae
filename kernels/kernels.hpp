// From a plan to running code, on any kind of device.
#pragma once

#include "device/jit/cache.hpp"
#include "kernels/common/stepper.hpp"
#include "kernels/utility/task_runner.hpp"

namespace halocell::kernels {

struct Kernels {
  std::unique_ptr<Stepper> stepper;
  std::unique_ptr<TaskRunner> tasks;
};

/// Compiles the plan's rule, or finds it in the cache. The device must be of the plan's kind, and outlive the result.
Kernels load_kernels(const Plan& plan, const KernelCache& cache, Device& device);

/// Puts what that will need into the cache, with no device. Throws InputError if this machine cannot compile it.
void warm_cache(const Plan& plan, const KernelCache& cache);

}  // namespace halocell::kernels
