#include "simulation/run.hpp"

#include <fmt/ranges.h>

#include "base/text.hpp"
#include "simulation/analyses/analysing.hpp"
#include "simulation/balance/balancing.hpp"
#include "simulation/checkpoint/checkpointer.hpp"
#include "simulation/checkpoint/snapshot.hpp"
#include "simulation/checkpoint/stop_signals.hpp"
#include "simulation/forecasting.hpp"
#include "simulation/observers/cell_files.hpp"
#include "simulation/observers/checkpointing.hpp"
#include "simulation/observers/layer_frames.hpp"
#include "simulation/observers/measurements.hpp"
#include "simulation/observers/pace.hpp"
#include "simulation/outputs/outputs.hpp"
#include "simulation/planning.hpp"
#include "simulation/setup/stages.hpp"
#include "simulation/written_layers.hpp"

namespace halocell::simulation {
namespace {

Layout tuned_layout(const Record& record, const RunOptions& options, const Devices& devices, const comm::World& world) {
  Layout layout = options.layout;
  layout.blocks = record.placement.devices();
  const DeviceDescription& device = devices.front()->description();
  layout = with_tuned_config(layout, options.tuned_configs, record.problem, device);
  if (options.machine) layout = with_tuned_config(layout, options.machine->tuned_configs, record.problem, device);
  layout.config = world.broadcast_value(layout.config);
  return layout;
}

/// A resumed attempt reads the checkpoint instead of the input.
Overheads overheads_of_attempt(const Setup& setup, const RunOptions& options, bool resumes) {
  Outputs priced = options.outputs;
  if (options.keeps_statistics && !priced.stats) priced.stats.emplace();
  Overheads overheads = overheads_of(resumes ? Setup{setup.problem} : setup, priced);
  if (resumes) overheads.snapshot_bytes += setup.problem.packed_bytes();
  overheads.starts_process = options.starts_process;
  return overheads;
}

Record begin_record(const Setup& setup) {
  return {.problem = setup.problem,
          .soup = setup.soup,
          .input = setup.input_name(),
          .start_generation = setup.start_generation,
          .generation = setup.start_generation + setup.problem.steps};
}

void close_record(Record& record, const RunOptions& options, const comm::World& world,
                  std::vector<std::string>& errors) {
  record.total_seconds = world.max(options.started.seconds());
  world.on_root([&] {
    if (options.outputs.record && !record.stopped_by)
      attempt([&] { save_record(*options.outputs.record, record); }, errors);
  });
}

void throw_any(const std::vector<std::string>& errors, const comm::World& world) {
  world.on_root([&] {
    if (!errors.empty()) throw InputError("{}", fmt::join(errors, "; "));
  });
}

Record take_crop(const Setup& setup, const RunOptions& options, const comm::World& world) {
  Record record = begin_record(setup);
  record.totals = input_checkpoint(setup)->header().totals;
  record.live = io::live_box_of(input_checkpoint(setup)->header().run, setup.problem);
  record.device.kind = DeviceKind::kCpu;
  record.placement.ranks = world.size();
  record.transport = "none";
  std::vector<std::string> errors;
  const Stopwatch writing;
  world.without_deadline([&] {
    if (world.is_root()) write_crop(options.outputs, setup, errors);
  });
  record.output_seconds = world.max(writing.seconds());
  close_record(record, options, world, errors);
  throw_any(errors, world);
  return record;
}

}  // namespace

Setup checked_setup(const Setup& setup, const RunOptions& options, const comm::World& world) {
  const Checkpoints& checkpoint = options.outputs.checkpoint;
  check_same_problem(setup, world);
  Setup checked = checkpoint && checkpoint.resume ? with_resumed_seeds(setup, checkpoint.path, world) : setup;
  check_outputs(options.outputs, checked, world);
  return checked;
}

Run::Run(Setup setup, RunOptions options, comm::World world, Reporter& reporter)
    : setup_(std::move(setup)),
      options_(std::move(options)),
      world_(std::move(world)),
      reporter_(reporter),
      record_(begin_record(setup_)),
      steps_(options_.endless ? kMaxGenerations : setup_.problem.steps) {
  if (options_.may_be_saved || writes_snapshots(outputs())) identity_ = identity_of(setup_, world_);
  if (identity_.plane) identity_.grid.size = at_start(setup_.problem).size;
  if (is_endless() && frame_spacing(outputs(), 1) > 0)
    options_.outputs.frames_every = frame_spacing(outputs(), setup_.problem.steps);
  if (options_.may_be_interrupted) interrupts_.emplace(reporter_, world_);
  if (outputs().checkpoint)
    checkpointer_.emplace(outputs().checkpoint, setup_, is_endless(), identity_, world_, reporter_);
  const bool resumes = checkpointer_ && checkpointer_->latest();
  devices_ = open_devices(options_.devices, world_, reporter_);

  forecaster_.emplace(options_.machine, devices_.front()->description(), world_, reporter_);
  options_.engine.transport.avoids_nccl |= forecaster_->avoids_nccl();
  connection_ = comm::connect(options_.engine.transport, devices_, world_);
  if (connection_.nccl_failure)
    reporter_.warning(*connection_.nccl_failure + ". Halos go by MPI instead, and 'halocell check' tells more");
  record_.placement = placement_of(devices_, options_.devices, connection_, options_.engine.graphs, world_);
  record_.shares_gpus = ranks_share_gpus(devices_, world_);
  world_.agree([&] { record_.overheads = overheads_of_attempt(setup_, options_, resumes); });

  if (resumes) {
    checkpointer_->restore(std::bind_front(&Run::engine_to_resume, this));
    resumed_ = checkpointer_->latest();  // It may now be the one before.
    share_rules(record_.problem, setup_.problem);
    load_layers(setup_, record_.start_generation, std::nullopt, *engine_);
  } else if (setup_.problem.plane) {
    make_engine_around(box_on_plane(at_start(setup_.problem)));
    Setup start = setup_;
    start.offset = start.offset + setup_.problem.plane->corner - record_.problem.plane->corner;
    start.problem = record_.problem;
    load_start(start, *engine_);
  } else {
    make_engine(setup_.problem);
    load_start(setup_, *engine_);
  }
  engine_->set_generation(record_.start_generation);
  reporter_.note(describe_devices(*engine_));
  if (record_.problem.has_fields()) reporter_.note("kernel " + engine_->plan().describe_kernel());
  if (!is_endless()) announce_forecast();
  forecaster_->check_links(record_, *engine_);
  record_.generation = record_.start_generation;
  add_own_observers();
}

void Run::announce_forecast() {
  Record announced = as_forecast();
  const std::optional<double> checkpoint_seconds = forecaster_->announce(announced, outputs().record);
  record_.forecast = announced.forecast;
  if (checkpointer_ && !record_.following) checkpointer_->set_forecast_seconds(checkpoint_seconds);
}

Layout Run::chosen_layout(const Problem& problem, const std::optional<Point>& split) const {
  const Record job{.problem = problem, .placement = record_.placement, .overheads = record_.overheads};
  Layout layout = tuned_layout(job, options_, devices_, world_);
  if (split) layout.split = split;
  return forecaster_->choose(job, layout);
}

std::vector<kernels::Kernels> Run::kernels_for(const Plan& plan) {
  // Ctrl-C and Slurm signal the compiler too, which must live for the run to reach its checkpoint.
  std::optional<HeldStopSignals> held;
  if (checkpointer_) held.emplace();
  return compile_kernels(plan, devices_, world_, reporter_, record_, kernel_cache_);
}

void Run::make_engine(const Problem& problem) {
  engine_.reset();
  const Plan plan = make_plan(problem, chosen_layout(problem), devices_, world_);
  check_memory(plan, devices_, world_, connection_.kind);
  replace_engine(plan, kernels_for(plan));
}

void Run::replace_engine(const Plan& plan, std::vector<kernels::Kernels> kernels) {
  for (const auto& observer : observers_) observer->leave_engine();
  engine_.reset();
  record_.problem = plan.problem();
  engine::EngineOptions options = options_.engine;
  options.connection = connection_;
  engine_.emplace(plan, devices_, std::move(kernels), world_, options);
  if (const std::optional<std::string>& failure = engine_->graph_failure()) {
    reporter_.warning(*failure + ". The run goes on as with --graphs off");
    record_.placement.graphs = options_.engine.graphs = false;
  }
  describe_layout(*engine_, record_);
}

engine::Engine& Run::engine_to_resume(const io::CheckpointHeader& header) {
  record_.start_generation = header.generation;
  record_.steps_before = header.steps_done();
  record_.earlier_attempts = header.attempts;
  record_.problem = setup_.problem;
  if (!is_endless()) record_.problem.steps -= header.steps_done();
  world_.agree([&] { resume_steered(header.run, record_); });
  const std::optional<Plane>& plane = header.run.plane;
  plane ? make_engine_around(Box::of_size(header.run.grid.size).shifted(plane->corner)) : make_engine(record_.problem);
  return engine();
}

engine::Engine& Run::engine() {
  if (is_in_round_) throw InputError("a simulation cannot be used from within its reporter");
  if (stage_ == Stage::kBroken)
    throw InputError("the simulation cannot go on after its error, which left its cells between two generations");
  if (!engine_) throw Failure("the simulation has lost its cells in an earlier error");
  return *engine_;
}

// They finish in the opposite order: first the checkpoint, and the outputs once the record has its results.
void Run::add_own_observers() {
  observers_ = cell_file_observers(*this);
  auto measurements = std::make_unique<Measurements>(*this);
  measurements_ = measurements.get();
  observers_.insert(observers_.begin() + 1, std::move(measurements));
  if (outputs().analyses.any())
    observers_.push_back(std::make_unique<Analysing>(*this, host_threads(options_.devices, world_)));
  if (!options_.endless)
    observers_.push_back(
        std::make_unique<Pace>(*this, world_.broadcast_value(record_.forecast ? record_.forecast->step_seconds : 0)));
  if (checkpointer_) {
    auto checkpointing = std::make_unique<Checkpointing>(*this, *checkpointer_, options_.started);
    checkpointing_ = checkpointing.get();
    observers_.push_back(std::move(checkpointing));
  }
  // After the checkpoints, so that no move delays a stop.
  if (world_.all(options_.balances) && can_balance(record_, options_.devices, world_))
    observers_.push_back(std::make_unique<Balancing>(*this));
  add(std::make_unique<LayerFrames>(*this), false);
  if (!resumed_) return;
  for (const auto& observer : observers_) observer->resume(*resumed_);
}

void Run::add(std::unique_ptr<RunObserver> observer, bool is_new) {
  if (resumed_ && is_new) observer->resume(*resumed_);
  added_ -= static_cast<Index>(std::erase_if(observers_, std::mem_fn(&RunObserver::is_retired)));
  observers_.insert(observers_.begin() + added_++, std::move(observer));
}

void Run::look() {
  for (const auto& observer : observers_) {
    if (observer->is_due(step())) observer->look(step());
  }
  if (!std::exchange(wants_checkpoint_, false)) return;
  try {
    checkpointing_->write_now();
  } catch (const InputError&) {
    break_off(std::current_exception());
  }
}

bool Run::is_over() const { return step() >= steps_ || std::ranges::any_of(observers_, &RunObserver::ends_run); }

void Run::break_off(std::exception_ptr cause) {
  if (!broken_off_) broken_off_ = std::move(cause);
  goal_ = step();
}

void Run::advance(Index generations) {
  goal_ = step() + std::min(generations, steps_ - step());
  stage_ = Stage::kAdvancing;
  outgrown_.reset();
  try {
    if (!std::exchange(begun_, true)) {
      for (const auto& observer : observers_) observer->begin(resumed_.has_value());
      if (!resumed_) look();
    }
    step_to_goal();
    // The caller may never come back, or may fork.
    if (checkpointing_ != nullptr) checkpointing_->settle();
    engine().put_back_held();
    if (interrupts_ && interrupts_->ask())
      break_off(
          std::make_exception_ptr(api::Interrupted(fmt::format("interrupted at generation {}", record_.generation))));
  } catch (...) {
    stage_ = Stage::kBroken;
    is_in_round_ = false;
    throw;
  }
  stage_ = Stage::kWaiting;
  if (broken_off_) std::rethrow_exception(std::exchange(broken_off_, {}));
}

void Run::step_to_goal() {
  const Index first = is_endless() ? step() : record_.steps_before;
  const Index total = (is_endless() ? goal_ : steps_) - first;
  bool is_cut_short = false;
  const auto show = [&](Index more) {
    try {
      reporter_.progress(step() - first + more, total);
    } catch (...) {
      if (world_.size() > 1) throw;
      break_off(std::current_exception());
    }
  };
  const auto pause = [&] {
    is_cut_short = (interrupts_ && interrupts_->after_round()) || broken_off_;
    return std::ranges::count_if(observers_, &RunObserver::wants_pause) > 0 || is_cut_short;
  };
  while (step() < goal_ && !is_over()) {
    Index next = step() + make_room(goal_ - step());
    for (const auto& observer : observers_) next = std::min(next, observer->next_look(step()));
    if (broken_off_) return;
    engine::Engine& stepped = engine();
    is_in_round_ = true;
    const Index done = stepped.advance(next - step(), std::ref(show), std::ref(pause));
    record_.generation += done;
    if (record_.following) record_.following->cell_updates += real(done) * real(record_.problem.grid().cells());
    is_in_round_ = false;
    if (is_cut_short) goal_ = step();
    look();
  }
  if (is_endless() && total > 0 && !is_cut_short && !broken_off_) show(total - (step() - first));
}

Record Run::finish() {
  try {
    advance(steps() - step());
  } catch (const InputError&) {
    if (!outgrown_ || stage_ == Stage::kBroken) throw;
    record_.stopped_by = "memory";
  }
  if (!is_endless() && !outgrown_) reporter_.progress(steps_ - record_.steps_before, steps_ - record_.steps_before);
  steps_ = steps();
  stage_ = Stage::kFinished;
  update_record();
  std::for_each(observers_.rbegin(), observers_.rend() - added_, std::mem_fn(&RunObserver::finish));
  if (outgrown_) save_outgrown();
  record_.output_seconds = world_.max(record_.output_seconds);
  record_.stats_seconds = world_.max(record_.stats_seconds);
  record_.device_times = device_times();
  close_record(record_, options_, world_, errors_);
  if (!record_.parameters_changed_at) forecaster_->note_miss(record_);
  Record finished = record_;
  std::for_each_n(observers_.begin(), added_, std::mem_fn(&RunObserver::finish));
  if (broken_off_) std::rethrow_exception(std::exchange(broken_off_, {}));
  throw_any(errors_, world_);
  return finished;
}

// A resume takes it that the observers have begun, and have looked at the checkpoint's step.
void Run::checkpoint() {
  if (stage_ == Stage::kAdvancing) return void(wants_checkpoint_ = true);
  if (!begun_) advance(0);
  checkpointing_->write_now();
}

const Record& Run::record_so_far() {
  if (stage_ == Stage::kFinished) return record_;
  update_record();
  measurements_->sum_up();
  record_.device_times = device_times();
  return record_;
}

io::RunIdentity Run::identity() {
  io::RunIdentity run = as_steered(identity_, record_);
  mark_written_layers(engine(), run);
  return run;
}

void Run::update_record() {
  record_.problem.steps = record_.generation - record_.start_generation;
  record_.steps_left = steps() - step();
  record_.step_seconds = step_seconds();
  record_.skipped_updates = earlier_skipped_updates_ + engine().skipped_updates();
  record_.total_seconds = world_.max(options_.started.seconds());
}

io::ObserverStates Run::observers_states() {
  update_record();
  io::ObserverStates states;
  for (const auto& observer : observers_) observer->save(states);
  return states;
}

bool Run::attempt(const std::function<void()>& work) { return simulation::attempt(work, errors_); }

bool Run::write(const std::function<void()>& work) {
  const Stopwatch writing;
  const bool written = attempt(work);
  record_.output_seconds += writing.seconds();
  return written;
}

void Run::write_on_root(const std::function<void()>& work) {
  world_.without_deadline([&] {
    if (world_.is_root()) write(work);
  });
}

Record run(const Setup& setup, const RunOptions& options, const comm::World& world, Reporter& reporter) {
  Setup checked = checked_setup(setup, options, world);
  if (is_crop(options.outputs, checked)) return take_crop(checked, options, world);
  Run attempt(std::move(checked), options, world, reporter);
  try {
    return attempt.finish();
  } catch (const api::Interrupted&) {
    if (options.outputs.checkpoint) attempt.checkpoint();
    throw;
  }
}

}  // namespace halocell::simulation
