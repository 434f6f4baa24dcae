// The scheme of docs/vlasov.md in plain doubles, a particle at a time. It shares no code with the kernels.
#pragma once

#include "tests/workloads/clusters.hpp"

namespace halocell::test {

class NaiveCluster {
 public:
  NaiveCluster(Particles start, int cells, double rmax, double dt)
      : particles(std::move(start)), cells_(cells), rmax_(rmax), dt_(dt), spacing_(rmax / cells) {
    solve();
  }

  void step() {
    for (api::VlasovParticle& particle : particles) {
      if (particle.r < rmax_) push(particle);
    }
    solve();
  }

  Particles particles;
  std::vector<api::VlasovNode> fields;
  double adm_mass = 0;
  double max_compactness = 0;

 private:
  using Triple = std::array<double, 3>;

  static double energy(double r, double w, double l) { return std::sqrt(1 + w * w + l / (r * r)); }

  double table_at(double r, int which) const {
    const double place = std::min(r, rmax_) / spacing_;
    const int cell = std::min(static_cast<int>(place), cells_ - 1);
    return std::lerp(table_[cell][which], table_[cell + 1][which], place - cell);
  }

  void push(api::VlasovParticle& p) const {
    const auto fly = [&](double s) {
      const double x = p.r + s * p.w;
      const double r = std::sqrt(x * x + s * s * p.l / (p.r * p.r));
      p = {r, (x * p.w + s * p.l / (p.r * p.r)) / r, p.l, p.n};
    };
    const double s = dt_ * table_at(p.r, 0) / (2 * energy(p.r, p.w, p.l));
    fly(s);
    const auto [a, g, h] = Triple{table_at(p.r, 0), table_at(p.r, 1), table_at(p.r, 2)};
    const double u = p.w - dt_ * (h * p.w + g * energy(p.r, p.w, p.l)) / 2;
    const double e = energy(p.r, u, p.l);
    p.w -= dt_ * (h * u + g * e);
    fly(dt_ * a / e - s);
  }

  std::vector<Triple> deposits() const {
    std::vector<Triple> sums(cells_ + 1);
    for (const auto& [r, w, l, n] : particles) {
      if (r >= rmax_) continue;
      const int cell = std::min(static_cast<int>(r / spacing_), cells_ - 1);
      const Triple load{n * energy(r, w, l), n * w * w / energy(r, w, l), n * w};
      for (int i = 0; i < 3; ++i) {
        sums[std::max(cell, 1)][i] += load[i] * (cell + 1 - r / spacing_);
        sums[cell + 1][i] += load[i] * (r / spacing_ - cell);
      }
    }
    return sums;
  }

  void solve() {
    const std::vector<Triple> sums = deposits();
    std::vector<double> b(cells_ + 1, 1);
    std::vector<double> slope(cells_ + 1);
    fields.assign(cells_ + 1, {});
    adm_mass = max_compactness = 0;
    for (int k = 1; k <= cells_; ++k) {
      const double r = k * spacing_;
      b[k] = std::sqrt(1 - 2 * adm_mass / r) - sums[k][0] / (2 * r);
      adm_mass += sums[k][0] * b[k];
      max_compactness = std::max(max_compactness, 1 - b[k] * b[k]);
      fields[k] = {r, r * (1 - b[k] * b[k]) / 2};
      slope[k] = (fields[k].mass / (r * r) + b[k] * sums[k][1] / (r * spacing_)) / (b[k] * b[k]);
    }
    const std::vector<Triple> before = now_;
    now_.resize(cells_ + 1);
    table_.resize(cells_ + 1);
    double mu = std::log(b.back());
    for (int k = cells_; k >= 0; --k) {
      if (k < cells_) mu -= spacing_ * (slope[k] + slope[k + 1]) / 2;
      const double lapse = fields[k].lapse = std::exp(mu);
      now_[k] = {lapse * b[k], lapse * b[k] * slope[k], k > 0 ? -lapse * sums[k][2] / (k * spacing_ * spacing_) : 0};
      for (int i = 0; i < 3; ++i) table_[k][i] = before.empty() ? now_[k][i] : 1.5 * now_[k][i] - 0.5 * before[k][i];
    }
  }

  int cells_;
  double rmax_;
  double dt_;
  double spacing_;
  std::vector<Triple> now_;
  std::vector<Triple> table_;
};

}  // namespace halocell::test
