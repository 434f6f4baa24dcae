#include "simulation/api/run.hpp"

#include "io/patterns/golly_grid.hpp"
#include "io/record/record_json.hpp"
#include "report/tables.hpp"
#include "simulation/forecasting.hpp"

namespace halocell::api {
namespace {

std::map<std::string, Mean> means_by_name(const std::vector<MeanEstimate>& means) {
  std::map<std::string, Mean> map;
  for (const MeanEstimate& each : means) map[io::key_of_mean(each, means)] = {each.mean, each.error};
  return map;
}

Result published_result(const halocell::Record& inner, Index z) {
  const Replica replica = inner.problem.replica(z);
  const halocell::Result& own = inner.results[z];
  Result result{.seed = replica.seed,
                .parameters = by_name(inner.problem.as_scheduled(replica.rule->parameters(), inner.generation)),
                .population = static_cast<Index>(own.totals.population),
                .checksum = io::format_checksum(own.totals.checksum),
                .observables = by_name(own.observables),
                .means = means_by_name(own.means),
                .soup = replica.soup,
                .input = replica.input};
  const Index cells = inner.live ? inner.live->box.cells() : inner.problem.replica_cells();
  if (result.observables.empty()) result.observables["density"] = real(result.population) / real(cells);
  if (const std::optional<Ending>& ending = inner.endings[z]) {
    result.ended_at = ending->generation;
    result.ended_by = ending->condition.empty() ? ending->cause() : ending->condition;
  }
  return result;
}

/// The first rank alone runs a rule's Python file, so all get the same rule, whatever that file reads or draws.
std::string translated_on_root(const std::string& rule, const comm::World& world) {
  std::string text;
  world.on_root([&] {
    const std::string name = trimmed(io::part_rule({rule, "--rule"}).rule.text);
    if (rules::is_python_path(name)) text = rules::translate_python_rule(name);
  });
  return world.broadcast(text);
}

}  // namespace

std::map<std::string, double> by_name(const Parameters& values) {
  std::map<std::string, double> map;
  for (const auto& [name, value] : values) map[name] = value;
  return map;
}

Outputs checked_outputs(const View& view, const comm::World& world) {
  const RunSpec spec{.outputs = {.window = view.window,
                                 .picture_size = view.picture_size,
                                 .show = view.show,
                                 .colour_range = view.colour_range,
                                 .style = view.style}};
  world.agree([&] { checked_flags(spec); });
  return spec.outputs;
}

PreparedRun prepare(const RunSpec& spec, const Steering& steering, const Context& context) {
  const comm::World& world = context.communicator.ranks().world;
  PreparedRun run{.options = {.outputs = spec.outputs,
                              .started = Stopwatch(context.started),
                              .endless = steering.endless,
                              .keeps_statistics = steering.keeps_statistics,
                              .balances = spec.layout.balance}};
  const std::string translation = translated_on_root(spec.problem.rule, world);
  world.agree([&] {
    const Flags flags = checked_flags(spec, steering.keeps_statistics);
    run.options.devices = devices_of(spec.layout);
    run.options.engine = {transport_of(spec.layout), spec.layout.graphs};
    run.options.engine.skips = spec.layout.skip ? engine::Skips::kWherePaying : engine::Skips::kNever;
    run.options.machine = machine_of(spec.layout.assumptions, flags, world.is_root());
    simulation::ProblemRequest request = request_of(spec.problem, flags);
    request.rule_options.translate = [text = translation](const std::filesystem::path& /*file*/) { return text; };
    const bool blank = (steering.endless || !steering.needs_start) && !request.has_start();
    if (blank) request.soup = Soup{0};
    run.setup = simulation::resolve(request);
    if (blank && !simulation::with_usual_start(run.setup.problem).soup) run.setup.soup.reset();
    std::ranges::copy(existing(flags, {"config", "machine"}), std::back_inserter(run.setup.spared));
    run.options.layout = layout_of(spec.layout, flags, run.setup.problem);
  });
  if (world.is_root()) run.options.tuned_configs = simulation::remembered_configs(or_silence(context.reporter));
  return run;
}

Record published(const halocell::Record& inner, const Outputs& outputs) {
  Record record{{report::summary(inner), io::to_json(inner)},
                inner.start_generation,
                inner.generation,
                static_cast<Index>(inner.totals.population),
                io::format_checksum(inner.totals.checksum),
                std::string(name_of(inner.device.kind)),
                inner.step_seconds,
                inner.total_seconds,
                inner.cell_updates_per_second(),
                inner.stopped_by,
                inner.steps_left};
  record.computed_share = inner.computed_share();
  if (inner.stopped_by) {
    record.failure =
        fmt::format("stopped at generation {} ({}) with {} left; --resume goes on from {}", inner.generation,
                    *inner.stopped_by, counted(inner.steps_left, "step"), outputs.checkpoint.path.string());
  }
  for (Index z = 0; z < std::ssize(inner.results); ++z) record.results.push_back(published_result(inner, z));
  for (const halocell::Pool& pool : inner.pools) record.pooled.push_back({pool.replicas, means_by_name(pool.means)});
  return record;
}

Record run(const RunSpec& spec, const Context& context) {
  return on_ranks(context, spec.layout.stall_seconds, [&](const comm::World& world, Reporter& reporter) {
    auto [setup, options] = prepare(spec, {}, context);
    options.may_be_interrupted = world.any(context.reporter != nullptr);
    return published(simulation::run(setup, options, world, reporter), spec.outputs);
  });
}

}  // namespace halocell::api
