#include "plan/tuned_configs.hpp"

#include <cmath>

#include "base/digest.hpp"
#include "base/error.hpp"
#include "compiler/ir/lowering.hpp"

namespace halocell {
namespace {

/// The exponent of 2 of the power of 4 at or below it.
int order_of(double value) { return std::ilogb(std::max(value, 1.0)) / 2 * 2; }

}  // namespace

double saturated_bits(const DeviceDescription& device) { return std::ldexp(1.0, order_of(0x1p26 * device.processors)); }

std::string hardware_class(const DeviceDescription& device) {
  return fmt::format("{} {}, ", device.name, device.target);
}

std::string tuning_class(const Problem& problem, Index blocks, const DeviceDescription& device) {
  constexpr Index kSaturatedWidth = 16384;
  const Rule& rule = *problem.rule;
  // A config is of one kernel, and a rule in C++ may take another with other parameters.
  const Lowering* gates = problem.has_fields() && rule.lowering().planes() > 0 ? &rule.lowering() : nullptr;
  const auto* stages = gates != nullptr ? std::get_if<StagedProgram>(&gates->form) : nullptr;
  const bool is_compiled = gates != nullptr || rule.lowering().method == Lowering::kTabulated;
  const std::string form = stages != nullptr ? fmt::format(" in stages of {} gates", stages->gates)
                           : is_compiled     ? " in gates"
                                             : "";
  const double bits = static_cast<double>(problem.grid().cells()) / static_cast<double>(blocks) *
                      static_cast<double>(gates != nullptr ? gates->planes() : problem.format().cell_bits());
  return fmt::format("{}{} processors: {}{}{} on 2^{} bits, 2^{} wide{}", hardware_class(device), device.processors,
                     rule.name(), rule.source().empty() ? "" : fmt::format(" {}", digest(rule.source())), form,
                     order_of(std::min(bits, saturated_bits(device))),
                     order_of(static_cast<double>(std::min(problem.size[kX], kSaturatedWidth))),
                     problem.steps_singly()    ? ", unfused"
                     : problem.has_dead_edge() ? ", dead edges"
                                               : "");
}

Layout with_tuned_config(Layout layout, const TunedConfigs& tuned, const Problem& problem,
                         const DeviceDescription& device) {
  if (layout.config || tuned.empty() || device.kind == DeviceKind::kReference) return layout;
  check_limits(problem);
  if (const auto found = tuned.find(tuning_class(problem, layout.blocks, device)); found != tuned.end())
    layout.config = found->second;
  return layout;
}

std::vector<KernelConfig> nearby_configs(const Plan& plan, const DeviceDescription& device) {
  std::vector<KernelConfig> configs = plan.kernel().neighbours(device.kind);
  std::erase_if(configs, [&](const KernelConfig& other) {
    try {
      return Plan(plan.problem(), {.blocks = plan.partition().blocks(), .config = other}, device).config() ==
             plan.config();
    } catch (const InputError&) {
      return true;
    }
  });
  return configs;
}

}  // namespace halocell
