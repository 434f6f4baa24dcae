#include "simulation/checkpoint/pause_poll.hpp"

#include <limits>

#include "base/text.hpp"
#include "engine/engine.hpp"
#include "simulation/checkpoint/stop_signals.hpp"

namespace halocell::simulation {
namespace {

constexpr double kNever = std::numeric_limits<double>::infinity();

/// A vote takes microseconds, and mpirun leaves a second between SIGTERM and SIGKILL.
constexpr double kVoteEverySeconds = 0.01;

double limit_of(const Checkpoints& request, const Stopwatch& started) {
  const std::chrono::duration<double> now = std::chrono::system_clock::now().time_since_epoch();
  const Index job_end = parse_integer(environment("SLURM_JOB_END_TIME").value_or("")).value_or(0);
  return std::min(
      request.wall_seconds.value_or(kNever),
      started.seconds() + request.end_unix_seconds.value_or(job_end > 0 ? real(job_end) : kNever) - now.count());
}

}  // namespace

PausePoll::PausePoll(const Checkpoints& request, const Stopwatch& started, const comm::World& world)
    : world_(world),
      started_(started),
      limit_seconds_(limit_of(request, started)),
      every_seconds_(request.every_seconds.value_or(kNever)) {}

void PausePoll::cast(std::int64_t rounds) {
  votes_[kSignal] = stop_signal();
  votes_[kOutOfTime] = started_.seconds() + lag_seconds_ + 2 * checkpoint_seconds_ >= limit_seconds_ ? 1 : 0;
  votes_[kCheckpointDue] = since_checkpoint_.seconds() >= every_seconds_ ? 1 : 0;
  votes_[kMinusRounds] = -rounds;
  world_.start_max(votes_, counting_);
}

void PausePoll::wait() { world_.wait(counting_, "the other ranks"); }

bool PausePoll::after_round() {
  counting_.done();  // MPI moves only when it is called, which other transports never do.
  if (--rounds_left_ > 0) return false;
  wait();
  if (votes_[kSignal] != 0 || votes_[kOutOfTime] != 0 || votes_[kCheckpointDue] != 0) return true;

  const auto rounds = static_cast<double>(rounds_between_);
  const double round_seconds = std::max(std::exchange(since_vote_, {}).seconds() / rounds, 1e-9);
  rounds_left_ = rounds_between_ = -votes_[kMinusRounds];
  // A GPU's first rounds are only queued, and seem to take no time. So the count may at most double.
  const double next = std::clamp(kVoteEverySeconds / round_seconds, 1.0, 2 * rounds);
  lag_seconds_ = round_seconds * (static_cast<double>(rounds_between_ + engine::Engine::kRoundsAhead) + next);
  cast(static_cast<std::int64_t>(next));
  return false;
}

PausePoll::Outcome PausePoll::ask(double checkpoint_seconds) {
  wait();
  checkpoint_seconds_ = checkpoint_seconds;
  cast(1);
  wait();
  Outcome outcome{.checkpoint_due = votes_[kCheckpointDue] != 0};
  if (votes_[kOutOfTime] != 0) outcome.stop = "time limit";
  if (votes_[kSignal] != 0) outcome.stop = signal_name(static_cast<int>(votes_[kSignal]));
  votes_ = {0, 0, 0, -1};
  rounds_left_ = rounds_between_ = 1;
  since_vote_ = {};
  return outcome;
}

}  // namespace halocell::simulation
