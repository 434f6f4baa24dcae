#include "simulation/checkpoint/round_vote.hpp"

#include "engine/engine.hpp"

namespace halocell::simulation {

void RoundVote::cast(std::int64_t rounds) {
  std::ranges::copy(own_answers_(), votes_.begin());
  votes_.back() = -rounds;
  world_.start_max(votes_, counting_);
}

RoundVote::Answers RoundVote::outcome() {
  world_.wait(counting_, "the other ranks");
  Answers answers{votes_[0], votes_[1], votes_[2]};
  std::ranges::replace(answers, kVeto, 0);
  return answers;
}

bool RoundVote::after_round() {
  // A vote takes microseconds, and mpirun leaves a second between SIGTERM and SIGKILL.
  constexpr double kVoteEverySeconds = 0.01;
  counting_.done();  // MPI moves only when it is called, which other transports never do.
  if (--rounds_left_ > 0) return false;
  if (outcome() != Answers{}) return true;

  const auto rounds = static_cast<double>(rounds_between_);
  const double round_seconds = std::max(std::exchange(since_vote_, {}).seconds() / rounds, 1e-9);
  rounds_left_ = rounds_between_ = -votes_.back();
  // A GPU's first rounds are only queued, and seem to take no time. So the count may at most double.
  const double next = std::clamp(kVoteEverySeconds / round_seconds, 1.0, 2 * rounds);
  lag_seconds_ = round_seconds * (static_cast<double>(rounds_between_ + engine::Engine::kRoundsAhead) + next);
  cast(static_cast<std::int64_t>(next));
  return false;
}

RoundVote::Answers RoundVote::ask() {
  outcome();
  cast(1);
  const Answers answers = outcome();
  votes_ = {0, 0, 0, -1};
  rounds_left_ = rounds_between_ = 1;
  since_vote_ = {};
  return answers;
}

}  // namespace halocell::simulation
