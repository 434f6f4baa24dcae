// Tells when a run should pause for a checkpoint, or stop at one.
#pragma once

#include "simulation/checkpoint/checkpointer.hpp"
#include "simulation/checkpoint/round_vote.hpp"

namespace halocell::simulation {

/// By the request's limits and the Slurm job's end, counted from when `started` was. Infinite if there is none.
double seconds_allowed(const Checkpoints& request, const Stopwatch& started);

/// Every call is collective.
class PausePoll {
 public:
  struct Outcome {
    /// A signal's name, or "time limit".
    std::optional<std::string> stop;
    /// Or the next stage of one that is under way.
    bool checkpoint_due = false;
  };

  /// `started` has been running since the program began.
  PausePoll(const Checkpointer& checkpointer, const Stopwatch& started, const comm::World& world);
  PausePoll(const PausePoll&) = delete;
  PausePoll& operator=(const PausePoll&) = delete;

  /// True if there is cause to pause.
  bool after_round() { return vote_.after_round(); }
  /// Votes now, and waits. It comes before the first round, after a pause and after the last round. Time is up when
  /// what is left would soon not cover two checkpoints, and one that is under way.
  Outcome ask();
  void restart_checkpoint_clock() { since_checkpoint_ = {}; }

 private:
  enum Question { kSignal, kOutOfTime, kCheckpointDue };

  RoundVote::Answers own_answers() const;

  const Checkpointer& checkpointer_;
  Stopwatch started_;
  double limit_seconds_;
  double every_seconds_;
  double checkpoint_seconds_ = 0;
  Stopwatch since_checkpoint_;
  RoundVote vote_;
};

}  // namespace halocell::simulation
