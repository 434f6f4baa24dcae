#include "kernels/arrays/array_runner.hpp"

#include "device/host/host_device.hpp"
#include "device/jit/cache.hpp"
#include "kernels/common/templates.hpp"

namespace halocell::kernels {

Program array_program(const DeviceDescription& gpu) {
  return {"kernels/arrays/templates/array_tasks.cu", template_files(), flags_for(gpu)};
}

ArrayRunner::ArrayRunner(Device& device) : processors_(device.description().processors) {
  constexpr int kThreads = 256;
  const DeviceDescription& target = device.description();
  if (target.kind != DeviceKind::kCuda) return;
  gpu_ = load_entries(device,
                      {{KernelCache().binaries({array_program(target)}, target).front(),
                        {kernel::CheckTask::kEntry, kernel::ConvertTask::kEntry, kernel::PackTask::kEntry,
                         kernel::UnpackTask::kEntry}}},
                      kThreads);
}

template <class Task>
void ArrayRunner::run_parts(Stream& stream, const Task& task) const {
  const kernel::Triple size = task.size();
  const Index rows = size.y * size.z;
  if (gpu_) {
    constexpr Index kWarpsPerProcessor = 512;
    const Index warps = std::min(rows * ceil_div(size.x, Task::kPartItems), processors_ * kWarpsPerProcessor);
    return gpu_->launch(stream, Task::kEntry, &task, 1, warps * kWarpLanes, 0);
  }
  // A thread takes about so many items at a time: a part of one long row, or several short ones.
  constexpr Index kShareItems = Index{128} * Task::kPartItems;
  const Index parts = ceil_div(size.x, kShareItems);
  const Index share_rows = ceil_div(kShareItems, size.x);
  static_cast<HostStream&>(stream).parallel_for(ceil_div(rows, share_rows) * parts, [&](Index i, int /*thread*/) {
    const Task own = task;  // No store can change a copy.
    const Index first = i % parts * kShareItems;
    for (Index row = i / parts * share_rows; row < std::min(rows, (i / parts + 1) * share_rows); ++row)
      own({row / size.y, row % size.y, first, std::min<Index>(first + kShareItems, size.x)});
  });
}

void ArrayRunner::run(Stream& stream, const kernel::CheckTask& task) const { run_parts(stream, task); }
void ArrayRunner::run(Stream& stream, const kernel::ConvertTask& task) const { run_parts(stream, task); }
void ArrayRunner::run(Stream& stream, const kernel::PackTask& task) const { run_parts(stream, task); }
void ArrayRunner::run(Stream& stream, const kernel::UnpackTask& task) const { run_parts(stream, task); }

}  // namespace halocell::kernels
