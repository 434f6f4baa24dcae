#include "simulation/observers/checkpointing.hpp"

#include "simulation/checkpoint/stop_signals.hpp"
#include "simulation/run.hpp"

namespace halocell::simulation {

Checkpointing::Checkpointing(Run& run, Checkpointer& checkpointer, const Stopwatch& started)
    : RunObserver(run), checkpointer_(checkpointer), poll_(checkpointer, started, run.world()) {}

// Time may be up before the first generation. A new run asks when all have looked at that.
void Checkpointing::begin(bool resumed) {
  paused_ = true;
  if (resumed) look(run_.step());
}

// No vote may be under way when the run returns to its caller.
bool Checkpointing::is_due(Index step) { return paused_ || step == run_.goal() || run_.is_over(); }

void Checkpointing::look(Index step) {
  paused_ = false;
  PausePoll::Outcome outcome = poll_.ask();
  if (run_.is_over()) return;
  const bool steps_on = !outcome.stop && step != run_.goal();
  if (steps_on && (!outcome.checkpoint_due || go_on_in_background())) return;
  if (checkpointer_.under_way() != nullptr) {
    settle();
    outcome = poll_.ask();
  }
  if (!outcome.stop && !outcome.checkpoint_due) return;
  const std::optional<std::string> fault = write();
  poll_.restart_checkpoint_clock();
  // A signal may have come meanwhile, or the time that the checkpoint took may leave room for more steps.
  const std::optional<std::string>& stop = run_.record().stopped_by = poll_.ask().stop;
  if (stop) forget_stop_signal();
  if (!fault) return;
  if (!stop) return warn_of(*fault);
  run_.world().agree([&] {
    throw Failure("{}. The run stopped at generation {} ({}), with {}", *fault, run_.record().generation, *stop,
                  fallback());
  });
}

bool Checkpointing::go_on_in_background() {
  if (checkpointer_.under_way() == nullptr) {
    if (!checkpointer_.prepare(run_.engine())) return false;
    if (checkpointer_.under_way()->is_slow_to_prepare()) return true;
  }
  const bool has_cells = checkpointer_.under_way()->header().has_value();
  if (const std::optional<std::string> fault = has_cells ? proceed() : write()) {
    warn_of(*fault);
    settle();
  }
  if (!has_cells) poll_.restart_checkpoint_clock();
  return true;
}

void Checkpointing::settle() {
  while (checkpointer_.under_way() != nullptr) {
    if (const std::optional<std::string> fault = proceed()) warn_of(*fault);
  }
}

bool Checkpointing::ends_run() const { return run_.record().stopped_by.has_value(); }

void Checkpointing::finish() {
  if (ends_run() || !run_.outputs().checkpoint.at_end) return;
  if (const std::optional<std::string> fault = write()) run_.attempt([&] { throw InputError("{}", *fault); });
}

void Checkpointing::write_now() {
  settle();
  const std::optional<std::string> fault = write();
  poll_.restart_checkpoint_clock();
  if (fault) run_.world().agree([&] { throw InputError("{}", *fault); });
}

std::optional<std::string> Checkpointing::write() {
  run_.engine().live_box();  // What this refuses is no fault of the disk's.
  try {
    const io::ObserverStates states = run_.observers_states();
    checkpointer_.save(run_.engine(), run_.identity(), states, run_.record());
    return std::nullopt;
  } catch (const InputError& fault) {
    return fault.what();
  }
}

std::optional<std::string> Checkpointing::proceed() {
  try {
    checkpointer_.proceed(run_.record());
    return std::nullopt;
  } catch (const InputError& fault) {
    return fault.what();
  }
}

void Checkpointing::warn_of(const std::string& fault) const {
  run_.reporter().warning(fmt::format("{}. The run goes on, with {}", fault, fallback()));
}

std::string Checkpointing::fallback() const {
  const std::optional<io::CheckpointHeader>& latest = checkpointer_.latest();
  return latest ? fmt::format("the checkpoint of generation {} to fall back on", latest->generation)
                : "no checkpoint to fall back on";
}

}  // namespace halocell::simulation
