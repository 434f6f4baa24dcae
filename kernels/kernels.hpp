// From a plan to running code, on any kind of device.
#pragma once

#include "kernels/common/cache.hpp"
#include "kernels/common/stepper.hpp"
#include "kernels/utility/task_runner.hpp"

namespace halocell {

struct Kernels {
  std::unique_ptr<Stepper> stepper;
  std::unique_ptr<TaskRunner> tasks;
};

/// The tasks know nothing of the rule. The device must outlive the result.
std::unique_ptr<TaskRunner> load_task_runner(Device& device, const KernelCache& cache);

/// Compiles the plan's rule, or finds it in the cache, for each device that asks.
class KernelFactory {
 public:
  KernelFactory(Plan plan, KernelCache cache) : plan_(std::move(plan)), cache_(std::move(cache)) {}

  /// The device must be of the plan's kind, and outlive the result.
  Kernels load(Device& device) const;
  /// Puts what load() will need into the cache, with no device. Throws InputError if this machine cannot compile it.
  void warm_cache() const;

 private:
  Plan plan_;
  KernelCache cache_;
};

}  // namespace halocell
