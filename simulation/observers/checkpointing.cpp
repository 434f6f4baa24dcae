#include "simulation/observers/checkpointing.hpp"

#include "simulation/checkpoint/stop_signals.hpp"
#include "simulation/run.hpp"

namespace halocell::simulation {

Checkpointing::Checkpointing(Run& run, Checkpointer& checkpointer, const Stopwatch& started)
    : RunObserver(run), checkpointer_(checkpointer), poll_(run.outputs().checkpoint, started, run.world()) {}

// Time may be up before the first generation. A new run asks when all have looked at that.
void Checkpointing::begin(bool resumed) {
  paused_ = true;
  if (resumed) look(run_.step());
}

// No vote may be under way when the run returns to its caller.
bool Checkpointing::is_due(Index step) { return paused_ || step == run_.goal() || run_.is_over(); }

void Checkpointing::look(Index /*step*/) {
  paused_ = false;
  const PausePoll::Outcome outcome = ask();
  if (run_.is_over() || (!outcome.stop && !outcome.checkpoint_due)) return;
  const std::optional<std::string> fault = write();
  poll_.restart_checkpoint_clock();
  // A signal may have come meanwhile, or the time that the checkpoint took may leave room for more steps.
  const std::optional<std::string>& stop = run_.record().stopped_by = ask().stop;
  if (stop) forget_stop_signal();
  if (!fault) return;
  if (!stop) return run_.reporter().warning(fmt::format("{}. The run goes on, with {}", *fault, fallback()));
  run_.world().agree([&] {
    throw Failure("{}. The run stopped at generation {} ({}), with {}", *fault, run_.record().generation, *stop,
                  fallback());
  });
}

bool Checkpointing::ends_run() const { return run_.record().stopped_by.has_value(); }

void Checkpointing::finish() {
  if (ends_run() || !run_.outputs().checkpoint.at_end) return;
  if (const std::optional<std::string> fault = write()) run_.attempt([&] { throw InputError("{}", *fault); });
}

void Checkpointing::write_now() {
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

std::string Checkpointing::fallback() const {
  const std::optional<io::CheckpointHeader>& latest = checkpointer_.latest();
  return latest ? fmt::format("the checkpoint of generation {} to fall back on", latest->generation)
                : "no checkpoint to fall back on";
}

}  // namespace halocell::simulation
