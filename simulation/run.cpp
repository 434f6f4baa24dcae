#include "simulation/run.hpp"

#include <fmt/ranges.h>

#include "base/text.hpp"
#include "simulation/checkpoint/resuming.hpp"
#include "simulation/checkpoint/snapshot_reading.hpp"
#include "simulation/checkpoint/stop_signals.hpp"
#include "simulation/launch.hpp"
#include "simulation/outputs/output_checks.hpp"
#include "simulation/overheads.hpp"
#include "simulation/setup/start.hpp"
#include "simulation/stepping.hpp"

namespace halocell {
namespace {

std::string describe(const Simulation& simulation) {
  const Plan& plan = simulation.plan();
  const DeviceDescription& device = plan.device();
  const std::string parts = counted(device.processors, device.kind == DeviceKind::kCuda ? "multiprocessor" : "thread");
  std::string text = fmt::format("backend {}: {}, {}, {}", name_of(device.kind), device.name, device.target, parts);
  if (plan.partition().blocks() == 1) return text;
  return text + fmt::format(" each; {} blocks on {}, halo depth {}, transport {}",
                            format_split(plan.partition().split(), plan.problem()),
                            counted(simulation.world().size(), "rank"), plan.halo_depth(), simulation.transport());
}

void continue_record(const Setup& setup, const CheckpointHeader& resumed, Record& record) {
  record.start_generation = resumed.generation;
  record.steps_before = resumed.steps_done();
  record.problem.steps = setup.problem.steps - resumed.steps_done();
  record.earlier_attempts = resumed.attempts;
}

/// A resumed attempt reads the checkpoint instead of the input.
Overheads overheads_of_attempt(const Setup& setup, const RunOptions& options, bool resumes) {
  Overheads overheads = overheads_of(resumes ? Setup{setup.problem} : setup, options.outputs);
  if (resumes) overheads.snapshot_bytes += setup.problem.packed_bytes();
  overheads.starts_process = options.starts_process;
  return overheads;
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
  record.overlap = world.any(overlap);
}

Record finish(Record record, const RunOptions& options, const World& world, std::vector<std::string>& errors) {
  record.total_seconds = world.max(options.started.seconds());
  world.on_root([&] {
    if (options.outputs.record && !record.stopped_by) {
      attempt([&] { save_record(*options.outputs.record, record); }, errors);
    }
    if (!errors.empty()) throw InputError("{}", fmt::join(errors, "; "));
  });
  return record;
}

Record take_crop(const Setup& setup, const RunOptions& options, const World& world) {
  Record record = begin_record(setup);
  record.tally = input_checkpoint(setup)->header().tally;
  record.live = live_box_of(input_checkpoint(setup)->header().run, setup.problem);
  record.device.kind = DeviceKind::kCpu;
  record.placement.ranks = world.size();
  record.transport = "none";
  std::vector<std::string> errors;
  const Stopwatch writing;
  world.without_deadline([&] {
    if (world.is_root()) write_crop(options.outputs, setup, errors);
  });
  record.output_seconds = world.max(writing.seconds());
  return finish(record, options, world, errors);
}

}  // namespace

Record run(const Setup& setup_as_given, const RunOptions& options, const World& world, Reporter& reporter) {
  const OutputRequest& outputs = options.outputs;
  check_same_problem(setup_as_given, world);
  const bool may_resume = outputs.checkpoint && outputs.checkpoint->resume;
  const Setup setup = may_resume ? with_resumed_seeds(setup_as_given, outputs.checkpoint->path, world) : setup_as_given;
  check_outputs(outputs, setup, world);
  if (is_crop(outputs, setup)) return take_crop(setup, options, world);
  const RunIdentity identity = writes_snapshots(outputs) ? identity_of(setup, world) : RunIdentity{};
  std::optional<Checkpointer> checkpointer;
  if (outputs.checkpoint) checkpointer.emplace(*outputs.checkpoint, setup, identity, world, reporter);
  const bool resumes = checkpointer && checkpointer->latest();

  const Devices devices = open_devices(options.devices, world, reporter);
  Record record = begin_record(setup);
  if (resumes) continue_record(setup, *checkpointer->latest(), record);
  record.placement = placement_of(devices, options.devices, options.engine, world);
  record.shares_gpus = ranks_share_gpus(devices, world);
  world.agree([&] { record.overheads = overheads_of_attempt(setup, options, resumes); });

  const RunForecaster forecaster(options.machine, devices.front()->description(), world, reporter);
  const Plan plan = settle_plan(record, options, forecaster, devices, world);
  // Ctrl-C and Slurm signal the compiler too, which must live for the run to reach its checkpoint.
  std::optional<HeldStopSignals> held;
  if (checkpointer) held.emplace();
  Simulation simulation(plan, devices, compile_kernels(plan, devices, world, reporter, record), world, options.engine);
  held.reset();
  if (resumes) {
    checkpointer->restore(simulation);
    continue_record(setup, *checkpointer->latest(), record);  // It may now be the one before.
  } else {
    load_start(setup, simulation);
  }
  simulation.set_generation(record.start_generation);
  describe_layout(simulation, record);
  reporter.note(describe(simulation));
  const std::optional<double> checkpoint_seconds = forecaster.announce(record, outputs.record);
  if (checkpointer) checkpointer->set_forecast_seconds(checkpoint_seconds);
  forecaster.check_links(record, simulation);

  std::vector<std::string> errors;
  step(simulation, options, checkpointer ? &*checkpointer : nullptr, reporter, record, errors);
  const Stopwatch writing;
  if (!record.stopped_by) write_outputs(outputs, simulation, header_of(identity, record), errors);
  record.output_seconds = world.max(record.output_seconds + writing.seconds());
  record.stats_seconds = world.max(record.stats_seconds);
  record.device_times = simulation.phase_times();
  return finish(record, options, world, errors);
}

}  // namespace halocell
