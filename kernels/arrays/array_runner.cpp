#include "kernels/arrays/array_runner.hpp"

#include "device/host/host_device.hpp"
#include "device/jit/cache.hpp"
#include "kernels/common/templates.hpp"
#include "plan/patch.hpp"

namespace halocell::kernels {
namespace {

/// Of a row, on a host. An array in Fortran order goes in narrow strips, whose cache lines then serve the next rows.
Index cells_at_once(const kernel::NumberArray& array) {
  constexpr Index kStripCells = 32;
  const bool is_by_columns = array.strides.y != 0 && std::abs(array.strides.y) < std::abs(array.strides.x);
  return is_by_columns ? kStripCells : INT32_MAX;
}

}  // namespace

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
void ArrayRunner::run_parts(Stream& stream, const Task& task, Index host_part_items) const {
  const kernel::Triple size = task.size();
  const Index rows = size.y * size.z;
  if (gpu_) {
    constexpr Index kWarpsPerProcessor = 512;
    const Index warps = std::min(rows * ceil_div(size.x, Task::kPartItems), processors_ * kWarpsPerProcessor);
    return gpu_->launch(stream, Task::kEntry, &task, 1, warps * kWarpLanes, 0);
  }
  // A thread takes about so many items at a time: a part of one long row, or of several.
  constexpr Index kShareItems = Index{128} * Task::kPartItems;
  const Index part_items = std::min<Index>({size.x, host_part_items, kShareItems});
  const Index parts = ceil_div(size.x, part_items);
  const Index share_rows = ceil_div(kShareItems, part_items);
  static_cast<HostStream&>(stream).parallel_for(ceil_div(rows, share_rows) * parts, [&](Index i, int /*thread*/) {
    const Task own = task;  // No store can change a copy.
    const Index first = i % parts * part_items;
    for (Index row = i / parts * share_rows; row < std::min(rows, (i / parts + 1) * share_rows); ++row)
      own({row / size.y, row % size.y, first, std::min<Index>(first + part_items, size.x)});
  });
}

void ArrayRunner::run(Stream& stream, const kernel::CheckTask& task) const {
  run_parts(stream, task, cells_at_once(task.values));
}

void ArrayRunner::run(Stream& stream, const kernel::ConvertTask& task) const {
  run_parts(stream, task, std::min(cells_at_once(task.from), cells_at_once(task.to)));
}

void ArrayRunner::run(Stream& stream, const kernel::PackTask& task) const {
  run_parts(stream, task, ceil_div(cells_at_once(task.values), kWordBits << task.view.shift));
}

void ArrayRunner::run(Stream& stream, const kernel::UnpackTask& task) const {
  run_parts(stream, task, ceil_div(cells_at_once(task.values), kWordBits));
}

}  // namespace halocell::kernels
