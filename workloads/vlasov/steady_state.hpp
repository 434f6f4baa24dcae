// The isotropic steady states, King's and the polytropes, and particles that sample them.
#pragma once

#include <algorithm>

#include "model/core/curve.hpp"
#include "workloads/vlasov/particle_source.hpp"

namespace halocell::workloads::vlasov {

class SteadyState {
 public:
  /// Without an index it is King's. Throws InputError if it has no surface.
  SteadyState(double y0, std::optional<double> index);

  const api::VlasovSteadyState& summary() const { return summary_; }
  /// Where 2m/r is greatest.
  double most_compact_radius() const { return std::ranges::max(compactness_.entries, {}, &model::Curve::Entry::y).x; }
  /// A quiet start: evenly spaced radii, and momenta from a sequence of low discrepancy. So many threads make them.
  ParticleSource particles(Index count, double kick, int threads) const;

 private:
  /// y, the mass m and the rest mass N.
  using State = std::array<double, 3>;
  struct Moments {
    double density = 0;
    double pressure = 0;
    double number = 0;
  };

  /// f at the momentum v, where the greatest kinetic energy is e^y - 1.
  double distribution(double v, double top_kinetic) const;
  Moments moments(double y) const;
  /// The independent variable is t, with r = core * sinh(t): steps are even in the core, and grow in a long halo.
  State slope(double t, const State& state) const;
  State stepped(double t, const State& state, double step) const;
  void add_to_profile(double t, const State& state);
  api::VlasovParticle particle(Index number, Index count, double kick) const;

  std::optional<double> index_;
  double core_ = 0;
  /// By the radius.
  model::Curve y_;
  model::Curve compactness_;
  api::VlasovSteadyState summary_;
};

}  // namespace halocell::workloads::vlasov
