#include "kernels/kernels.hpp"

#include <future>

#include "base/error.hpp"
#include "kernels/analysis/value_runner.hpp"

namespace halocell::kernels {
namespace {

bool steps_in_gates(const Plan& plan) { return plan.fields() != nullptr && plan.storage().bit_planes > 0; }

/// Those of the plan's kernel come first.
std::vector<Program> rule_programs(const Plan& plan, const DeviceDescription& device) {
  std::vector<Program> programs = plan.kernel().programs(plan, device);
  if (steps_in_gates(plan)) programs.push_back(field_program(plan, 1, device));
  return programs;
}

}  // namespace

Kernels load_kernels(const Plan& plan, const KernelCache& cache, Device& device) {
  const DeviceDescription& target = plan.device().kind == DeviceKind::kCuda ? device.description() : plan.device();
  // The two have nothing in common, so they compile side by side.
  auto tasks = std::async(std::launch::async, [&] { return load_task_runner(device, cache); });
  std::vector<std::string> binaries = cache.binaries(rule_programs(plan, target), target);
  Kernels kernels;
  if (steps_in_gates(plan)) {
    kernels.fields = std::make_shared<FieldStepper>(
        plan, device,
        load_entries(device, {{std::move(binaries.back()), field_entries(plan)}}, field_config(plan).block_size));
    binaries.pop_back();
  }
  kernels.stepper = plan.kernel().load(plan, binaries, device);
  if (!kernels.fields) kernels.fields = std::dynamic_pointer_cast<FieldStepper>(kernels.stepper);
  kernels.tasks = tasks.get();
  return kernels;
}

void warm_cache(const Plan& plan, const KernelCache& cache) {
  std::vector<Program> programs = rule_programs(plan, plan.device());
  for (Program& program : task_programs(plan.device())) programs.push_back(std::move(program));
  if (plan.device().kind == DeviceKind::kCuda) programs.push_back(value_program(plan.device()));
  cache.binaries(programs, plan.device());
}

bool is_cached(const Plan& plan, const KernelCache& cache) {
  return std::ranges::all_of(rule_programs(plan, plan.device()),
                             [&](const Program& each) { return cache.holds(each); });
}

void check_compiles(const Plan& plan) {
  if (plan.fields() == nullptr || !plan.fields()->file()) return;
  try {
    KernelCache().binaries({field_program(plan, 1, plan.device())}, plan.device());
  } catch (const CodeError&) {
    throw;
  } catch (const InputError&) {  // NOLINT(bugprone-empty-catch): the machine that runs it will have a compiler.
  }
}

}  // namespace halocell::kernels
