#include "kernels/utility/task_runner.hpp"

#include <algorithm>

#include "device/jit/gpu_module.hpp"
#include "kernels/common/templates.hpp"

namespace halocell::kernels {
namespace {

class CudaTaskRunner final : public TaskRunner {
 public:
  CudaTaskRunner(Device& device, const std::string& cubin)
      : processors_(device.description().processors),
        functions_(load_gpu_functions(
            device, cubin, {"copy", "walls", "schedule", "soup", "totals", "histogram", "density", "survey"})) {}

  void run(Stream& stream, const CopyBatch& batch) override { run_batch(stream, kCopy, batch); }
  void run(Stream& stream, const SurveyBatch& batch) override { run_batch(stream, kSurvey, batch); }
  void run(Stream& stream, const WallBatch& batch) override {
    if (batch.count > 0) functions_[kWalls].launch(stream, size_for(batch.most_items, batch.count), batch.tasks.get());
  }
  void run(Stream& stream, const kernel::ScheduleTask& task) override { run_task(stream, kSchedule, task); }
  void run(Stream& stream, const kernel::SoupTask& task) override { run_task(stream, kSoup, task); }
  void run(Stream& stream, const kernel::TotalsTask& task) override { run_parts(stream, kTotals, task, 1); }
  void run(Stream& stream, const kernel::HistogramTask& task) override {
    run_parts(stream, kHistogram, task, task.groups());
  }
  void run(Stream& stream, const kernel::DensityTask& task) override { run_task(stream, kDensity, task); }

 private:
  enum Entry { kCopy, kWalls, kSchedule, kSoup, kTotals, kHistogram, kDensity, kSurvey };

  /// At most twice what the device holds at once, over all the tasks.
  LaunchSize size_for(Index items, Index tasks) const {
    constexpr int kThreads = 256;
    constexpr Index kBlocksPerProcessor = 16;
    return {std::min(ceil_div(items, kThreads), ceil_div(processors_ * kBlocksPerProcessor, tasks)), tasks, kThreads};
  }

  void run_batch(Stream& stream, Entry entry, const CopyBatch& batch) const {
    constexpr Index kMaxTasksAtOnce = 1024;
    if (batch.count == 0) return;
    functions_[entry].launch(stream, size_for(batch.most_items, std::min(batch.count, kMaxTasksAtOnce)),
                             batch.tasks.get(), batch.count);
  }

  template <class Task>
  void run_task(Stream& stream, Entry entry, const Task& task) const {
    functions_[entry].launch(stream, size_for(items_of(task), 1), task);
  }

  /// A small part gets no more warps than it has items for.
  template <class Task>
  void run_parts(Stream& stream, Entry entry, const Task& task, Index groups) const {
    const Index items = items_of(task.part(0));
    const LaunchSize size = size_for(items, task.parts() * groups);
    const auto threads = static_cast<int>(std::min<Index>(size.threads, round_up(items, kWarpLanes)));
    functions_[entry].launch(stream, {size.blocks_x, task.parts(), threads, groups}, task);
  }

  int processors_;
  std::vector<GpuFunction> functions_;
};

}  // namespace

std::vector<Program> task_programs(const DeviceDescription& device) {
  if (device.kind != DeviceKind::kCuda) return {};
  return {{"kernels/utility/templates/cell_tasks.cu", template_files(), flags_for(device)}};
}

std::unique_ptr<TaskRunner> load_task_runner(Device& device, const KernelCache& cache) {
  const std::vector<std::string> cubins = cache.binaries(task_programs(device.description()), device.description());
  return cubins.empty() ? make_host_task_runner() : std::make_unique<CudaTaskRunner>(device, cubins.front());
}

}  // namespace halocell::kernels
