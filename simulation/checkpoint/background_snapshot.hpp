// Writes an .h5 from a copy of the cells in the host's memory, while the run steps on.
//
// A second thread does each rank's own work: it finds the memory, writes, syncs, reads back and renames. Between those
// the run pauses, for the copy and for what needs MPI or HDF5.
#pragma once

#include "simulation/checkpoint/background_work.hpp"
#include "simulation/checkpoint/snapshot_target.hpp"

namespace halocell::simulation {

/// Every call but the getters is collective. If it goes before it is done, the files stay as they were.
class BackgroundSnapshot {
 public:
  /// Whether every node can spare the memory.
  static bool has_room(engine::Engine& engine);

  /// Starts to get that memory, whose first touch takes longer than the copy.
  BackgroundSnapshot(SnapshotTarget& target, const engine::Engine& engine);
  BackgroundSnapshot(const BackgroundSnapshot&) = delete;
  BackgroundSnapshot& operator=(const BackgroundSnapshot&) = delete;
  ~BackgroundSnapshot();

  /// Whether that takes long enough to step on before begin().
  bool is_slow_to_prepare() const { return is_slow_to_prepare_; }
  /// Whether this rank would have to wait in the next call.
  bool is_busy() const { return work_ && work_->is_busy(); }
  /// Nothing before begin().
  const std::optional<io::CheckpointHeader>& header() const { return header_; }
  /// What it would have taken with the run at rest.
  double seconds() const { return seconds_; }

  /// Copies the cells of the engine that it was made for. False if the memory was not to be had after all. It throws as
  /// SnapshotTarget::write() does, and so does the next.
  bool begin(const io::CheckpointHeader& header, engine::Engine& engine, bool keep_previous);
  /// Ends a stage, and starts the next. False once the file has its name.
  bool proceed();

 private:
  void start_stage();

  SnapshotTarget& target_;
  comm::World world_;
  bool is_slow_to_prepare_;
  std::vector<Tile> tiles_;
  std::optional<io::CheckpointHeader> header_;
  std::vector<WritingStage> stages_;
  std::size_t stage_ = 0;
  double seconds_ = 0;
  std::optional<BackgroundWork> work_;
};

}  // namespace halocell::simulation
