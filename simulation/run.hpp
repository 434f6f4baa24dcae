// Runs a problem from its start to its outputs. The program, the library and the benchmarks all go through this.
#pragma once

#include "engine/handover.hpp"
#include "model/machine.hpp"
#include "plan/plane.hpp"
#include "simulation/checkpoint/checkpointer.hpp"
#include "simulation/devices.hpp"
#include "simulation/forecasting.hpp"
#include "simulation/interrupts.hpp"
#include "simulation/observers/observer.hpp"
#include "simulation/outputs/outputs.hpp"
#include "simulation/parameter_changes.hpp"
#include "simulation/setup/setup.hpp"

namespace halocell::simulation {

class Checkpointing;
class Measurements;

struct RunOptions {
  DeviceRequest devices;
  /// Its count of blocks is set from the devices.
  Layout layout;
  engine::EngineOptions engine;
  Outputs outputs;
  /// With a profile, the model chooses what the layout leaves open, and the record holds its forecast.
  std::optional<model::Machine> machine;
  /// For a layout that has no config. The first rank's count, and win over the profile's.
  TunedConfigs tuned_configs;
  /// False if the process has run something before.
  bool starts_process = true;
  /// The record's total_seconds count from here.
  Stopwatch started;
  /// The caller may save it as an .h5, whatever its outputs are.
  bool may_be_saved = false;
  /// As in api::Steering.
  bool endless = false;
  bool keeps_statistics = false;
  /// The reporter is asked for interrupts. It must be the same on all ranks.
  bool may_be_interrupted = false;
  /// Its cuts may move. What measures the machine leaves this off.
  bool balances = false;
};

/// Collective. Finds whatever is wrong with the request, and throws it on every rank as an InputError. Gives the setup
/// as it will run.
Setup checked_setup(const Setup& setup, const RunOptions& options, const comm::World& world);

/// One attempt at a run. Every call but the plain getters is collective.
class Run {
 public:
  /// It is broken by an error in the midst of its steps.
  enum class Stage { kWaiting, kAdvancing, kBroken, kFinished };

  /// With its devices open, and its start or its checkpoint loaded. `setup` is from checked_setup().
  Run(Setup setup, RunOptions options, comm::World world, Reporter& reporter);
  Run(const Run&) = delete;
  Run& operator=(const Run&) = delete;

  /// It looks before the run's own observers, and finishes once the record is saved. `is_new` unless it has been
  /// resumed already.
  void add(std::unique_ptr<RunObserver> observer, bool is_new);
  /// Ends early if the run is over, or after break_off() or an interrupt.
  void advance(Index generations);
  bool is_over() const;
  /// Does the steps that are left. Then it throws an InputError if a file could not be written.
  Record finish();
  /// For an observer: advance() or finish() throws this once all have looked at the step, and the run is not broken.
  void break_off(std::exception_ptr cause);

  /// Some for each replica. If it throws InputError, nothing has changed.
  void set_parameters(const std::vector<Parameters>& values);
  /// Goes on with a new engine, for the same problem with other parameters, or on another part of an unbounded
  /// pattern's plane. The model has no say in the layout. Its time counts as stepping. If it throws InputError, as it
  /// does where memory lacks, nothing has changed.
  void move_to(const Problem& problem, const Layout& layout);
  /// With every choice as the engine has it, but for even cuts.
  Layout present_layout();
  /// The run must have checkpoints. From an observer, it is written once all have looked at the step.
  void checkpoint();
  /// With its results.
  const Record& record_so_far();

  Stage stage() const { return stage_; }
  bool is_endless() const { return options_.endless; }
  bool keeps_statistics() const { return options_.keeps_statistics; }
  Measurements& measurements() { return *measurements_; }
  /// An unbounded pattern's problem has the grid of its fastest growth here, and the present one in the record.
  const Setup& setup() const { return setup_; }
  const Outputs& outputs() const { return options_.outputs; }
  const comm::World& world() const { return world_; }
  Reporter& reporter() const { return reporter_; }
  /// The run may get a new one in set_parameters() and in advance(). Throws in the midst of a round.
  engine::Engine& engine();
  Record& record() { return record_; }

  /// These count from the run's start: its generation there, all of its steps, those done, and where advance() will
  /// end. An endless run's steps are those done.
  Index first_generation() const { return record_.start_generation - record_.steps_before; }
  Index steps() const { return is_endless() ? step() : steps_; }
  Index step() const { return record_.generation - first_generation(); }
  Index goal() const { return goal_; }

  double step_seconds() { return earlier_step_seconds_ + engine().step_seconds(); }
  /// On all the engines that it has had.
  std::vector<PhaseTimes> device_times();
  /// Brings the record's steps and times up to date.
  void update_record();
  /// As it is now.
  io::RunIdentity identity();
  /// For an .h5 of the cells that the record has the checksum of.
  io::CheckpointHeader header() { return header_of(identity(), record_); }
  io::ObserverStates observers_states();

  /// A file that cannot be written does not end the run. These keep an InputError of `work` for finish(), and tell
  /// whether there was none.
  bool attempt(const std::function<void()>& work);
  /// Its time counts as output.
  bool write(const std::function<void()>& work);
  /// The others wait for the first rank with no deadline.
  void write_on_root(const std::function<void()>& work);

 private:
  /// What the options, the tuner and the model make of it.
  Layout chosen_layout(const Problem& problem, const std::optional<Point>& split = {}) const;
  std::vector<kernels::Kernels> kernels_for(const Plan& plan);
  /// In place of any that it has. Its cells are 0.
  void replace_engine(const Plan& plan, std::vector<kernels::Kernels> kernels);
  void make_engine(const Problem& problem);
  /// Where the cells can wait for an engine of the plan. Throws InputError if there is no room.
  engine::Handover::Place place_for(const engine::Move& move, const Plan& plan);
  engine::Engine& engine_to_resume(const io::CheckpointHeader& header);
  void announce_forecast();
  void add_own_observers();
  void step_to_goal();
  void look();
  void change_kernel(const Problem& changed);

  /// Gives how many of the generations the grid has room for. An unbounded pattern moves to a new one when that is
  /// running out or is far too large, and the run is broken off if it cannot.
  Index make_room(Index generations);
  /// The first one, for cells in this box of the plane.
  void make_engine_around(const Box& live);
  /// It is good until the next call.
  GridFit fit_around(const Box& live);
  Layout layout_on_plane(const Problem& problem);
  /// With less room if memory is short. Throws InputError as move_to() does.
  void follow(GridFit fit);
  /// To a grid of the same size, which needs no new engine.
  void shift_to(const Problem& problem);
  /// The record, on the grid and in the layout that a forecast is of.
  Record as_forecast() const;
  /// The first writes the checkpoint of a run that has them, and the second an .h5 of a finished one that has none.
  void stop_outgrown(const Point& size, const std::string& cause);
  void save_outgrown();
  void break_off_with(const std::string& message);

  /// What it keeps of an unbounded pattern.
  struct OnPlane {
    /// For the fastest growth.
    std::optional<Plan> largest;
    /// The cells of the grid that the kernel's config was chosen for.
    double config_cells = 0;
    /// These are as GridFit has them. The first two are of the last move.
    Box live;
    Index fewest_steps = 1;
    Problem left;
  };

  Setup setup_;
  RunOptions options_;
  comm::World world_;
  Reporter& reporter_;
  io::RunIdentity identity_;
  std::optional<Checkpointer> checkpointer_;
  std::optional<io::CheckpointHeader> resumed_;
  Devices devices_;
  comm::Connection connection_;
  std::optional<RunForecaster> forecaster_;
  KernelCache kernel_cache_ = KernelCache().remembering();
  Record record_;
  OnPlane plane_;
  std::optional<engine::Engine> engine_;
  std::vector<std::unique_ptr<RunObserver>> observers_;
  /// Two of those. The second is null without checkpoints.
  Measurements* measurements_ = nullptr;
  Checkpointing* checkpointing_ = nullptr;
  std::optional<InterruptPoll> interrupts_;
  ParameterChanges changes_;
  Index added_ = 0;
  Index steps_;
  Index goal_ = 0;
  bool begun_ = false;
  Stage stage_ = Stage::kWaiting;
  bool is_in_round_ = false;
  bool wants_checkpoint_ = false;
  std::exception_ptr broken_off_;
  /// What to say, if the last advance() ended for lack of memory.
  std::optional<std::string> outgrown_;
  /// On the engines that it has replaced. The first has the moves too.
  double earlier_step_seconds_ = 0;
  std::vector<PhaseTimes> earlier_device_times_;
  double earlier_skipped_updates_ = 0;
  std::vector<std::string> errors_;
};

/// Collective; every rank gets the record. Whatever is wrong with the request is found before the first
/// generation, and thrown on every rank as an InputError. A run that stops early with a checkpoint says so in the
/// record's stopped_by, and writes neither its outputs nor the record. One that is interrupted throws, after writing
/// its checkpoint if it has one.
Record run(const Setup& setup, const RunOptions& options, const comm::World& world, Reporter& reporter);

}  // namespace halocell::simulation
