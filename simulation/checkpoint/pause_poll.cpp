#include "simulation/checkpoint/pause_poll.hpp"

#include <limits>

#include "base/text.hpp"
#include "simulation/checkpoint/stop_signals.hpp"

namespace halocell::simulation {
namespace {

constexpr double kNever = std::numeric_limits<double>::infinity();

double limit_of(const Checkpoints& request, const Stopwatch& started) {
  const std::chrono::duration<double> now = std::chrono::system_clock::now().time_since_epoch();
  const Index job_end = parse_integer(environment("SLURM_JOB_END_TIME").value_or("")).value_or(0);
  return std::min(
      request.wall_seconds.value_or(kNever),
      started.seconds() + request.end_unix_seconds.value_or(job_end > 0 ? real(job_end) : kNever) - now.count());
}

}  // namespace

PausePoll::PausePoll(const Checkpoints& request, const Stopwatch& started, const comm::World& world)
    : started_(started),
      limit_seconds_(limit_of(request, started)),
      every_seconds_(request.every_seconds.value_or(kNever)),
      vote_(world, [this] { return own_answers(); }) {}

RoundVote::Answers PausePoll::own_answers() const {
  return {stop_signal(), started_.seconds() + vote_.lag_seconds() + 2 * checkpoint_seconds_ >= limit_seconds_ ? 1 : 0,
          since_checkpoint_.seconds() >= every_seconds_ ? 1 : 0};
}

PausePoll::Outcome PausePoll::ask(double checkpoint_seconds) {
  checkpoint_seconds_ = checkpoint_seconds;
  const RoundVote::Answers answers = vote_.ask();
  Outcome outcome{.checkpoint_due = answers[kCheckpointDue] != 0};
  if (answers[kOutOfTime] != 0) outcome.stop = "time limit";
  if (answers[kSignal] != 0) outcome.stop = signal_name(static_cast<int>(answers[kSignal]));
  return outcome;
}

}  // namespace halocell::simulation
