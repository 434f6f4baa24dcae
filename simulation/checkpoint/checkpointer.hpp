// A run's checkpoints: finds the one to go on from, and writes the next. Every call is collective.
#pragma once

#include "base/error.hpp"
#include "comm/world.hpp"
#include "io/checkpoint/checkpoint_header.hpp"
#include "simulation/checkpoint/background_snapshot.hpp"
#include "simulation/checkpoint/snapshot.hpp"
#include "simulation/outputs/output_request.hpp"
#include "simulation/setup/setup.hpp"

namespace halocell::simulation {

class Checkpointer {
 public:
  /// Takes the path for this run, and reads the header of what is there. Throws InputError for a checkpoint that must
  /// not be replaced or cannot be resumed, and for a disk with no room. An `endless` run may be past its steps.
  Checkpointer(Checkpoints request, Setup setup, bool endless, io::RunIdentity run, const comm::World& world,
               Reporter& reporter);

  const Checkpoints& request() const { return request_; }
  /// The checkpoint that the run would go on from if it were killed now.
  const std::optional<io::CheckpointHeader>& latest() const { return latest_; }

  /// Loads latest() into the engine that `engine_for` makes for it. If its cells are damaged, the one before takes its
  /// place. Throws InputError if none is whole.
  void restore(const std::function<engine::Engine&(const io::CheckpointHeader&)>& engine_for);

  /// Does nothing if latest() says the same. Throws InputError on every rank, with the checkpoints as they were. After
  /// prepare() it only copies the cells, and proceed() does the rest. No other may be under way.
  void save(engine::Engine& engine, const io::RunIdentity& run, const io::ObserverStates& states, Record& record);

  /// Gets ready for a checkpoint of this engine in the background. False if the next one is to be waited for.
  bool prepare(engine::Engine& engine);
  /// Null unless one has been prepared, and is neither done nor given up.
  const BackgroundSnapshot* under_way() const { return background_ ? &*background_ : nullptr; }
  /// Takes it one stage on, or gives it up if it has no cells yet. It throws as save() does.
  void proceed(Record& record);

  /// What the next one may take: as measured, by this attempt or else the last; or as forecast; or a cautious guess.
  double expected_seconds() const;
  void set_forecast_seconds(std::optional<double> seconds) { forecast_seconds_ = seconds; }
  /// Of an unbounded pattern, which may grow to this.
  void expect_size(const Point& size) { run_.grid.size = size; }

 private:
  bool exists(const std::filesystem::path& path) const;
  void protect_existing() const;
  void open_next();
  void check_resumable();
  void check_room() const;
  void note_saved(io::CheckpointHeader header, double seconds, Record& record);

  Checkpoints request_;
  /// These two are of the run as it began.
  Setup setup_;
  io::RunIdentity run_;
  bool endless_;
  comm::World world_;
  Reporter& reporter_;
  SnapshotTarget target_;
  std::optional<BackgroundSnapshot> background_;
  /// A run that keeps changing its engine, or whose file system takes only MPI-IO, must still get its checkpoints.
  bool gave_up_background_ = false;
  bool background_has_failed_ = false;

  /// Those that have not been tried, newest last, and what was wrong with the others.
  std::vector<std::filesystem::path> candidates_;
  std::vector<std::string> faults_;
  std::optional<io::CheckpointReader> file_;
  std::optional<io::CheckpointHeader> latest_;
  /// A damaged file at the path must not take the place of the whole one before it.
  bool newest_is_whole_ = false;

  std::optional<double> forecast_seconds_;
  std::optional<double> measured_seconds_;
};

/// Collective. Replicas whose seeds are open get those of the checkpoint at this path, if it has as many.
Setup with_resumed_seeds(Setup setup, const std::filesystem::path& checkpoint, const comm::World& world);

/// Throws InputError, with the file's `name`, unless the setup's run, whose identity is `wanted`, can go on from it.
/// Gives the header as it would be written today.
io::CheckpointHeader fit_to_resume(io::CheckpointHeader found, const Setup& setup, const io::RunIdentity& wanted,
                                   const std::string& name);

}  // namespace halocell::simulation
