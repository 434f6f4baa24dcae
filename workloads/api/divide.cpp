// divide(), predict_divide() and tune_divide().
#include "base/json_text.hpp"
#include "base/table.hpp"
#include "simulation/api/translation.hpp"
#include "workloads/common/tuning.hpp"
#include "workloads/divide/forecast.hpp"
#include "workloads/divide/run.hpp"
#include "workloads/divide/tuner.hpp"

namespace halocell::api {
namespace {

namespace division = workloads::division;

Report report_of(const std::vector<division::Tuning>& tunings) {
  Table table{{"numbers", "winner", "words/s", "over the default"}};
  nlohmann::ordered_json kinds = nlohmann::ordered_json::array();
  for (const auto& [timings, trials] : tunings) {
    const double rate = std::ranges::find(trials, timings.config, &division::Trial::config)->words_per_second;
    table.push_back({timings.kind.title(), division::format_config(timings.config), fmt::format("{:.3g}", rate),
                     fmt::format("{:.2f}", rate / trials.front().words_per_second)});
    nlohmann::ordered_json& kind = kinds.emplace_back(division::to_json(timings));
    for (const division::Trial& trial : trials) {
      kind["trials"].push_back(division::to_json(trial.config));
      kind["trials"].back()["words_per_second"] = trial.words_per_second;
    }
  }
  return {fmt::format("{}\n{}Runs now take the winners, and forecasts their timings.\n",
                      tunings.front().timings.device.title(), aligned(table)),
          json_text(nlohmann::ordered_json{{"format_version", 1}, {"kinds", kinds}})};
}

}  // namespace

DivisionResult divide(const DivisionSpec& spec, const Context& context) {
  return on_ranks(context, spec.layout.stall_seconds, [&](const comm::World& world, Reporter& reporter) {
    const GpuGuard guard;
    std::optional<division::Setup> setup;
    world.agree([&] { setup.emplace(spec); });
    return division::run(*setup, world, reporter, Stopwatch(context.started));
  });
}

DivisionPrediction predict_divide(const DivisionPredictionSpec& spec, const Context& context) {
  return translating_errors(1, [&] {
    const GpuGuard guard;
    Reporter& reporter = or_silence(context.reporter);
    DivisionSpec run = spec.run;
    if (!spec.given.empty()) run.given = spec.given;
    const division::Setup setup(run);
    const auto forecast = [&](const model::Machine& machine, const Placement& placement) {
      return division::forecast(setup, machine, placement, reporter).times;
    };
    return workloads::prediction_of<DivisionPrediction>(
        workloads::forecasts_on({spec.nodes, spec.gpus_per_node, spec.ranks_per_node}, run.layout, to_flags(spec),
                                reporter, forecast),
        division::kDividing);
  });
}

Report tune_divide(const DivisionTuningSpec& spec, const Context& context) {
  return on_ranks(context, {}, [&](const comm::World& world, Reporter& reporter) {
    const GpuGuard guard;
    to_flags(spec);  // It checks the ranges.
    const workloads::Hardware hardware =
        workloads::hardware_to_tune(spec.layout, division::kTunedDivisions, world, reporter);
    return report_of(division::tune_divisions(hardware, spec, reporter));
  });
}

}  // namespace halocell::api
