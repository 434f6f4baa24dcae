#include "rules/strings/larger_than_life.hpp"

#include <fmt/format.h>

namespace halocell::rules {
namespace {

std::string listed(const LargerThanLife::Intervals& intervals) {
  std::string text;
  for (const auto& [least, most] : intervals) {
    if (!text.empty()) text += ',';
    text += least == most ? std::to_string(least) : fmt::format("{}-{}", least, most);
  }
  return text;
}

ir::Expression zero_beside(ir::Expression other) { return {other.graph, other.graph->whole(0)}; }

ir::Expression weighted_count(ir::Expression term, const ir::WeightedCells& cells) {
  std::optional<ir::Expression> total;
  for (auto& [weight, shape] : ir::shapes_by_weight(cells)) {
    ir::Expression part = sum(term, std::move(shape));
    if (weight != 1) part = part * static_cast<int>(weight);
    total = total ? *total + part : part;
  }
  return total ? *total : zero_beside(term);
}

/// Whether the count, less `surplus`, is in one of the intervals.
ir::Expression is_listed(ir::Expression count, const LargerThanLife::Intervals& intervals, int surplus) {
  std::optional<ir::Expression> any;
  for (const auto& [least, most] : intervals) {
    const ir::Expression is_enough = least + surplus <= count;
    const ir::Expression is_within = is_enough & (count <= most + surplus);
    any = any ? *any | is_within : is_within;
  }
  return any ? *any : zero_beside(count);
}

}  // namespace

std::string LargerThanLife::name() const {
  const auto& [neighbourhood, states, counts_itself, survival, birth] = definition_;
  const std::string start = fmt::format("R{},C{}", neighbourhood.radius(), states > 2 ? states : 0);
  if (counts_itself) {
    return fmt::format("{},M{},S{}..{},B{}..{},N{}", start, *counts_itself ? 1 : 0, survival.front().least,
                       survival.front().most, birth.front().least, birth.front().most, neighbourhood.spelling());
  }
  return fmt::format("{},S{},B{}{}", start, listed(survival), listed(birth),
                     neighbourhood.spelling() == "M" ? "" : ",N" + neighbourhood.spelling());
}

ir::Expression LargerThanLife::count(const Inputs& inputs) const {
  const WideNeighbourhood& neighbourhood = definition_.neighbourhood;
  const std::vector<int>& factors = neighbourhood.state_weights();
  const ir::Expression term =
      factors.empty() ? is(inputs.at({}), 1) : table(inputs.at({}), [&](int state) { return factors[state]; });
  ir::WeightedCells cells = neighbourhood.cells();
  const ir::Expression upright = weighted_count(term, cells);
  if (!neighbourhood.is_triangular()) return upright;
  for (auto& [cell, weight] : cells) cell.y = -cell.y;
  const ir::Expression upside_down = weighted_count(term, cells);
  return select(inputs.is_odd(), upside_down, upright);
}

std::vector<ir::Expression> LargerThanLife::update(const Inputs& inputs) const {
  const WideNeighbourhood& neighbourhood = definition_.neighbourhood;
  const ir::Expression state = inputs.at({});
  const ir::Expression alive = is(state, 1);
  const ir::Expression total = count(inputs);
  const bool adds_itself = definition_.counts_itself.value_or(false) && neighbourhood.heeds_m1();
  const int surplus = (neighbourhood.weighs_middle() ? 0 : 1) - (adds_itself ? 1 : 0);
  const ir::Expression survives = is_listed(total, definition_.survival, surplus);
  const ir::Expression born = is_listed(total, definition_.birth, 0);
  if (states() == 2) return {select(alive, survives, born)};
  const ir::Expression is_empty = is(state, 0);
  const ir::Expression stays = select(alive, survives, is_empty & (born ^ 1));
  const ir::Expression later = state + (stays ^ 1);
  return {select(is(state, states() - 1), 0, later)};
}

}  // namespace halocell::rules
