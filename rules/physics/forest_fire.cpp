#include "rules/physics/forest_fire.hpp"

#include "compiler/ir/chance.hpp"
#include "compiler/ir/lowering.hpp"
#include "compiler/ir/observable.hpp"

namespace halocell::rules {

std::vector<Observable> ForestFire::observables() const {
  std::vector<Observable> all = Rule::observables();
  all.push_back(
      {"tree_density", [](const Histogram& histogram) { return histogram.per_cell(histogram.states[kTree]); }});
  all.push_back(
      {"fire_density", [](const Histogram& histogram) { return histogram.per_cell(histogram.states[kFire]); }});
  return all;
}

State ForestFire::next(const Neighbourhood& cells) const {
  const auto happens = [&](double chance) { return cells.site().random({}) < threshold_of(chance); };
  if (cells(0, 0) == kFire) return kEmpty;
  if (cells(0, 0) == kEmpty) return happens(growth_) ? kTree : kEmpty;
  const bool near_fire = cells(-1, 0) == kFire || cells(1, 0) == kFire || cells(0, -1) == kFire || cells(0, 1) == kFire;
  return near_fire || happens(lightning_) ? kFire : kTree;
}

Lowering ForestFire::lower() const {
  RowBuilder builder;
  const Signals planes = builder.planes(2);
  const Signal tree = planes[0];
  const Signal fire = planes[1];
  const Signals draws = builder.call(Routine::kChances, {}, 2);
  const Signal catches = fire.at({-1}) | fire.at({1}) | fire.at({0, -1}) | fire.at({0, 1}) | draws[1];
  return {builder.finish({select(tree, ~catches, ~fire & draws[0]), tree & catches}, 0)};
}

}  // namespace halocell::rules
