#include "model/likely_time.hpp"

#include <algorithm>
#include <cmath>

namespace halocell::model {
namespace {

/// The time of a generation between two laps, and the generation in their middle.
struct Stride {
  double seconds;
  double middle;
};

Stride stride_of(std::span<const Lap> laps) {
  const Lap before = laps.size() > 1 ? laps[laps.size() - 2] : Lap{};
  const Lap& last = laps.back();
  return {std::max(last.seconds - before.seconds, 1e-12) / real(last.generations - before.generations),
          real(last.generations + before.generations) / 2};
}

}  // namespace

double likely_step_seconds(std::span<const Lap> laps, Index steps, double dense_seconds, int dimensions) {
  // Less is within the noise of timing.
  constexpr double kLeastPower = 0.2;
  const Stride last = stride_of(laps);
  double power = 0;
  if (laps.size() > 1) {
    const Stride earlier = stride_of(laps.first(laps.size() - 1));
    power =
        std::min(std::log(last.seconds / earlier.seconds) / std::log(last.middle / earlier.middle), real(dimensions));
  }
  const double done = real(laps.back().generations);
  if (power < kLeastPower) return laps.back().seconds + last.seconds * (real(steps) - done);
  const double dense = std::max(dense_seconds / real(steps), last.seconds);
  const double filled = std::clamp(last.middle * std::pow(dense / last.seconds, 1 / power), done, real(steps));
  const auto seconds_until = [&](double generation) {
    return last.seconds * last.middle * std::pow(generation / last.middle, power + 1) / (power + 1);
  };
  return laps.back().seconds + seconds_until(filled) - seconds_until(done) + dense * (real(steps) - filled);
}

}  // namespace halocell::model
