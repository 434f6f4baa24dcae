#include "plan/schedule.hpp"

#include <cmath>

namespace halocell {

double Schedule::at(Index generation) const {
  const auto next = std::ranges::upper_bound(points, generation, {}, &Knot::generation);
  if (next == points.begin()) return next->value;
  const Knot& last = *(next - 1);
  if (next == points.end() || generation == last.generation) return last.value;
  // Written out, since std::lerp and a fused multiply and add round differently from one machine to another.
  const double share = real(generation - last.generation) / real(next->generation - last.generation);
  const volatile double change = (next->value - last.value) * share;
  const double value =
      std::clamp(last.value + change, std::min(last.value, next->value), std::max(last.value, next->value));
  return is_whole ? std::round(value) : value;
}

}  // namespace halocell
