// Writes checkpoints when they are due, and stops the run at one on a signal or when its time is up.
#pragma once

#include "simulation/checkpoint/checkpointer.hpp"
#include "simulation/checkpoint/pause_poll.hpp"
#include "simulation/observers/observer.hpp"

namespace halocell::simulation {

/// It must be the run's last observer, so that the others have looked at the step that it saves.
class Checkpointing final : public RunObserver {
 public:
  Checkpointing(Run& run, Checkpointer& checkpointer, const Stopwatch& started);

  void begin(bool resumed) override;
  bool wants_pause() override { return paused_ = poll_.after_round(); }
  bool is_due(Index step) override;
  /// A stop that leaves no checkpoint throws a Failure.
  void look(Index step) override;
  bool ends_run() const override;
  void finish() override;
  /// On a caller's demand. Throws InputError on every rank.
  void write_now();
  /// Waits for one that is being written in the background, and so frees its memory.
  void settle();

 private:
  /// Does what is due. False if the run has to wait for a checkpoint instead.
  bool go_on_in_background();
  /// These two give what went wrong, if anything did.
  std::optional<std::string> write();
  std::optional<std::string> proceed();
  void warn_of(const std::string& fault) const;
  std::string fallback() const;

  Checkpointer& checkpointer_;
  PausePoll poll_;
  bool paused_ = false;
};

}  // namespace halocell::simulation
