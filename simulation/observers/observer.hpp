// All that happens beside stepping: statistics, stops, frames, outputs, checkpoints, and what a user adds.
#pragma once

#include <span>

#include "io/checkpoint/checkpoint_header.hpp"
#include "simulation/outputs/output_request.hpp"

namespace halocell::simulation {

class Run;

/// Every call is collective. Steps are counted from the run's start, so that what is seen depends on neither the layout
/// nor a resume.
class RunObserver {
 public:
  explicit RunObserver(Run& run, const Trigger& trigger = Trigger::at_end()) : run_(run), trigger_(trigger) {}
  RunObserver(const RunObserver&) = delete;
  RunObserver& operator=(const RunObserver&) = delete;
  virtual ~RunObserver() = default;

  /// With the checkpoint's cells loaded. An earlier attempt has looked at its step.
  virtual void resume(const io::CheckpointHeader& /*header*/) {}
  /// Before this attempt's first generation.
  virtual void begin(bool /*resumed*/) {}

  /// The run stops stepping there at the latest, and after a round for which wants_pause() holds.
  virtual Index next_look(Index step) const { return trigger_.after(step); }
  virtual bool wants_pause() { return false; }
  /// Wherever the run has stopped stepping, each observer that is due gets to look, in the order of adding.
  virtual bool is_due(Index step) { return trigger_.has(step); }
  virtual void look(Index /*step*/) {}
  virtual bool ends_run() const { return false; }

  /// The record's problem has other parameters from this step on, in these replicas.
  virtual void take_parameters(std::span<const Index> /*replicas*/) {}
  /// The engine is about to be replaced.
  virtual void leave_engine() {}
  /// It does nothing any more, and may be dropped.
  virtual bool is_retired() const { return false; }

  /// Adds what resume() needs to a checkpoint that is about to be written.
  virtual void save(io::ObserverStates& /*states*/) {}
  /// After the last generation, or a stop. The last that was added comes first.
  virtual void finish() {}

 protected:
  Run& run_;
  Trigger trigger_;
};

}  // namespace halocell::simulation
