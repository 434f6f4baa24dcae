// Keeps a kernel's parameters for the generations to come on its device, so that a schedule stops no launch or graph.
#pragma once

#include "kernels/common/stepper.hpp"
#include "kernels/utility/task_runner.hpp"

namespace halocell::engine {

class ScheduleRing {
 public:
  /// It holds at least a round. The arguments must outlive this.
  ScheduleRing(const Plan& plan, const kernels::Stepper& stepper, Device& device, Stream& stream);

  bool holds(Index first, Index count) const { return first >= first_ && first + count <= end_; }
  /// The plan's other parameters have changed.
  void forget() { end_ = first_; }
  /// With as many of these generations as fit. The device must be idle, and the host waits.
  void fill(Index first, Index count);
  /// Gives the stepper the parameters of the generation whose number lies there on the device.
  kernel::ScheduleTask task(const kernel::u64* generation) const;

 private:
  void upload(Index first_row, std::span<const Word> words);

  const Problem& problem_;
  const kernels::Stepper& stepper_;
  Stream& stream_;
  Index row_words_ = 0;
  Index rows_ = 0;
  Buffer ring_;
  Index first_ = 0;
  Index end_ = 0;
};

}  // namespace halocell::engine
