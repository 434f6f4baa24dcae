// Lets the ranks agree on a round after which to pause, without waiting for each other.
//
// Every so many rounds each rank reads the outcome of the last vote, which has had those rounds to travel, and casts
// the next. All count the same rounds, so all read an outcome after the same one. The vote sets that count too.
#pragma once

#include <array>

#include "base/stopwatch.hpp"
#include "comm/world.hpp"

namespace halocell::simulation {

/// Every call is collective.
class RoundVote {
 public:
  /// Answers to the caller's questions. The greatest of each wins, and any but 0 is cause to pause.
  using Answers = std::array<std::int64_t, 3>;
  /// If any rank gives this answer, the outcome is 0.
  static constexpr std::int64_t kVeto = INT64_MAX;

  RoundVote(comm::World world, std::function<Answers()> own_answers)
      : world_(std::move(world)), own_answers_(std::move(own_answers)) {}
  RoundVote(const RoundVote&) = delete;
  RoundVote& operator=(const RoundVote&) = delete;

  /// True if there is cause to pause.
  bool after_round();
  /// Votes now, and waits. It comes after a pause and after the last round.
  Answers ask();
  /// The stepping that may yet come between a vote and the pause.
  double lag_seconds() const { return lag_seconds_; }

 private:
  void cast(std::int64_t rounds);
  Answers outcome();

  comm::World world_;
  std::function<Answers()> own_answers_;
  double lag_seconds_ = 0;
  Stopwatch since_vote_;
  std::int64_t rounds_between_ = 1;
  std::int64_t rounds_left_ = 1;
  /// The answers, and then the rounds until the next vote. Those are negated, so that the slowest rank sets them.
  std::array<std::int64_t, 4> votes_{0, 0, 0, -1};
  comm::Requests counting_;
};

}  // namespace halocell::simulation
