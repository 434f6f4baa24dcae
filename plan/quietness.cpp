#include "plan/quietness.hpp"

#include <functional>

#include "base/text.hpp"
#include "compiler/formula_rule.hpp"
#include "compiler/ir/field_rule.hpp"
#include "compiler/passes/calm.hpp"

namespace halocell {
namespace {

/// Each of a rule's numbers, where all replicas agree on it.
template <class NumbersOf>
std::vector<std::optional<double>> agreed(const Problem& problem, const NumbersOf& numbers_of) {
  const std::vector<double> first = numbers_of(*problem.replica(0).rule);
  std::vector<std::optional<double>> all(first.begin(), first.end());
  for (Index z = 1; z < problem.replica_count(); ++z) {
    const std::vector<double> others = numbers_of(*problem.replica(z).rule);
    for (std::size_t i = 0; i < all.size(); ++i)
      all[i] = i < others.size() && all[i] == others[i] ? all[i] : std::nullopt;
  }
  return all;
}

std::vector<std::optional<double>> lasting_parameters(const Problem& problem) {
  std::vector<std::optional<double>> values = agreed(problem, [](const Rule& rule) {
    std::vector<double> numbers;
    for (const Parameter& each : rule.parameters()) numbers.push_back(each.value);
    return numbers;
  });
  const Parameters names = problem.rule->parameters();
  for (std::size_t i = 0; i < names.size(); ++i) {
    const auto changes_it = [&](const Schedule& each) {
      return lower_case(each.parameter) == lower_case(names[i].name);
    };
    if (std::ranges::any_of(problem.schedules, changes_it)) values[i].reset();
  }
  return values;
}

/// None unless what lies beyond the edges is among them.
Quietness calm_within_edges(const Problem& problem, const std::vector<ir::Int>& values) {
  for (int axis = 0; axis < problem.dimensions(); ++axis) {
    if (problem.wraps(axis) || kind_of(problem.boundaries[axis]).mirrors) continue;
    const double beyond = problem.is_wall(axis) ? problem.boundaries[axis].value : 0;
    if (std::ranges::none_of(values, [&](ir::Int each) { return static_cast<double>(each) == beyond; })) return {};
  }
  return {.calm_values = {values.begin(), values.end()}};
}

Quietness quietness_of_fields(const Problem& problem, const FieldRule& rule) {
  if (!rule.program().varies_in_time && problem.schedules.empty()) return {.period = 1};
  try {
    const ir::Formulas formulas = rule.formulas_with(lasting_parameters(problem));
    if (const std::optional<int> period = ir::period_in_time(formulas); period && problem.schedules.empty())
      return {.period = period};
    const Field& first = rule.fields().front();
    if (first.type.kind == FieldType::kReal || first.type.words() > 1) return {};
    return calm_within_edges(problem, ir::calm_values(formulas, first.stored_range(), Quietness::kMaxCalmValues));
  } catch (const ir::Obstacle&) {
    return {};
  }
}

}  // namespace

Quietness quietness_of(const Problem& problem) {
  if (const FieldRule* fields = as_field_rule(*problem.rule)) return quietness_of_fields(problem, *fields);
  if (!problem.rule->is_random()) return {.period = problem.schedules.empty() ? std::optional(1) : std::nullopt};
  const auto* rule = dynamic_cast<const FormulaRule*>(problem.rule.get());
  if (rule == nullptr || rule->soup_planes() > 1) return {};
  const std::vector<std::optional<double>> chances =
      problem.schedules.empty() ? agreed(problem, std::mem_fn(&Rule::chances)) : std::vector<std::optional<double>>{};
  return calm_within_edges(
      problem, ir::calm_values(rule->formulas(), {0, rule->states() - 1}, Quietness::kMaxCalmValues, chances));
}

}  // namespace halocell
