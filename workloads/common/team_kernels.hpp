// Compiles and launches kernels that are written with templates/team.hpp, on a GPU or on CPU threads.
#pragma once

#include "device/jit/entry_points.hpp"

namespace halocell::workloads {

/// The templates and the timings of each workload by path, as embedded when halocell was built.
SourceFiles workload_files();

/// On a GPU: the threads of a block, and the blocks that the compiler leaves room for on a multiprocessor.
struct TeamShape {
  int size = 256;
  int per_processor = 1;

  friend bool operator==(const TeamShape&, const TeamShape&) = default;
};

/// `main` may include the files beside it. No multiply and add are contracted, so all devices round alike.
Program team_program(const std::string& main, const TeamShape& shape, const DeviceDescription& device);

/// As a kernel's task takes it.
template <class Value>
Value* values_in(const Buffer& buffer) {
  return reinterpret_cast<Value*>(buffer.get());
}

class TeamKernels {
 public:
  TeamKernels() = default;
  TeamKernels(Device& device, const Binary& binary, const TeamShape& shape);

  /// With no teams, it does nothing.
  template <class Task>
  void launch(Stream& stream, const std::string& entry, const Task& task, Index teams) const {
    constexpr Index kWorthAThread = 1 << 20;
    if (teams > 0) entries_->launch(stream, entry, &task, 1, teams * team_size_, kWorthAThread);
  }

 private:
  int team_size_ = 1;
  std::unique_ptr<EntryPoints> entries_;
};

}  // namespace halocell::workloads
