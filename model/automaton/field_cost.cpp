#include "model/automaton/field_cost.hpp"

#include "base/digest.hpp"
#include "compiler/ir/lowering.hpp"

namespace halocell::model {

std::string probe_name(const Plan& plan) {
  const Rule& rule = *plan.problem().rule;
  if (plan.fields() == nullptr) return rule.identity();
  // Its factors are of one kernel.
  return (plan.gates() ? "gates of " : "") + rule.name() + " " + digest(plan.fields()->program().text);
}

std::array<std::string, 3> field_factor_names(const std::string& probe_name) {
  return {probe_name, probe_name + " (memory)", probe_name + " (latency)"};
}

std::string shallow_factor_name(const std::string& probe_name, int fused_phases) {
  return probe_name + " (" + std::to_string(fused_phases) + " in a pass)";
}

double unprobed_spread(const Machine& machine, const Plan& plan) {
  if (plan.fields() == nullptr || machine.rule_factors.contains(probe_name(plan))) return 0;
  if (!plan.gates()) return 1.5;
  // Calibration fits no constant to the staged kernel.
  return std::holds_alternative<StagedProgram>(plan.fields()->lowering().form) ? 0.6 : 0;
}

}  // namespace halocell::model
