// Gives the layers that change their next frames.
#pragma once

#include "simulation/run.hpp"
#include "simulation/setup/stages.hpp"

namespace halocell::simulation {

/// It looks before any other observer, so that all see the frame of their generation.
class LayerFrames final : public RunObserver {
 public:
  explicit LayerFrames(Run& run) : RunObserver(run), loaded_(run.record().generation) {
    if (run.setup().layers.empty()) return;
    Setup setup = run.setup();
    if (run.is_endless()) setup.problem.steps = kMaxGenerations;
    check_later_frames(setup, loaded_, run.engine());
  }

  Index next_look(Index step) const override {
    Index next = Trigger::kNever;
    for (const LayerFile& file : run_.setup().layers) {
      const Index frame = file.frame_at(run_.first_generation() + step) + 1;
      if (frame < file.frames) next = std::min(next, frame * file.every - run_.first_generation());
    }
    return next;
  }
  bool is_due(Index /*step*/) override { return true; }
  void look(Index step) override {
    const Index generation = run_.first_generation() + step;
    load_layers(run_.setup(), generation, std::exchange(loaded_, generation), run_.engine());
  }

 private:
  Index loaded_;
};

}  // namespace halocell::simulation
