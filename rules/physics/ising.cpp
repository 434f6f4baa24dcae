#include "rules/physics/ising.hpp"

#include <cmath>

#include "compiler/bitblast/row_arithmetic.hpp"
#include "compiler/ir/chance.hpp"
#include "compiler/ir/lowering.hpp"
#include "compiler/ir/observable.hpp"

namespace halocell::rules {
namespace {

/// With as many unlike neighbours as there are dimensions, a flip costs nothing. Each one fewer costs 4.
Signal flips(Signal spin, const Signals& neighbours, const Signals& chances) {
  std::vector<Count> unlike;
  for (const Signal& neighbour : neighbours) unlike.push_back(count_of(spin ^ neighbour));
  // A cell that passes a smaller chance passes the greater ones too, so each that it passes makes up for a neighbour.
  for (const Signal& chance : chances) unlike.push_back(count_of(chance));
  return at_least(sum(unlike).bits, static_cast<int>(chances.size()));
}

double energy(const Histogram& histogram) { return histogram.per_cell(2 * histogram.unlike_bonds - histogram.bonds); }
double magnetisation(const Histogram& histogram) {
  return histogram.per_cell(histogram.states[1] - histogram.states[0]);
}

Response fluctuation(std::string name, double divisor) {
  return {std::move(name), [divisor](const Moments& moments, double cells) {
            return cells * (moments[1] - moments[0] * moments[0]) / divisor;
          }};
}

double binder_cumulant(const Moments& moments, double /*cells*/) {
  return 1 - moments[3] / (3 * moments[1] * moments[1]);
}

}  // namespace

Ising::Ising(int dimensions, double temperature)
    : dimensions_(dimensions), temperature_(temperature), neighbours_{{-1}, {1}, {0, -1}, {0, 1}} {
  if (dimensions == 3) neighbours_.insert(neighbours_.end(), {{0, 0, -1}, {0, 0, 1}});
  for (int k = 1; k <= dimensions; ++k) chances_.push_back(temperature > 0 ? std::exp(-4 * k / temperature) : 0);
}

std::vector<Observable> Ising::observables() const {
  return {{"energy", energy, true, {fluctuation("specific_heat", temperature_ * temperature_)}},
          {"magnetisation", magnetisation},
          {"abs_magnetisation",
           [](const Histogram& histogram) { return std::abs(magnetisation(histogram)); },
           false,
           {fluctuation("susceptibility", temperature_), {"binder", binder_cumulant}}}};
}

State Ising::updated(const Neighbourhood& cells, const Offset& place) const {
  const Site& site = cells.site();
  if (!site.inside(place)) return 0;
  const State spin = cells(place);
  int cost = 0;
  for (const Offset& step : neighbours_) {
    const State neighbour = site.odd(place) ? updated(cells, place + step) : cells(place + step);
    cost += neighbour == spin ? 2 : -2;
  }
  const bool flipped = cost <= 0 || site.random(place) < threshold_of(chances_[cost / 4 - 1]);
  return flipped ? 1 - spin : spin;
}

State Ising::next(const Neighbourhood& cells) const { return updated(cells, {}); }

Lowering Ising::lower() const {
  RowBuilder builder;
  const Signal spins = builder.planes(1).front();
  const Signals draws = builder.call(Routine::kChances, {}, dimensions_);
  Signals around;
  for (const Offset& step : neighbours_) around.push_back(spins.at(step));
  const Signal halfway = (spins ^ (flips(spins, around, draws) & ~builder.odd())) & builder.inside();

  // The even cells are updated one step ahead of the odd ones, which take the same draws.
  const Offset ahead = neighbours_.back();
  const Signal here = halfway.at(ahead).previous();
  around = {halfway.at(ahead), here.previous()};
  for (std::size_t i = 0; i + 2 < neighbours_.size(); ++i) around.push_back(here.at(neighbours_[i]));
  return {builder.finish({here ^ (flips(here, around, previous(at(draws, ahead))) & builder.odd())}, 2)};
}

}  // namespace halocell::rules
