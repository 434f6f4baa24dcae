#include "simulation/observers/pace.hpp"

#include <cmath>

#include "base/process.hpp"
#include "base/text.hpp"
#include "simulation/run.hpp"

namespace halocell::simulation {

std::optional<std::pair<Index, double>> slow_device(const std::vector<PhaseTimes>& times) {
  constexpr double kSlow = 0.1;
  std::vector<double> seconds(times.size());
  std::ranges::transform(times, seconds.begin(),
                         [](const PhaseTimes& each) { return each.interior_seconds + each.boundary_seconds; });
  const Index slowest = std::ranges::max_element(seconds) - seconds.begin();
  const double longest = seconds[slowest];
  seconds.erase(seconds.begin() + slowest);
  const double usual = model::quantile(seconds, 0.5);
  if (usual <= 0 || longest <= (1 + kSlow) * usual) return std::nullopt;
  return std::pair(slowest, longest / usual - 1);
}

// The forecast may be far off, so a first look finds the pace that tells when to take the second.
Pace::Pace(Run& run, double forecast_seconds, double after_seconds)
    : RunObserver(run), forecast_seconds_(forecast_seconds), after_seconds_(after_seconds), first_(run.step()) {
  if (forecast_seconds > after_seconds / 5)
    look_after(real(run.steps() - first_) * after_seconds / 10 / forecast_seconds);
}

void Pace::look_after(double generations) {
  const Index depth = run_.engine().plan().halo_depth();
  if (generations < real(run_.steps() - first_)) next_ = first_ + round_up(static_cast<Index>(generations) + 1, depth);
}

void Pace::look(Index step) {
  if (step >= run_.steps()) return;
  const double seconds = run_.step_seconds();
  const double each = seconds / real(step - first_);
  run_.update_record();
  const Record& record = run_.record();
  const bool is_steady = record.is_dense() && !record.following;
  laps_.push_back({step - first_, seconds});
  if (seconds < 0.9 * after_seconds_)
    return look_after(std::min(after_seconds_ / each, is_steady ? HUGE_VAL : 2 * real(step - first_)));
  const double whole = is_steady ? each * real(run_.steps() - first_)
                                 : model::likely_step_seconds(laps_, run_.steps() - first_, forecast_seconds_,
                                                              record.problem.dimensions());
  run_.reporter().note(fmt::format("at its own pace, the stepping ends in {}: {} in all, against a forecast of {}",
                                   format_seconds(whole - seconds), format_seconds(whole),
                                   format_seconds(forecast_seconds_)));
  // Otherwise the devices have unlike work.
  if (!is_steady || record.balance || run_.world().size() == 1) return;
  const std::vector<PhaseTimes> times = run_.engine().phase_times();
  const auto slow = slow_device(times);
  if (!slow) return;
  const auto rank = static_cast<int>(slow->first / (std::ssize(times) / run_.world().size()));
  run_.reporter().warning(
      fmt::format("rank {} on {} takes {:.0f}% longer over its cells than the others, which wait for it", rank,
                  run_.world().broadcast(host_name(), rank), 100 * slow->second));
}

}  // namespace halocell::simulation
