#include "kernels/analysis/value_runner.hpp"

#include "device/jit/cache.hpp"
#include "kernels/common/templates.hpp"

namespace halocell::kernels {

Program value_program(const DeviceDescription& gpu) {
  return {"kernels/analysis/templates/value_tasks.cu", template_files(), flags_for(gpu)};
}

ValueRunner::ValueRunner(Device& device) : processors_(device.description().processors) {
  constexpr int kThreads = 256;
  const DeviceDescription& target = device.description();
  if (target.kind != DeviceKind::kCuda) return;
  gpu_ = load_entries(device,
                      {{KernelCache().binaries({value_program(target)}, target).front(),
                        {kernel::StatesTask::kEntry, kernel::LayersTask::kEntry, kernel::ExtremesTask::kEntry,
                         kernel::BinsTask::kEntry, kernel::PairsTask::kEntry}}},
                      kThreads);
}

Index ValueRunner::items_for(Index values, Index parts) const {
  constexpr Index kThreadsPerProcessor = 2048;
  if (gpu_) return std::min(values, round_up(ceil_div(processors_ * kThreadsPerProcessor, parts), 256));
  return std::min(ceil_div(values, host_group_rows(1)), ceil_div(processors_, parts));
}

Index ValueRunner::sets_of_counts(Index values, Index slots) const {
  constexpr Index kCountsOnGpu = Index{1} << 15;
  return gpu_ ? ceil_div(std::min(values, kCountsOnGpu), slots) : items_for(values, 1);
}

}  // namespace halocell::kernels
