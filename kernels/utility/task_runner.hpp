// Runs the cell tasks on one device. Every pointer in a task is to that device's memory.
#pragma once

#include "device/device.hpp"
#include "device/jit/cache.hpp"
#include "kernels/utility/templates/between_passes.hpp"
#include "kernels/utility/templates/cell_tasks.hpp"
#include "kernels/utility/templates/histogram_task.hpp"
#include "kernels/utility/templates/survey_task.hpp"

namespace halocell::kernels {

/// Copies to be done in one launch, in any order.
struct CopyBatch {
  /// The CopyTasks, on the device.
  Buffer tasks;
  std::int64_t count = 0;
  std::int64_t most_items = 0;
};

/// The same, of WallTasks and of SurveyTasks.
struct WallBatch : CopyBatch {};
struct SurveyBatch : CopyBatch {};

class TaskRunner {
 public:
  virtual ~TaskRunner() = default;
  virtual void run(Stream& stream, const CopyBatch& batch) = 0;
  virtual void run(Stream& stream, const WallBatch& batch) = 0;
  virtual void run(Stream& stream, const SurveyBatch& batch) = 0;
  virtual void run(Stream& stream, const kernel::ScheduleTask& task) = 0;
  virtual void run(Stream& stream, const kernel::SoupTask& task) = 0;
  virtual void run(Stream& stream, const kernel::DensityTask& task) = 0;
  /// These two add to their sums, in one launch for all replicas.
  virtual void run(Stream& stream, const kernel::TotalsTask& task) = 0;
  virtual void run(Stream& stream, const kernel::HistogramTask& task) = 0;
};

/// The tasks know nothing of the rule. The device must outlive the result.
std::unique_ptr<TaskRunner> load_task_runner(Device& device, const KernelCache& cache);
/// What that compiles. A host's tasks are built in, and take HostStreams.
std::vector<Program> task_programs(const DeviceDescription& device);
std::unique_ptr<TaskRunner> make_host_task_runner();

}  // namespace halocell::kernels
