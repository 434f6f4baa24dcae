#include "simulation/checkpoint/pause_poll.hpp"

#include <limits>

#include "base/text.hpp"
#include "simulation/checkpoint/stop_signals.hpp"

namespace halocell::simulation {
namespace {

constexpr double kNever = std::numeric_limits<double>::infinity();

}  // namespace

double seconds_allowed(const Checkpoints& request, const Stopwatch& started) {
  const std::chrono::duration<double> now = std::chrono::system_clock::now().time_since_epoch();
  const Index job_end = parse_integer(environment("SLURM_JOB_END_TIME").value_or("")).value_or(0);
  return std::min(
      request.wall_seconds.value_or(kNever),
      started.seconds() + request.end_unix_seconds.value_or(job_end > 0 ? real(job_end) : kNever) - now.count());
}

PausePoll::PausePoll(const Checkpointer& checkpointer, const Stopwatch& started, const comm::World& world)
    : checkpointer_(checkpointer),
      started_(started),
      limit_seconds_(seconds_allowed(checkpointer.request(), started)),
      every_seconds_(checkpointer.request().every_seconds.value_or(kNever)),
      vote_(world, [this] { return own_answers(); }) {}

RoundVote::Answers PausePoll::own_answers() const {
  const BackgroundSnapshot* under_way = checkpointer_.under_way();
  const double needed_seconds = vote_.lag_seconds() + (under_way != nullptr ? 3 : 2) * checkpoint_seconds_;
  RoundVote::Answers answers{stop_signal(), started_.seconds() + needed_seconds >= limit_seconds_ ? 1 : 0,
                             since_checkpoint_.seconds() >= every_seconds_ ? 1 : 0};
  if (under_way != nullptr) answers[kCheckpointDue] = under_way->is_busy() ? RoundVote::kVeto : 1;
  return answers;
}

PausePoll::Outcome PausePoll::ask() {
  checkpoint_seconds_ = checkpointer_.expected_seconds();
  const RoundVote::Answers answers = vote_.ask();
  Outcome outcome{.checkpoint_due = answers[kCheckpointDue] != 0};
  if (answers[kOutOfTime] != 0) outcome.stop = "time limit";
  if (answers[kSignal] != 0) outcome.stop = signal_name(static_cast<int>(answers[kSignal]));
  return outcome;
}

}  // namespace halocell::simulation
