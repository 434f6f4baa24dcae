// Times the phases of sampled rounds with a stream's own events, so that the host never waits for a figure.
#pragma once

#include "device/device.hpp"
#include "plan/record.hpp"

namespace halocell::engine {

enum class Phase { kInterior, kBoundary, kPacking };

class PhaseTimer {
 public:
  PhaseTimer(Device& device, Stream& stream);

  /// Runs `work`, which queues a phase on the stream, between two events.
  void time(Phase phase, const Stream::Work& work);

  /// Whether all the phases that were timed are done.
  bool done() const;
  /// Takes in a round whose phases are done. What passed between them was waiting.
  void collect(double transfer_seconds);
  /// The sampled rounds' shares of `step_seconds`.
  PhaseTimes scaled_to(double step_seconds) const;
  /// The rounds that were sampled so far, and the time in their phases.
  Index rounds() const { return rounds_; }
  double busy_seconds() const { return phase_seconds_[0] + phase_seconds_[1] + phase_seconds_[2]; }

 private:
  struct Span {
    Phase phase;
    std::unique_ptr<Event> begin;
    std::unique_ptr<Event> end;
  };

  Device& device_;
  Stream& stream_;
  std::vector<Span> spans_;
  std::size_t used_ = 0;

  std::array<double, 3> phase_seconds_{};
  double transfer_seconds_ = 0;
  double round_seconds_ = 0;
  Index rounds_ = 0;
};

}  // namespace halocell::engine
