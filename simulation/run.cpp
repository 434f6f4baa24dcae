#include "simulation/run.hpp"

#include "base/text.hpp"
#include "simulation/analyses/analysing.hpp"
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
#include "simulation/window_values.hpp"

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

void continue_record(const Setup& setup, const io::CheckpointHeader& resumed, Record& record) {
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

Record begin_record(const Setup& setup) {
  return {.problem = setup.problem,
          .soup = setup.soup,
          .input = setup.input,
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
  if (outputs().checkpoint) checkpointer_.emplace(outputs().checkpoint, setup_, identity_, world_, reporter_);
  const bool resumes = checkpointer_ && checkpointer_->latest();
  devices_ = open_devices(options_.devices, world_, reporter_);

  if (resumes) continue_record(setup_, *checkpointer_->latest(), record_);
  forecaster_.emplace(options_.machine, devices_.front()->description(), world_, reporter_);
  options_.engine.transport.avoids_nccl |= forecaster_->avoids_nccl();
  connection_ = comm::connect(options_.engine.transport, devices_, world_);
  if (connection_.nccl_failure)
    reporter_.warning(*connection_.nccl_failure + ". Halos go by MPI instead, and 'halocell check' tells more");
  record_.placement = placement_of(devices_, options_.devices, connection_, options_.engine.graphs, world_);
  record_.shares_gpus = ranks_share_gpus(devices_, world_);
  world_.agree([&] { record_.overheads = overheads_of_attempt(setup_, options_, resumes); });
  make_engine();

  if (resumes) {
    checkpointer_->restore(*engine_);
    resumed_ = checkpointer_->latest();  // It may now be the one before.
    continue_record(setup_, *resumed_, record_);
    load_layers(setup_, record_.start_generation, std::nullopt, *engine_);
  } else {
    load_start(setup_, *engine_);
  }
  engine_->set_generation(record_.start_generation);
  reporter_.note(describe_devices(*engine_));
  if (record_.problem.has_fields()) reporter_.note("kernel " + engine_->plan().describe_kernel());
  const std::optional<double> checkpoint_seconds = forecaster_->announce(record_, outputs().record);
  if (checkpointer_) checkpointer_->set_forecast_seconds(checkpoint_seconds);
  forecaster_->check_links(record_, *engine_);
  record_.generation = record_.start_generation;
  add_own_observers();
}

void Run::make_engine() {
  const Plan plan =
      make_plan(record_.problem, forecaster_->choose(record_, tuned_layout(record_, options_, devices_, world_)),
                devices_, world_);
  check_memory(plan, devices_, world_, connection_.kind);
  // Ctrl-C and Slurm signal the compiler too, which must live for the run to reach its checkpoint.
  std::optional<HeldStopSignals> held;
  if (checkpointer_) held.emplace();
  engine::EngineOptions options = options_.engine;
  options.connection = connection_;
  engine_.emplace(plan, devices_, compile_kernels(plan, devices_, world_, reporter_, record_), world_, options);
  if (const std::optional<std::string>& failure = engine_->graph_failure()) {
    reporter_.warning(*failure + ". The run goes on as with --graphs off");
    record_.placement.graphs = options_.engine.graphs = false;
  }
  describe_layout(*engine_, record_);
}

// They finish in the opposite order: first the checkpoint, and the outputs once the record has its results.
void Run::add_own_observers() {
  observers_ = cell_file_observers(*this);
  observers_.insert(observers_.begin() + 1, std::make_unique<Measurements>(*this));
  if (outputs().analyses.any())
    observers_.push_back(std::make_unique<Analysing>(*this, host_threads(options_.devices, world_)));
  if (!options_.endless)
    observers_.push_back(
        std::make_unique<Pace>(*this, world_.broadcast_value(record_.forecast ? record_.forecast->step_seconds : 0)));
  if (checkpointer_) observers_.push_back(std::make_unique<Checkpointing>(*this, *checkpointer_, options_.started));
  add(std::make_unique<LayerFrames>(*this), false);
  if (!resumed_) return;
  for (const auto& observer : observers_) observer->resume(*resumed_);
}

void Run::add(std::unique_ptr<RunObserver> observer, bool is_new) {
  if (resumed_ && is_new) observer->resume(*resumed_);
  observers_.insert(observers_.begin() + added_++, std::move(observer));
}

void Run::look() {
  for (const auto& observer : observers_) {
    if (observer->is_due(step())) observer->look(step());
  }
}

bool Run::is_over() const { return step() >= steps_ || std::ranges::any_of(observers_, &RunObserver::ends_run); }

void Run::advance(Index generations) {
  goal_ = step() + std::min(generations, steps_ - step());
  if (!std::exchange(begun_, true)) {
    for (const auto& observer : observers_) observer->begin(resumed_.has_value());
    if (!resumed_) look();
  }
  if (options_.endless) make_room(generations);
  const auto show = [&](Index more) {
    reporter_.progress(step() - record_.steps_before + more, steps_ - record_.steps_before);
  };
  const auto pause = [&] { return std::ranges::count_if(observers_, &RunObserver::wants_pause) > 0; };
  while (step() < goal_ && !is_over()) {
    Index next = goal_;
    for (const auto& observer : observers_) next = std::min(next, observer->next_look(step()));
    record_.generation += engine_->advance(next - step(), show, pause);
    look();
  }
}

Record Run::finish() {
  if (options_.endless) steps_ = step();
  advance(steps_ - step());
  reporter_.progress(steps_ - record_.steps_before, steps_ - record_.steps_before);
  update_record();
  std::for_each(observers_.rbegin(), observers_.rend() - added_, std::mem_fn(&RunObserver::finish));
  record_.output_seconds = world_.max(record_.output_seconds);
  record_.stats_seconds = world_.max(record_.stats_seconds);
  record_.device_times = engine_->phase_times();
  close_record(record_, options_, world_, errors_);
  forecaster_->note_miss(record_);
  Record finished = record_;
  std::for_each_n(observers_.begin(), added_, std::mem_fn(&RunObserver::finish));
  throw_any(errors_, world_);
  return finished;
}

void Run::update_record() {
  record_.problem.steps = record_.generation - record_.start_generation;
  record_.steps_left = options_.endless ? 0 : steps_ - step();
  record_.step_seconds = step_seconds();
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

void Run::make_room(Index generations) {
  const std::optional<LiveBox> live = engine_->live_box();
  Problem& problem = record_.problem;
  if (!live || (generations < kLongestSide && problem.grid().contains(live->box.grown(problem.reach(generations + 1)))))
    return;
  Problem larger = problem;
  larger.steps = std::max(generations, setup_.problem.steps);
  const Box cells = Box::of_size(live->box.size());
  Box room;
  world_.agree([&] { room = room_to_grow(larger, cells); });
  std::vector<Tile> tiles;
  for_each_band(cells, problem.format(),
                [&](const Box& band) { tiles.push_back(tile_on_every_rank(*engine_, band).shifted(room.low * -1)); });

  larger.size = room.size();
  larger.plane->corner = live->plane.corner + room.low;
  problem = larger;
  earlier_step_seconds_ = step_seconds();
  engine_.reset();
  make_engine();
  if (live->plane.background != 0) engine_->fill(live->plane.background);
  for (const Tile& tile : tiles) engine_->write(tile);
  engine_->set_generation(record_.generation);
}

Record run(const Setup& setup, const RunOptions& options, const comm::World& world, Reporter& reporter) {
  Setup checked = checked_setup(setup, options, world);
  if (is_crop(options.outputs, checked)) return take_crop(checked, options, world);
  return Run(std::move(checked), options, world, reporter).finish();
}

}  // namespace halocell::simulation
