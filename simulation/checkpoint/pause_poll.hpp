// Tells when a run should pause for a checkpoint, or stop at one.
#pragma once

#include "simulation/checkpoint/round_vote.hpp"
#include "simulation/outputs/output_request.hpp"

namespace halocell::simulation {

/// Every call is collective.
class PausePoll {
 public:
  struct Outcome {
    /// A signal's name, or "time limit".
    std::optional<std::string> stop;
    bool checkpoint_due = false;
  };

  /// `started` has been running since the program began.
  PausePoll(const Checkpoints& request, const Stopwatch& started, const comm::World& world);
  PausePoll(const PausePoll&) = delete;
  PausePoll& operator=(const PausePoll&) = delete;

  /// True if there is cause to pause.
  bool after_round() { return vote_.after_round(); }
  /// Votes now, and waits. It comes before the first round, after a pause and after the last round. Time is up when
  /// what is left would soon not cover twice `checkpoint_seconds`.
  Outcome ask(double checkpoint_seconds);
  void restart_checkpoint_clock() { since_checkpoint_ = {}; }

 private:
  enum Question { kSignal, kOutOfTime, kCheckpointDue };

  RoundVote::Answers own_answers() const;

  Stopwatch started_;
  double limit_seconds_;
  double every_seconds_;
  double checkpoint_seconds_ = 0;
  Stopwatch since_checkpoint_;
  RoundVote vote_;
};

}  // namespace halocell::simulation
