#include "driver/run.hpp"

#include <fmt/format.h>

#include "base/text.hpp"
#include "driver/forecasting.hpp"
#include "io/record_json.hpp"
#include "io/stats_file.hpp"

namespace halocell {
namespace {

/// Each rank reads the flags and files for itself, and a node's own copy of a file may be another version.
void check_same_problem(const Setup& setup, const World& world) {
  const Problem& problem = setup.problem;
  const std::string mine = fmt::format(
      "{} on {} ({}) from {} at generation {} for {}", problem.rule->name(),
      format_extents(problem.size, problem.dimensions()), format_boundaries(problem.boundaries, problem.dimensions()),
      setup.soup ? fmt::format("soup {} with seed {}", setup.soup->density, setup.soup->seed) : "a file",
      setup.start_generation, counted(problem.steps, "step"));
  const std::string first = world.broadcast(mine);
  world.agree([&] {
    if (mine != first) throw InputError("its problem differs from rank 0's: {}, not {}", mine, first);
  });
}

std::vector<Kernels> compile(const Plan& plan, const Devices& devices, const World& world, Reporter& reporter,
                             Record& record) {
  const Stopwatch compiling;
  std::vector<Kernels> kernels;
  world.agree([&] {
    const KernelCache cache;
    if (cache.problem() && plan.device().kind != DeviceKind::kReference) {
      reporter.warning(
          fmt::format("kernels are not cached, as {}; HALOCELL_CACHE names another folder", *cache.problem()));
    }
    const KernelFactory factory(plan, cache);
    for (const auto& device : devices) kernels.push_back(factory.load(*device));
    record.gates = factory.gates();
    record.chores.compiles = cache.misses() > 0;
  });
  record.chores.compiles = world.max(record.chores.compiles ? 1 : 0) > 0;
  record.compile_seconds = world.max(compiling.seconds());
  return kernels;
}

std::string describe(const Simulation& simulation) {
  const Plan& plan = simulation.plan();
  const DeviceDescription& device = plan.device();
  const std::string parts = counted(device.processors, device.kind == DeviceKind::kCuda ? "multiprocessor" : "thread");
  std::string text = fmt::format("backend {}: {}, {}, {}", name_of(device.kind), device.name, device.target, parts);
  if (plan.partition().blocks() == 1) return text;
  return text + fmt::format(" each; {} blocks on {}, halo depth {}, transport {}",
                            format_extents(plan.partition().split(), plan.problem().dimensions()),
                            counted(simulation.world().size(), "rank"), plan.halo_depth(), simulation.transport());
}

void load(const Setup& setup, Simulation& simulation) {
  simulation.world().agree([&] {
    if (setup.soup) simulation.seed(*setup.soup);
    if (!setup.pattern) return;
    for (const Box& box : simulation.owned_boxes()) {
      setup.pattern->read(*setup.problem.rule, setup.offset, box, [&](const Tile& tile) { simulation.write(tile); });
    }
  });
}

/// A file of statistics that fails midway is given up, and the run goes on for the sake of its other outputs.
void step(Simulation& simulation, const OutputRequest& outputs, Reporter& reporter, Record& record,
          std::vector<std::string>& refusals) {
  const Index steps = record.problem.steps;
  std::optional<StatsFile> stats;
  if (outputs.stats && simulation.world().is_root()) {
    attempt([&] { stats.emplace(*outputs.stats, record.problem.grid().cells()); }, refusals);
  }
  for (Index done = 0;;) {
    if (outputs.stats && done % outputs.stats_every == 0) {
      const Stopwatch measuring;
      const Index population = simulation.population();
      if (stats) attempt([&] { stats->add(record.start_generation + done, population); }, refusals);
      if (!refusals.empty()) stats.reset();
      record.stats_seconds += measuring.seconds();
    }
    if (done == steps) break;
    const Index stretch = outputs.stats ? std::min(outputs.stats_every, steps - done) : steps;
    simulation.advance(stretch, [&](Index more) { reporter.progress(done + more, steps); });
    done += stretch;
  }
  reporter.progress(steps, steps);
  if (stats) attempt([&] { stats->commit(); }, refusals);
}

void describe_layout(const Simulation& simulation, Record& record) {
  const Plan& plan = simulation.plan();
  const World& world = simulation.world();
  record.device = plan.device();

  record.split = plan.partition().split();
  record.halo_depth = plan.halo_depth();
  record.transport = simulation.transport();
  record.shape = plan.shape();
  Index bytes = 0;
  bool overlap = false;
  const Index blocks_per_rank = plan.partition().blocks() / world.size();
  for (Index i = 0; i < blocks_per_rank; ++i) {
    const BlockPlan block = plan.block(world.rank() * blocks_per_rank + i);
    bytes = std::max(bytes, block.bytes());
    overlap = overlap || !block.strips.empty();
  }
  record.bytes_per_device = static_cast<Index>(world.max(static_cast<double>(bytes)));
  record.overlap = world.max(overlap ? 1 : 0) > 0;
}

}  // namespace

Record run(const Setup& setup, const RunOptions& options, const World& world, Reporter& reporter) {
  check_same_problem(setup, world);
  world.agree([&] {
    if (world.is_root()) check_outputs(options.outputs, setup);
  });
  const Devices devices = open_devices(options.devices, world, reporter);
  Record record;
  record.placement = placement_of(devices, options.devices, options.engine, world);
  record.shares_gpus = ranks_share_gpus(devices, world);
  world.agree([&] { record.chores = chores_of(setup, options.outputs); });
  record.chores.starts_process = options.starts_process;
  record.problem = setup.problem;
  record.soup = setup.soup;
  record.input = setup.input;
  record.start_generation = setup.start_generation;
  record.generation = setup.start_generation + setup.problem.steps;

  const RunForecaster forecaster(options.machine, devices.front()->description(), world, reporter);
  const Plan plan = make_plan(setup.problem, forecaster.choose(record, options.layout), devices, world);
  check_memory(plan, devices, world);
  Simulation simulation(plan, devices, compile(plan, devices, world, reporter, record), world, options.engine);
  load(setup, simulation);
  describe_layout(simulation, record);
  reporter.note(describe(simulation));
  forecaster.announce(record, options.outputs.record);
  forecaster.check_links(record, simulation);

  std::vector<std::string> refusals;
  step(simulation, options.outputs, reporter, record, refusals);
  record.tally = simulation.tally();
  const Stopwatch writing;
  write_outputs(options.outputs, simulation, record.generation, refusals);
  record.output_seconds = world.max(writing.seconds());

  record.step_seconds = simulation.step_seconds();
  record.stats_seconds = world.max(record.stats_seconds);
  record.device_times = simulation.phase_times();
  record.total_seconds = world.max(options.started.seconds());
  world.agree([&] {
    if (!world.is_root()) return;
    if (options.outputs.record) attempt([&] { save_record(*options.outputs.record, record); }, refusals);
    if (!refusals.empty()) throw InputError("{}", fmt::join(refusals, "; "));
  });
  return record;
}

}  // namespace halocell
