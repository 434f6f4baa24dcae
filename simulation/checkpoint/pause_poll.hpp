// Lets the ranks agree on a round after which to pause, for a checkpoint or for good, without waiting for each other.
//
// Every so many rounds each rank reads the outcome of the last vote, which has had those rounds to travel, and casts
// the next. All count the same rounds, so all read an outcome after the same one. The vote sets that count too.
#pragma once

#include <array>

#include "comm/world.hpp"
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
  bool after_round();
  /// Votes now, and waits. It comes before the first round, after a pause and after the last round. Time is up when
  /// what is left would soon not cover twice `checkpoint_seconds`.
  Outcome ask(double checkpoint_seconds);
  void restart_checkpoint_clock() { since_checkpoint_ = {}; }

 private:
  /// The greatest of each wins, so the rounds are negated: the slowest rank sets them.
  enum Question { kSignal, kOutOfTime, kCheckpointDue, kMinusRounds, kQuestions };

  void cast(std::int64_t rounds);
  void wait();

  comm::World world_;
  Stopwatch started_;
  double limit_seconds_;
  double every_seconds_;
  double checkpoint_seconds_ = 0;
  /// The stepping that may yet come between a vote and the pause.
  double lag_seconds_ = 0;
  Stopwatch since_checkpoint_;
  Stopwatch since_vote_;

  std::int64_t rounds_between_ = 1;
  std::int64_t rounds_left_ = 1;
  std::array<std::int64_t, kQuestions> votes_{};
  comm::Requests counting_;
};

}  // namespace halocell::simulation
