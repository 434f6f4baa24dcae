// Runs an observer that a user of the library has added.
#pragma once

#include "base/stopwatch.hpp"
#include "simulation/observers/observer.hpp"

namespace halocell::api {

class AddedObserver final : public simulation::RunObserver {
 public:
  /// `simulation` gives the one that holds the run, which may have been moved.
  AddedObserver(simulation::Run& run, std::shared_ptr<Observer> observer, const Trigger& trigger,
                std::function<Simulation&()> simulation);

  void resume(const io::CheckpointHeader& header) override;
  Index next_look(Index step) const override;
  bool is_due(Index step) override;
  void look(Index step) override;
  bool ends_run() const override { return ended_; }
  void save(io::ObserverStates& states) override;
  void finish() override;

  /// Null once it has retired.
  const Observer* observer() const { return observer_.get(); }
  void retire();
  bool is_retired() const override { return observer_ == nullptr; }

 private:
  /// One rank's word is enough.
  void ask_if_ended();

  std::shared_ptr<Observer> observer_;
  std::function<Simulation&()> simulation_;
  bool ended_ = false;
  /// For a trigger of time: the clock is read after stretches of steps, which aim at the moment and may at most double.
  Stopwatch since_look_;
  Stopwatch since_reading_;
  Index stretch_ = 1;
  Index next_reading_;
};

}  // namespace halocell::api
