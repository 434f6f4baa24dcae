// calibrate(), and the summary of its profile.
#include "measure/calibrate.hpp"

#include "base/atomic_file.hpp"
#include "base/file_kind.hpp"
#include "base/text.hpp"
#include "measure/probes.hpp"
#include "measure/validation.hpp"
#include "model/automaton/step_estimate.hpp"
#include "model/machine_json.hpp"
#include "simulation/api/translation.hpp"
#include "simulation/forecasting.hpp"

namespace halocell::api {
namespace {

std::string machine_summary(const model::Machine& machine) {
  const model::Constants& c = machine.constants;
  std::string text =
      fmt::format("{}, {}\nlogic       {:.3g} gates/s on 32-bit words, of which Life gets {:.0f}%\nmemory      {}/s\n",
                  machine.name, counted(machine.device.processors, machine.is_gpu() ? "multiprocessor" : "core"),
                  c.gates_per_second * machine.device.processors, 100 * kernel_efficiency(machine),
                  format_bytes(c.memory_bytes_per_second));
  for (const auto& [route, link] : machine.links) {
    if (link.largest_measured_bytes == 0) continue;
    text += fmt::format("{:<11} {} and {}/s; work hides {:.0f}%\n", route.name(), format_seconds(link.seconds(0)),
                        format_bytes(link.pieces.back().bytes_per_second), 100 * link.hidden_share);
  }
  for (const auto& [rule, factor] : machine.rule_factors)
    text += fmt::format("{:<11} takes {:.3f} times what the model had guessed\n", rule, factor);
  return text + fmt::format("fit         nine in ten of {} runs within {:.1f}%; repeats differ by {:.1f}%\n",
                            machine.calibration_runs.size(), 100 * machine.residual_p90, 100 * machine.noise);
}

void check_files(const CalibrationSpec& spec, const Flags& flags, const std::vector<RulePointer>& rules) {
  if (spec.output) {
    check_writable(*spec.output);
    check_extension(*spec.output, ".json");
    check_spares(*spec.output, with_rule_files(existing(flags, {"config"}), rules));
  }
  for (const char* name : {"runs", "save"}) {
    if (is_flag(flags, name) && spec.machine)
      throw InputError("--{} is for a whole calibration, and --machine only adds rules to a profile", name);
  }
  if (spec.save) measure::prepare_record_folder(*spec.save);
}

}  // namespace

Options options_of(CalibrationSpec& spec) {
  return {
      {"Calibration",
       {row({"output", "FILE", "Where the profile goes. Required, unless --json prints it."}, spec.output, file_name()),
        backend_option(spec.backend),
        row({"rule", "RULE", "Also time this rule, for a closer forecast. Repeatable."}, spec.rules.names, any_text()),
        rule_dir_option(spec.rules.rule_dirs), parameter_option(spec.rules.parameters),
        row({"machine", "FILE", "Only add the rules to this profile."}, spec.machine, file_name()),
        row({"runs", "N", "Short runs to fit the model to. Default: 200."}, spec.runs,
            whole(measure::kFewestCalibrationRuns, measure::kMaxCalibrationRuns)),
        row({"save", "FOLDER", "Keep those runs' records here."}, spec.save, file_name()),
        row({"ports-per-node", "N", "Network ports that a node's ranks share. Default: 1."}, spec.ports_per_node,
            port_count()),
        stall_option(spec.stall_seconds)}},
      general_options()};
}

Report calibrate(const CalibrationSpec& spec, const Context& context) {
  return on_ranks(context, spec.stall_seconds, [&](const comm::World& world, Reporter& reporter) {
    std::vector<RulePointer> rules;
    measure::Calibrated calibrated;
    model::Machine& machine = calibrated.machine;
    world.agree([&] {
      const Flags flags = to_flags(spec);
      rules = rules_of(spec.rules, flags);
      if (world.is_root()) check_files(spec, flags, rules);
      if (!spec.machine) return;
      if (rules.empty()) throw InputError("--machine adds rules to a profile, and needs --rule");
      machine = model::read_machine(*spec.machine);
    });
    if (!spec.machine)
      calibrated = measure::calibrate(
          {kind_of(spec.backend), static_cast<std::size_t>(spec.runs), Stopwatch(context.started)}, world, reporter);

    Report report;
    world.on_members(world.is_root(), [&](const comm::World& /*alone*/) {
      simulation::add_remembered_configs(machine);
      for (const RulePointer& rule : rules) measure::probe_rule(rule, machine);
      machine.ports_per_node = spec.ports_per_node.value_or(machine.ports_per_node);
      report = {machine_summary(machine), model::to_json(machine)};
      if (spec.output) write_file(*spec.output, report.json);
      if (spec.save) measure::save_records(*spec.save, calibrated.records);
    });
    return report;
  });
}

}  // namespace halocell::api
