// elements(), predict_elements() and tune_elements().
#include "base/json_text.hpp"
#include "base/table.hpp"
#include "simulation/api/translation.hpp"
#include "workloads/common/tuning.hpp"
#include "workloads/elements/forecast.hpp"
#include "workloads/elements/run.hpp"
#include "workloads/elements/tuner.hpp"

namespace halocell::api {
namespace {

namespace fem = workloads::fem;

nlohmann::ordered_json trial_json(const fem::Trial& trial, bool is_timed) {
  nlohmann::ordered_json json = fem::to_json(trial.config);
  if (trial.report) {
    json["registers"] = trial.report->registers;
    json["spilled_bytes"] = trial.report->local_bytes;
  }
  if (is_timed) {
    json["integrated_per_second"] = 1 / trial.seconds.integrate;
    json["assembled_per_second"] = 1 / trial.seconds.both();
  }
  json["estimated_integrated_per_second"] = 1 / trial.estimate.integrate;
  json["estimated_assembled_per_second"] = 1 / trial.estimate.both();
  return json;
}

Report report_of(const std::vector<fem::Tuning>& tunings, bool is_timed) {
  Table table{{"elements", "winner", "registers", "spilled bytes", "integrated/s", "assembled/s", "over the default"}};
  nlohmann::ordered_json kinds = nlohmann::ordered_json::array();
  const auto seconds = is_timed ? &fem::Trial::seconds : &fem::Trial::estimate;
  for (const auto& [timings, trials] : tunings) {
    const fem::Trial& won = *std::ranges::find(trials, timings.config, &fem::Trial::config);
    table.push_back({timings.kind.title(), won.config.title(), won.report ? std::to_string(won.report->registers) : "",
                     won.report ? std::to_string(won.report->local_bytes) : "",
                     fmt::format("{:.3g}", 1 / (won.*seconds).integrate),
                     fmt::format("{:.3g}", 1 / (won.*seconds).both()),
                     fmt::format("{:.2f}", (trials.front().*seconds).both() / (won.*seconds).both())});
    nlohmann::ordered_json& kind = kinds.emplace_back(fem::to_json(timings));
    for (const fem::Trial& trial : trials) kind["trials"].push_back(trial_json(trial, is_timed));
  }
  return {fmt::format("{}\n{}{}\n", tunings.front().timings.device.title(), aligned(without_empty_columns(table)),
                      is_timed
                          ? "Runs now take the winners, and forecasts their timings."
                          : "Nothing was run. The registers and spills are the compiler's, and the rest is estimated."),
          json_text(nlohmann::ordered_json{{"format_version", 1}, {"estimated", !is_timed}, {"kinds", kinds}})};
}

}  // namespace

ElementsResult elements(const ElementsSpec& spec, const Context& context) {
  return on_ranks(context, spec.layout.stall_seconds, [&](const comm::World& world, Reporter& reporter) {
    const GpuGuard guard;
    fem::Setup setup;
    world.without_deadline([&] { world.agree([&] { setup = fem::Setup(spec); }); });
    return fem::run(std::move(setup), world, reporter, Stopwatch(context.started));
  });
}

ElementsPrediction predict_elements(const ElementsPredictionSpec& spec, const Context& context) {
  return translating_errors(1, [&] {
    const GpuGuard guard;
    Reporter& reporter = or_silence(context.reporter);
    const Flags flags = to_flags(spec);
    ElementsSpec run = spec.run;
    run.given.clear();
    if (spec.equation && (run.source || run.coefficients || run.coefficient_array))
      throw InputError("give only one of --equation, --source and --coefficients");
    fem::Setup setup(run);
    if (spec.equation) setup.coefficients.equation = static_cast<fem::scheme::Equation>(*spec.equation);
    const auto forecast = [&](const model::Machine& machine, const Placement& placement) {
      return fem::forecast(setup, machine, placement, reporter).times;
    };
    return workloads::prediction_of<ElementsPrediction>(
        workloads::forecasts_on({spec.nodes, spec.gpus_per_node, spec.ranks_per_node}, run.layout, flags, reporter,
                                forecast),
        fem::kKernels);
  });
}

Report tune_elements(const ElementsTuningSpec& spec, const Context& context) {
  return on_ranks(context, {}, [&](const comm::World& world, Reporter& reporter) {
    const GpuGuard guard;
    if (const auto machine = machine_of(spec.layout.assumptions, to_flags(spec), false))
      return report_of(fem::rank_kinds(*machine, spec, reporter), false);
    const workloads::Hardware hardware = workloads::hardware_to_tune(spec.layout, fem::kTunedElements, world, reporter,
                                                                     workloads::Slices::kTimeTheFirst);
    return report_of(fem::tune_kinds(hardware, spec, reporter), true);
  });
}

}  // namespace halocell::api
