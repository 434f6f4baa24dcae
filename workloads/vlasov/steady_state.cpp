#include "workloads/vlasov/steady_state.hpp"

#include <boost/math/quadrature/gauss.hpp>

#include <numbers>

#include "base/error.hpp"
#include "device/host/host_device.hpp"

namespace halocell::workloads::vlasov {
namespace {

using std::numbers::pi;

/// A point of the quadrature over momenta, as a share of the greatest.
struct MomentumPoint {
  double share;
  double weight;
};

/// Gauss's rule in an angle whose sine is the share, which smooths the end of the distribution.
std::vector<MomentumPoint> momentum_points() {
  using Rule = boost::math::quadrature::gauss<double, 64>;
  std::vector<MomentumPoint> points;
  for (std::size_t i = 0; i < Rule::abscissa().size(); ++i) {
    for (const double side : {-1, 1}) {
      const double angle = (1 + side * Rule::abscissa()[i]) * pi / 4;
      points.push_back({std::sin(angle), std::cos(angle) * Rule::weights()[i] * pi / 4});
    }
  }
  return points;
}

double top_momentum(double top_kinetic) { return std::sqrt(top_kinetic * (top_kinetic + 2)); }
double fraction_of(double value) { return value - std::floor(value); }

}  // namespace

SteadyState::SteadyState(double y0, std::optional<double> index) : index_(index) {
  constexpr double kStep = 1.0 / 2048;
  constexpr double kFarthest = 20;  // That is 2e8 times the core's radius.
  const Moments centre = moments(y0);
  core_ = std::sqrt(y0 / (2 * pi * (centre.density / 3 + centre.pressure)));
  add_to_profile(0, {y0, 0, 0});

  // The equations are singular at the centre, so the first step is by their series.
  double t = kStep;
  const double volume = 4 * pi / 3 * std::pow(core_ * std::sinh(t), 3);
  State state{y0 * (1 - std::pow(std::sinh(t), 2)), volume * centre.density, volume * centre.number};
  for (State next = state; next[0] > 0; next = stepped(t, state, kStep)) {
    if (y_.entries.size() > 1) t += kStep;
    add_to_profile(t, state = next);
    if (t > kFarthest) throw InputError("this steady state has no surface within reach: lower --index or --y0");
  }
  for (int round = 0; round < 3; ++round) {  // Newton's method finds y = 0.
    const double step = -state[0] / slope(t, state)[0];
    state = stepped(t, state, step);
    t += step;
  }
  add_to_profile(t, {0, state[1], state[2]});
  summary_.adm_mass = state[1];
  summary_.rest_mass = state[2];
  summary_.radius = y_.entries.back().x;
  summary_.central_redshift = std::expm1(y0 - 0.5 * std::log1p(-compactness_.entries.back().y));
}

double SteadyState::distribution(double v, double top_kinetic) const {
  const double kinetic = v * v / (1 + std::sqrt(1 + v * v));
  const double eta = (top_kinetic - kinetic) / (1 + top_kinetic);
  if (eta <= 0) return 0;
  return index_ ? std::pow(eta, *index_) : std::expm1(eta);
}

SteadyState::Moments SteadyState::moments(double y) const {
  static const std::vector<MomentumPoint> points = momentum_points();
  Moments sums;
  if (y <= 0) return sums;
  const double top_kinetic = std::expm1(y);
  const double top = top_momentum(top_kinetic);
  for (const auto& [share, weight] : points) {
    const double v = top * share;
    const double energy = std::sqrt(1 + v * v);
    const double number = 4 * pi * v * v * distribution(v, top_kinetic) * top * weight;
    sums = {sums.density + number * energy, sums.pressure + number * v * v / (3 * energy), sums.number + number};
  }
  return sums;
}

SteadyState::State SteadyState::slope(double t, const State& state) const {
  const double r = core_ * std::sinh(t);
  const double stretch = core_ * std::cosh(t);
  const double room = 1 - 2 * state[1] / r;
  const Moments here = moments(state[0]);
  return {-stretch * (state[1] / (r * r) + 4 * pi * r * here.pressure) / room, stretch * 4 * pi * r * r * here.density,
          stretch * 4 * pi * r * r * here.number / std::sqrt(room)};
}

// The classical method of Runge and Kutta.
SteadyState::State SteadyState::stepped(double t, const State& state, double step) const {
  const auto along = [](State from, const State& direction, double length) {
    for (std::size_t i = 0; i < from.size(); ++i) from[i] += length * direction[i];
    return from;
  };
  const State first = slope(t, state);
  const State second = slope(t + step / 2, along(state, first, step / 2));
  const State third = slope(t + step / 2, along(state, second, step / 2));
  const State fourth = slope(t + step, along(state, third, step));
  return along(state, along(along(along(first, second, 2), third, 2), fourth, 1), step / 6);
}

void SteadyState::add_to_profile(double t, const State& state) {
  const double r = core_ * std::sinh(t);
  const double compactness = t > 0 ? 2 * state[1] / r : 0;
  y_.entries.push_back({r, state[0]});
  compactness_.entries.push_back({r, compactness});
  summary_.max_compactness = std::max(summary_.max_compactness, compactness);
}

api::VlasovParticle SteadyState::particle(Index number, Index count, double kick) const {
  const double i = real(number) + 0.5;
  const double share = i / real(count);
  const double r = summary_.radius * share;
  const double top_kinetic = std::expm1(y_.at(r));
  const double top = top_momentum(top_kinetic);
  const double v = top * fraction_of(i * std::numbers::sqrt2);
  const double z = 2 * fraction_of(i * std::numbers::sqrt3) - 1;
  const double volume = 16 * pi * pi * r * r * v * v * summary_.radius * top / real(count);
  return {r, v * z + kick * share, r * r * v * v * (1 - z * z),
          volume * distribution(v, top_kinetic) / std::sqrt(1 - compactness_.at(r))};
}

ParticleSource SteadyState::particles(Index count, double kick, int threads) const {
  return {"the model", count, [=, state = *this](Index first, std::span<api::VlasovParticle> to) {
            constexpr Index kAtOnce = 2048;
            HostStream(threads).parallel_for(ceil_div(std::ssize(to), kAtOnce), [&](Index part, int /*thread*/) {
              for (Index i = part * kAtOnce; i < std::min((part + 1) * kAtOnce, std::ssize(to)); ++i)
                to[i] = state.particle(first + i, count, kick);
            });
          }};
}

}  // namespace halocell::workloads::vlasov
