// vlasov(), predict_vlasov() and tune_vlasov().
#include "base/json_text.hpp"
#include "base/table.hpp"
#include "simulation/api/translation.hpp"
#include "workloads/common/tuning.hpp"
#include "workloads/vlasov/forecast.hpp"
#include "workloads/vlasov/run.hpp"
#include "workloads/vlasov/tuner.hpp"

namespace halocell::api {
namespace {

namespace cluster = workloads::vlasov;

/// A forecast needs only the count of particles, so any model will do.
VlasovSpec with_some_start(const VlasovPredictionSpec& spec) {
  VlasovSpec run = spec.run;
  if (!spec.given.empty()) run.given = spec.given;
  if (run.start.particles && !run.start.model && !run.start.input) {
    run.start.model = VlasovModel::kKing;
    run.start.y0 = run.start.y0.value_or(0.2);
  }
  return run;
}

Report report_of(const cluster::Tuning& tuning) {
  const std::string winner = cluster::format_config(tuning.timings.config);
  Table table{{"kernel config", "particle-steps/s"}};
  nlohmann::ordered_json trials = nlohmann::ordered_json::array();
  for (const auto& [config, rate] : tuning.trials) {
    table.push_back({cluster::format_config(config), fmt::format("{:.3g}", rate)});
    trials.push_back({{"shape", cluster::format_config(config)}, {"particle_steps_per_second", rate}});
  }
  const std::string tried =
      tuning.trials.empty() ? "" : fmt::format("With {}:\n{}", counted(tuning.particles, "particle"), aligned(table));
  return {fmt::format("{}\n{}Runs now take {}, and forecasts its timings.\n", cluster::class_of(tuning.timings), tried,
                      winner),
          json_text(nlohmann::ordered_json{{"format_version", 1},
                                           {"class", cluster::class_of(tuning.timings)},
                                           {"shape", winner},
                                           {"particles", tuning.particles},
                                           {"trials", trials},
                                           {"timings", cluster::to_json(tuning.timings)}})};
}

}  // namespace

VlasovResult vlasov(const VlasovSpec& spec, const Context& context) {
  return on_ranks(context, spec.layout.stall_seconds, [&](const comm::World& world, Reporter& reporter) {
    const GpuGuard guard;
    std::optional<cluster::Setup> setup;
    world.agree([&] { setup.emplace(spec); });
    return cluster::run(*setup, world, reporter, Stopwatch(context.started));
  });
}

VlasovPrediction predict_vlasov(const VlasovPredictionSpec& spec, const Context& context) {
  return translating_errors(1, [&] {
    const GpuGuard guard;
    Reporter& reporter = or_silence(context.reporter);
    const Flags flags = to_flags(spec);
    const cluster::Setup setup(with_some_start(spec));
    const auto forecast = [&](const model::Machine& machine, const Placement& placement) {
      return cluster::forecast(setup, machine, placement, reporter).times;
    };
    return workloads::prediction_of<VlasovPrediction>(
        workloads::forecasts_on({spec.nodes, spec.gpus_per_node, spec.ranks_per_node}, spec.run.layout, flags, reporter,
                                forecast),
        cluster::kStepping);
  });
}

Report tune_vlasov(const VlasovTuningSpec& spec, const Context& context) {
  return on_ranks(context, {}, [&](const comm::World& world, Reporter& reporter) {
    const GpuGuard guard;
    std::optional<cluster::Config> first;
    world.agree([&] {
      if (const auto shape = value_of(to_flags(spec), "kernel-shape")) first = shape->parse(cluster::parse_config);
    });
    const workloads::Hardware hardware =
        workloads::hardware_to_tune(spec.layout, cluster::kTunedClusters, world, reporter);
    const cluster::Tuning tuning = cluster::tune_cluster(
        hardware, spec.variant, first.value_or(cluster::default_config(hardware.description().kind)), spec.seconds,
        reporter);
    const auto kept = cluster::kTunedClusters.keep(cluster::class_of(tuning.timings), cluster::to_json(tuning.timings));
    reporter.note("kept in " + kept.string());
    return report_of(tuning);
  });
}

}  // namespace halocell::api
