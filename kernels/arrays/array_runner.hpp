// Runs the tasks of arrays on one device. Every pointer in a task is to that device's memory.
#pragma once

#include "device/jit/entry_points.hpp"
#include "kernels/arrays/templates/array_tasks.hpp"

namespace halocell::kernels {

class ArrayRunner {
 public:
  /// Compiles a GPU's tasks, or finds them in the cache. A host's are built in. The device must outlive this.
  explicit ArrayRunner(Device& device);

  void run(Stream& stream, const kernel::CheckTask& task) const;
  void run(Stream& stream, const kernel::ConvertTask& task) const;
  void run(Stream& stream, const kernel::PackTask& task) const;
  void run(Stream& stream, const kernel::UnpackTask& task) const;

 private:
  template <class Task>
  void run_parts(Stream& stream, const Task& task, Index host_part_items) const;

  Index processors_;
  std::unique_ptr<EntryPoints> gpu_;
};

/// What an ArrayRunner compiles for a GPU.
Program array_program(const DeviceDescription& gpu);

}  // namespace halocell::kernels
