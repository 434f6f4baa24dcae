#include "base/atomic_file.hpp"
#include "base/file_kind.hpp"
#include "base/text.hpp"
#include "cli/command.hpp"
#include "cli/console.hpp"
#include "cli/options/device_options.hpp"
#include "cli/options/machine_options.hpp"
#include "cli/options/rule_options.hpp"
#include "measure/calibrate.hpp"
#include "measure/rule_probe.hpp"
#include "measure/validation_records.hpp"
#include "model/automaton/step_estimate.hpp"
#include "model/machine_json.hpp"
#include "simulation/profiles.hpp"

namespace halocell::cli {
namespace {

constexpr std::string_view kCalibrateExamples = R"(  This machine's GPU, or its CPUs if it has none:
    halocell calibrate --output machine.json
  A node and the network, on two nodes of four GPUs:
    srun --mpi=pmix --nodes 2 --ntasks-per-node 4 --gpus-per-node 4 halocell calibrate --output machine.json
  Add a closer figure for one rule to a profile, in a few seconds:
    halocell calibrate --machine machine.json --rule B3678/S34678 --output machine.json
)";

OptionGroups calibrate_options() {
  return {{"Calibration",
           {{"output", "FILE", "Where the profile goes. Required, unless --json prints it."},
            backend_option(),
            {"rule", "RULE", "Also time this rule, for a closer forecast. Repeatable.", true},
            rule_dir_option(),
            parameter_option(),
            {"machine", "FILE", "Only add the rules to this profile."},
            {"runs", "N", "Short runs to fit the model to. Default: 200."},
            {"save", "FOLDER", "Keep those runs' records here."},
            {"ports-per-node", "N", "Network ports that a node's ranks share. Default: 1."},
            stall_option()}},
          general_options()};
}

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

void calibrate_machine(const Settings& settings, const World& world, const Stopwatch& started) {
  CalibrationRequest request{.started = started};
  GeneralSettings general;
  std::vector<RulePointer> rules;
  std::optional<double> ports;
  Calibrated calibrated;
  model::Machine& machine = calibrated.machine;
  const std::optional<Sourced> output = settings.get("output");
  world.agree([&] {
    general = read_general(settings);
    request.backend = read_backend(settings);
    request.runs = settings.integer("runs", kFewestCalibrationRuns, kMaxCalibrationRuns).value_or(request.runs);
    ports = read_ports(settings);
    rules = read_rules(settings);
    if (!output && !general.json) throw InputError("--output FILE is missing: where should the profile go?");
    if (output && world.is_root()) {
      check_writable(output->text);
      check_extension(output->text, ".json");
      check_spares(output->text, with_rule_files(settings.existing({"config"}), rules));
    }
    for (const char* name : {"runs", "save"}) {
      if (settings.is_flag(name) && settings.has("machine"))
        throw InputError("--{} is for a whole calibration, and --machine only adds rules to a profile", name);
    }
    if (settings.has("save") && world.is_root()) prepare_record_folder(settings.get("save")->text);
    if (!settings.has("machine")) return;
    if (rules.empty()) throw InputError("--machine adds rules to a profile, and needs --rule");
    machine = model::read_machine(settings.get("machine")->text);
  });

  Console console(voice_for(world, general.quiet));
  if (!settings.has("machine")) calibrated = calibrate(request, world, console);
  world.on_members(world.is_root(), [&](const World& /*alone*/) {
    add_remembered_shapes(machine);
    for (const RulePointer& rule : rules) probe_rule(rule, machine);
    machine.ports_per_node = ports.value_or(machine.ports_per_node);
    if (output) write_file(output->text, to_json(machine));
    if (settings.has("save")) save_records(settings.get("save")->text, calibrated.records);
    print_result(general.json ? to_json(machine) : machine_summary(machine));
  });
}

}  // namespace

Command calibrate_command() {
  return {"calibrate", "Measure this machine and its links, and save a profile to forecast from.", kCalibrateExamples,
          calibrate_options(), calibrate_machine};
}

}  // namespace halocell::cli
