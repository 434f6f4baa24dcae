// Runs the tasks of analyses on one device. Every pointer in a task is to that device's memory.
#pragma once

#include "device/host/host_device.hpp"
#include "device/jit/entry_points.hpp"
#include "kernels/analysis/templates/value_tasks.hpp"

namespace halocell::kernels {

class ValueRunner {
 public:
  /// Compiles a GPU's tasks, or finds them in the cache. A host's are built in. The device must outlive this.
  explicit ValueRunner(Device& device);

  /// Each part goes through about so many values.
  template <class Task>
  void run(Stream& stream, Task task, Index values, Index parts = 1) const {
    const Index items = task.items = items_for(values, parts);
    if (gpu_) return gpu_->launch(stream, Task::kEntry, &task, parts, items, 0);
    static_cast<HostStream&>(stream).parallel_for(parts * items, [&](Index i, int /*thread*/) {
      const Task own = task;  // No store can change a copy.
      own(i / items, i % items);
    });
  }

  /// Those that a BinsTask needs.
  Index sets_of_counts(Index values, Index slots) const;

 private:
  Index items_for(Index values, Index parts) const;

  Index processors_;
  std::unique_ptr<EntryPoints> gpu_;
};

/// What a ValueRunner compiles for a GPU.
Program value_program(const DeviceDescription& gpu);

}  // namespace halocell::kernels
