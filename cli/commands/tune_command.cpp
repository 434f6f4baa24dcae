#include <nlohmann/json.hpp>

#include "base/json_text.hpp"
#include "base/text.hpp"
#include "cli/command.hpp"
#include "cli/console.hpp"
#include "cli/options/device_options.hpp"
#include "cli/options/machine_options.hpp"
#include "cli/options/run_options.hpp"
#include "measure/tuner.hpp"
#include "simulation/tuning_store.hpp"

namespace halocell::cli {
namespace {

constexpr std::string_view kTuneExamples = R"(  From then on, runs of this rule at about this size take the winner:
    halocell tune --rule B3678/S34678 --size 65536x65536
  For a job of many GPUs, tune one GPU's block, and add the shape to the profile that the job is sized with:
    halocell tune --rule ising --size 131072x16384
    halocell calibrate --machine machine.json --rule ising --output machine.json
)";

constexpr std::array kVerdicts{"timed", "forecast to be slow", "spills registers", "gives wrong cells"};

OptionGroups tune_options() {
  OptionGroups groups = run_options();
  groups.insert(groups.end() - 1, {"Tuning (the other flags of a run are taken, so that its config file serves)",
                                   {{"seconds", "TIME", "Begin no new shape after this long. Default: 60."}}});
  return groups;
}

std::string as_json(const Tuning& tuning) {
  nlohmann::ordered_json trials = nlohmann::ordered_json::array();
  for (const ShapeTrial& trial : tuning.trials) {
    trials.push_back({{"shape", format_shape(trial.shape)},
                      {"verdict", kVerdicts[trial.verdict]},
                      {"registers", trial.report.registers},
                      {"local_bytes", trial.report.local_bytes},
                      {"cell_updates_per_second", trial.cell_updates_per_second}});
  }
  return json_text(nlohmann::ordered_json{{"format_version", 1},
                                          {"class", tuning.tuning_class},
                                          {"shape", trials[tuning.winner]["shape"]},
                                          {"cell_updates_per_second", trials[tuning.winner]["cell_updates_per_second"]},
                                          {"default_shape", trials[0]["shape"]},
                                          {"default_cell_updates_per_second", trials[0]["cell_updates_per_second"]},
                                          {"trials", trials}});
}

std::string as_text(const Tuning& tuning) {
  std::string text = fmt::format("{}\n{:<18}cell updates/s\n", tuning.tuning_class, "shape");
  for (const ShapeTrial& trial : tuning.trials) {
    text += fmt::format("{:<18}{}{}\n", format_shape(trial.shape),
                        trial.verdict == ShapeTrial::kTimed ? fmt::format("{:.3g}", trial.cell_updates_per_second)
                                                            : kVerdicts[trial.verdict],
                        trial.report.registers > 0 ? fmt::format(" ({} registers)", trial.report.registers) : "");
  }
  const ShapeTrial& winner = tuning.trials[tuning.winner];
  if (tuning.winner == 0)
    return text + fmt::format("The default, {}, stays: none is clearly faster.\n", format_shape(winner.shape));
  return text + fmt::format("{} is {:.1f}% faster than the default, and such runs now take it.\n",
                            format_shape(winner.shape),
                            100 * (winner.cell_updates_per_second / tuning.trials.front().cell_updates_per_second - 1));
}

void tune_problem(const Settings& settings, const World& world, const Stopwatch& /*started*/) {
  world.agree([&] {
    if (world.size() > 1)
      throw InputError("tune runs in one process: start it alone, with the size of one rank's part");
    if (settings.is_flag("kernel-shape")) throw InputError("--kernel-shape is what tune looks for: leave it out");
  });
  const GeneralSettings general = read_general(settings);
  ProblemRequest problem = read_problem(settings, 0);
  if (!problem.input && !problem.soup) problem.soup = Soup{};
  TuningRequest request{with_usual_start(resolve(problem).problem).problem, read_device_request(settings),
                        read_machine(settings)};
  request.seconds = settings.duration("seconds").value_or(request.seconds);
  tuning_folder();
  Console console(voice_for(world, general.quiet));
  const Tuning tuning = tune(request, console);
  console.note("kept in " + remember_shape(tuning.tuning_class, tuning.trials[tuning.winner].shape).string());
  print_result(general.json ? as_json(tuning) : as_text(tuning));
}

}  // namespace

Command tune_command() {
  return {"tune",        "Find the fastest kernel shape for a rule and size on this device, and remember it.",
          kTuneExamples, tune_options(),
          tune_problem,  false};
}

}  // namespace halocell::cli
