// Asks the caller's reporter whether to break off, so that all ranks do so at once.
#pragma once

#include "simulation/checkpoint/round_vote.hpp"

namespace halocell::simulation {

/// Collective. For work that comes in short pieces.
inline void check_interrupt(Reporter& reporter, const comm::World& world) {
  if (world.any(reporter.wants_interrupt())) throw api::Interrupted("interrupted");
}

/// For stepping. Its calls are as a RoundVote's.
class InterruptPoll {
 public:
  InterruptPoll(Reporter& reporter, const comm::World& world)
      : reporter_(reporter),
        is_alone_(world.size() == 1),
        vote_(world, [this] { return RoundVote::Answers{is_wanted_here() ? 1 : 0}; }) {}

  bool after_round() { return is_alone_ ? is_wanted_here() : vote_.after_round(); }
  /// An interrupt is told once.
  bool ask() {
    const bool is_wanted = is_alone_ ? is_wanted_here() : vote_.ask().front() != 0;
    is_wanted_ = false;
    return is_wanted;
  }

 private:
  bool is_wanted_here() {
    constexpr double kAskEverySeconds = 0.04;
    if (is_wanted_ || since_asking_.seconds() < kAskEverySeconds) return is_wanted_;
    since_asking_ = {};
    return is_wanted_ = reporter_.wants_interrupt();
  }

  Reporter& reporter_;
  bool is_alone_;
  bool is_wanted_ = false;
  Stopwatch since_asking_;
  RoundVote vote_;
};

}  // namespace halocell::simulation
