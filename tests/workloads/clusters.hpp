// Star clusters to start from, and a fixture for tests that run them on either back end.
#pragma once

#include <halocell/vlasov.hpp>

#include <cmath>
#include <random>

#include "tests/workloads/on_each_backend.hpp"

namespace halocell::test {

using Particles = std::vector<api::VlasovParticle>;

inline constexpr double kCloudRmax = 3;

/// Strong fields far from equilibrium, in no order. Some particles cross the centre, some leave, and some start
/// outside.
inline Particles cloud(int count, unsigned seed) {
  std::mt19937_64 random(seed);
  const auto between = [&](double low, double high) { return std::uniform_real_distribution(low, high)(random); };
  Particles particles;
  for (int i = 0; i < count; ++i) {
    const double r = 0.6 * kCloudRmax * std::pow(between(0.001, 1), 0.6);
    const double n = between(0.5, 1.5) * 0.07 * kCloudRmax / count;
    particles.push_back({r, between(-0.5, 0.35), std::pow(r * between(0, 0.5), 2), n});
    if (i % 100 == 11) particles.back() = {kCloudRmax * between(0.02, 0.1), -0.8, 0, n};
    if (i % 100 == 12) particles.back() = {kCloudRmax * between(0.9, 1.03), 1.5, 0.1, n};
  }
  return particles;
}

class ClusterOnEachBackend : public OnEachBackend {
 protected:
  static api::VlasovSpec spec_of(const api::VlasovStart& start, int cells, double rmax, double dt, int steps) {
    return {.start = start,
            .cells = cells,
            .rmax = rmax,
            .dt = dt,
            .steps = steps,
            .outputs = {.keeps_particles = true},
            .layout = {.backend = GetParam(), .threads = 1}};
  }
  static api::VlasovStart king(double y0, int particles, double kick) {
    return {.model = api::VlasovModel::kKing, .y0 = y0, .particles = particles, .kick = kick};
  }
};

}  // namespace halocell::test
