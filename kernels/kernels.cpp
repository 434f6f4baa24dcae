#include "kernels/kernels.hpp"

#include <future>

#include "kernels/common/cuda_kernels.hpp"
#include "kernels/common/host_compiler.hpp"
#include "kernels/common/host_kernels.hpp"
#include "kernels/fields/field_stepper.hpp"

namespace halocell {

std::unique_ptr<TaskRunner> load_task_runner(Device& device, const KernelCache& cache) {
  return device.description().kind == DeviceKind::kCuda ? make_cuda_task_runner(cache, device)
                                                        : make_host_task_runner();
}

Kernels KernelFactory::load(Device& device) const {
  if (plan_.fields() != nullptr && plan_.device().kind != DeviceKind::kCuda) {
    auto entries = load_host_entries(cache_.binary(host_pass_program(plan_), host_compiler()));
    return {std::make_unique<FieldStepper>(plan_, device, std::move(entries)), make_host_task_runner()};
  }
  if (plan_.device().kind == DeviceKind::kReference) {
    return {make_reference_stepper(plan_.problem()), make_host_task_runner()};
  }
  // The two have nothing in common, so they compile side by side.
  auto tasks = std::async(std::launch::async, [&] { return load_task_runner(device, cache_); });
  const auto make_stepper = plan_.device().kind == DeviceKind::kCuda ? make_cuda_stepper : make_cpu_stepper;
  auto stepper = make_stepper(plan_, cache_, device);
  return {std::move(stepper), tasks.get()};
}

void KernelFactory::warm_cache() const {
  if (plan_.device().kind == DeviceKind::kCuda) compile_cuda_kernels(plan_, cache_);
  if (plan_.device().kind == DeviceKind::kCpu) cache_.binary(host_pass_program(plan_), host_compiler());
}

}  // namespace halocell
