// Divides this machine's GPUs or cores among the cases of a sweep.
#pragma once

#include "jobs/job_run.hpp"

namespace halocell::jobs {

/// Room for one case at a time.
struct Slot {
  /// "GPU 2", or "4 cores".
  std::string name;
  /// What puts a case there. The case's own flags win.
  Flags flags;
};

class LocalDevices {
 public:
  /// Takes what a run with that request would. Each case gets `gpus_each`, or else all the GPUs that it names, or one.
  LocalDevices(simulation::DeviceRequest request, std::optional<Index> gpus_each, Reporter& reporter);

  DeviceKind kind() const { return device_.kind; }
  /// Throws InputError for a run that these devices would refuse.
  Plan admit(const JobRun& run);
  /// For those that were admitted. Without `at_once`, as many as the GPUs, or the cores and the memory, allow.
  std::vector<Slot> slots(Index cases, std::optional<Index> at_once) const;

 private:
  std::vector<Slot> gpu_slots(Index count) const;
  std::vector<Slot> core_slots(Index count) const;

  simulation::DeviceRequest request_;
  DeviceDescription device_;
  /// Empty on CPUs.
  std::vector<int> gpus_;
  Index gpus_each_ = 1;
  Index usable_bytes_ = 0;
  /// The most that any case needs.
  Index bytes_ = 0;
  int threads_ = 1;
};

}  // namespace halocell::jobs
