#include "kernels/kernels.hpp"

#include <future>

namespace halocell::kernels {

Kernels load_kernels(const Plan& plan, const KernelCache& cache, Device& device) {
  const DeviceDescription& target = plan.device().kind == DeviceKind::kCuda ? device.description() : plan.device();
  // The two have nothing in common, so they compile side by side.
  auto tasks = std::async(std::launch::async, [&] { return load_task_runner(device, cache); });
  auto stepper = plan.kernel().load(plan, cache.binaries(plan.kernel().programs(plan, target), target), device);
  return {std::move(stepper), tasks.get()};
}

void warm_cache(const Plan& plan, const KernelCache& cache) {
  std::vector<Program> programs = plan.kernel().programs(plan, plan.device());
  for (Program& program : task_programs(plan.device())) programs.push_back(std::move(program));
  cache.binaries(programs, plan.device());
}

}  // namespace halocell::kernels
