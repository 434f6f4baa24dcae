// Revises a run's forecast from its own pace, once it has stepped for a while, and names a rank that holds the others
// up.
#pragma once

#include "model/likely_time.hpp"
#include "plan/record.hpp"
#include "simulation/observers/observer.hpp"

namespace halocell::simulation {

class Pace final : public RunObserver {
 public:
  /// `forecast_seconds` is for this attempt's stepping. With 0 there is none, and this does nothing.
  Pace(Run& run, double forecast_seconds, double after_seconds = 10);

  Index next_look(Index step) const override { return next_ > step ? next_ : kMaxGenerations; }
  bool is_due(Index step) override { return step == next_; }
  void look(Index step) override;

 private:
  /// After whole rounds of about so many generations in this attempt.
  void look_after(double generations);

  double forecast_seconds_;
  double after_seconds_;
  Index first_;
  Index next_ = -1;
  std::vector<model::Lap> laps_;
};

/// The device whose own work takes over a tenth longer than the median's, and by what share. Nothing if none does.
std::optional<std::pair<Index, double>> slow_device(const std::vector<PhaseTimes>& times);

}  // namespace halocell::simulation
