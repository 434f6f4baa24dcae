// The steps at which a Trigger fires.
#include <halocell/simulation.hpp>

#include <cmath>

#include "base/error.hpp"
#include "simulation/outputs/output_request.hpp"

namespace halocell::api {

Trigger Trigger::every(std::int64_t steps) {
  if (steps < 1 || steps > kMaxGenerations) throw InputError("a trigger's steps must be from 1 to 2^61, not {}", steps);
  Trigger trigger;
  trigger.every_ = steps;
  return trigger;
}

Trigger Trigger::per_decade(std::int64_t count) {
  if (count < 1 || count > simulation::kMaxPerDecade)
    throw InputError("a trigger may fire 1 to {} times in a decade, not {}", simulation::kMaxPerDecade, count);
  Trigger trigger;
  trigger.per_decade_ = count;
  return trigger;
}

Trigger Trigger::every_seconds(double seconds) {
  if (!(seconds > 0)) throw InputError("a trigger's time must be over 0 seconds, not {}", seconds);
  Trigger trigger;
  trigger.seconds_ = seconds;
  return trigger;
}

std::int64_t Trigger::after(std::int64_t step) const {
  if (every_ > 0) return round_up(step + 1, every_);
  if (per_decade_ == 0) return kNever;
  if (step < 0) return 0;
  for (auto k = static_cast<Index>(real(per_decade_) * std::log10(real(std::max<Index>(step, 1))));; ++k) {
    const Index next = std::llround(std::min(std::pow(10.0, real(k) / real(per_decade_)), real(kNever)));
    if (next > step || next == kNever) return next;
  }
}

}  // namespace halocell::api
