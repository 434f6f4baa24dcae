// Balancing by times that a test makes up.
#pragma once

#include "simulation/balance/balancing.hpp"
#include "simulation/run.hpp"

namespace halocell::test {

/// The devices work side by side. Each takes an hour for a cell, times its slowness, so that no real time matters.
class StagedBalancing final : public simulation::Balancing {
 public:
  StagedBalancing(simulation::Run& run, std::vector<double> slowness)
      : Balancing(run, simulation::Balancer()), slowness_(std::move(slowness)) {}

  Index next_look(Index step) const override { return round_up(step + 1, kEvery); }
  bool is_due(Index step) override { return step > 0 && step % kEvery == 0; }

 private:
  static constexpr Index kEvery = 4;

  std::optional<simulation::Stretch> measure(Index generations, double /*seconds*/) override {
    simulation::Stretch stretch{generations};
    for (Index block = 0; block < std::ssize(slowness_); ++block) {
      const double cells = real(run_.engine().plan().partition().box(block).cells());
      stretch.devices.push_back({3600 * real(generations) * cells * slowness_[block], cells});
      stretch.seconds = std::max(stretch.seconds, stretch.devices.back().busy_seconds);
    }
    return stretch;
  }

  std::vector<double> slowness_;
};

}  // namespace halocell::test
