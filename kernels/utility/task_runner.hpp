// Runs the cell tasks on one device. Every pointer in a task is to that device's memory.
#pragma once

#include "device/device.hpp"
#include "kernels/utility/templates/cell_tasks.hpp"
#include "kernels/utility/templates/histogram_task.hpp"

namespace halocell {

/// Copies to be done in one launch, in any order.
struct CopyBatch {
  /// The CopyTasks, on the device.
  Buffer tasks;
  std::int64_t count = 0;
  std::int64_t most_items = 0;
};

class TaskRunner {
 public:
  virtual ~TaskRunner() = default;
  virtual void run(Stream& stream, const CopyBatch& batch) = 0;
  virtual void run(Stream& stream, const kernel::SoupTask& task) = 0;
  virtual void run(Stream& stream, const kernel::DensityTask& task) = 0;
  /// These two add to their sums, in one launch for all replicas.
  virtual void run(Stream& stream, const kernel::TallyTask& task) = 0;
  virtual void run(Stream& stream, const kernel::HistogramTask& task) = 0;
};

}  // namespace halocell
