#include "model/automaton/field_cost.hpp"

#include "base/digest.hpp"

namespace halocell::model {

std::string probe_name(const Rule& rule) {
  const FieldRule* fields = as_field_rule(rule);
  return fields != nullptr ? rule.name() + " " + digest(fields->program().text) : rule.identity();
}

std::array<std::string, 3> field_factor_names(const std::string& probe_name) {
  return {probe_name, probe_name + " (memory)", probe_name + " (latency)"};
}

std::string shallow_factor_name(const std::string& probe_name, int fused_phases) {
  return probe_name + " (" + std::to_string(fused_phases) + " in a pass)";
}

bool lacks_probe(const Machine& machine, const Rule& rule) {
  return as_field_rule(rule) != nullptr && !machine.rule_factors.contains(probe_name(rule));
}

}  // namespace halocell::model
