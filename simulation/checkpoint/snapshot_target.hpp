// Writes the whole grid as an .h5 file, on all ranks at once. Every call is collective.
#pragma once

#include "engine/engine.hpp"
#include "io/checkpoint/checkpoint_file.hpp"
#include "io/checkpoint/checkpoint_paths.hpp"

namespace halocell::simulation {

/// A part of the writing of a file: what each rank does on its own, and what they then do together. The second is told
/// how long the writing has taken so far.
struct WritingStage {
  std::function<void()> own;
  std::function<void(double seconds)> joint = {};
  /// What one call of the first, such as a sync, may have to move.
  double step_bytes = 0;
};

/// A path that this run alone may write to, for as long as this lasts.
class SnapshotTarget {
 public:
  /// Throws InputError if it cannot be written, is another run's, or is in a folder that not all ranks share.
  SnapshotTarget(std::filesystem::path path, const comm::World& world);

  /// Only the first rank knows.
  bool is_locked() const { return paths_ && paths_->is_locked(); }

  /// Writes aside, syncs, reads back and renames, with no stall deadline. Gives the seconds that it took.
  /// Throws InputError on every rank, with the files as they were. The header's totals must be the simulation's.
  double write(const io::CheckpointHeader& header, engine::Engine& engine, bool keep_previous);

  /// Lays out a file aside, and gives the rest of write() for the tiles that each rank has of the header's grid. The
  /// ranks' own work calls neither MPI nor HDF5, and frees the tiles as it goes.
  std::vector<WritingStage> stages_for(const io::CheckpointHeader& header, std::vector<Tile> tiles, bool keep_previous);
  /// World::agree(), with the path added to an InputError.
  void agree(const std::function<void()>& work) const;
  /// For work in which the ranks pass each other bands.
  void deal(const std::function<void()>& work) const;
  /// Removes the file that is aside, if there is one. It is not collective.
  void discard();

 private:
  struct Draft;

  /// On a file of one cell, so that a path that a rank or MPI-IO cannot take is found before the run.
  void try_sharing();
  /// Lays out a file aside, which all ranks can reach.
  std::filesystem::path begin(const io::CheckpointHeader& header);
  io::CheckpointWriter open(const std::filesystem::path& aside) const;
  std::vector<Box> write_cells(const std::filesystem::path& aside, engine::Engine& engine) const;
  /// For an unbounded pattern's live cells, and where HDF5 is serial.
  std::vector<Box> write_on_root(const std::filesystem::path& aside, engine::Engine& engine) const;
  /// Once all cells are on the disk: to verify them, to complete the header, and to rename.
  std::vector<WritingStage> last_stages(const std::shared_ptr<Draft>& draft, bool keep_previous);

  std::filesystem::path path_;
  comm::World world_;
  std::optional<io::CheckpointPaths> paths_;
};

}  // namespace halocell::simulation
