// The time that a device takes over a pass or a batch of copies.
#pragma once

#include <initializer_list>

#include "model/automaton/work.hpp"
#include "model/machine.hpp"

namespace halocell::model {

/// The greatest of some times, and a little more where others come near it. Sharpness 1 adds them up.
double soft_max(std::initializer_list<double> seconds, double sharpness);

/// All that a step of a stream does, in gates.
double step_gates(const StreamCost& cost, const Constants& constants, const DeviceDescription& device);

/// A time, and the share of it that each limit accounts for. The shares of a sum are weighted by time.
struct Estimated {
  double logic_seconds = 0;
  double memory_seconds = 0;
  /// Launches, and chains of dependent steps that too few threads cannot hide.
  double latency_seconds = 0;

  double seconds() const { return logic_seconds + memory_seconds + latency_seconds; }
  Estimated& operator+=(const Estimated& other);
};

class DeviceEstimate {
 public:
  /// Both must outlive this.
  DeviceEstimate(const Machine& machine, const RunWork& run);

  Estimated pass(const PassWork& work) const;
  /// What the pass would take if only its bytes counted.
  double memory_seconds(const PassWork& work) const;
  /// `block_bytes` is the memory that the block goes through between two such batches.
  double copies(const CopyWork& work, double block_bytes) const;

 private:
  Estimated gpu_pass(const PassWork& work) const;
  Estimated gpu_tile_pass(const PassWork& work) const;
  Estimated gpu_stream_pass(const PassWork& work) const;
  Estimated field_pass(const PassWork& work) const;
  /// From the time that a multiprocessor takes to issue a pass's instructions, and the time that its longest thread
  /// waits.
  Estimated on_gpu(const PassWork& work, double logic_seconds, double latency_seconds) const;
  Estimated host_pass(const PassWork& work) const;
  /// Of the cache that all the sharers of a memory have in common.
  double shared_miss(double bytes_each) const;
  /// The time of a pass's bytes on the memory that all the sharers have in common.
  double shared_seconds(const PassWork& work) const;
  /// Threads for each core, or 1.
  double turns(double threads) const;
  /// How much slower a core is with this many threads of each rank at work.
  double host_slowdown(double threads) const;

  const Machine& machine_;
  const Constants& c_;
  const RunWork& run_;
  RuleFactors factors_;
  /// For each word and generation, or in the fields kernel for each cell and phase.
  double gates_;
  double rule_factor_;
  double memory_factor_;
  /// Devices that work on one memory at the same time.
  double sharers_;
};

}  // namespace halocell::model
