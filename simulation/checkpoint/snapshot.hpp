// Writes and reads the whole grid as an .h5 file, on all ranks at once. A call that is given a world is collective.
#pragma once

#include "engine/engine.hpp"
#include "io/checkpoint/checkpoint_file.hpp"
#include "io/checkpoint/checkpoint_paths.hpp"
#include "simulation/setup/setup.hpp"

namespace halocell::simulation {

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

 private:
  /// On a file of one cell, so that a path that a rank or MPI-IO cannot take is found before the run.
  void try_sharing();
  /// Lays out a file aside, which all ranks can reach.
  std::filesystem::path begin(const io::CheckpointHeader& header);
  io::CheckpointWriter open(const std::filesystem::path& aside) const;
  /// World::agree(), with the path added to an InputError.
  void agree(const std::function<void()>& work) const;
  std::vector<Box> write_cells(const std::filesystem::path& aside, engine::Engine& engine) const;
  /// For an unbounded pattern's live cells, and where HDF5 is serial.
  std::vector<Box> write_on_root(const std::filesystem::path& aside, engine::Engine& engine) const;
  /// Gives the checksums of the parts.
  std::vector<std::uint64_t> verify(const std::filesystem::path& aside, const std::vector<Box>& bands,
                                    const io::CheckpointHeader& header) const;

  std::filesystem::path path_;
  comm::World world_;
  std::optional<io::CheckpointPaths> paths_;
};

/// The first rank reads the input file through, unless that is a checkpoint.
io::RunIdentity identity_of(const Setup& setup, const comm::World& world);

/// Its `input`, for a pattern that lies at `place`.
std::string input_at(const std::string& input, const Point& place, int dimensions);
/// What a record says, for a run that has reached record.generation.
io::CheckpointHeader header_of(const io::RunIdentity& run, const Record& record);

/// Null if the input is anything else.
const io::CheckpointReader* input_checkpoint(const Setup& setup);
/// Whether the input is a checkpoint whose cells are the run's as they stand.
bool starts_as_checkpoint(const Setup& setup);

/// Throws InputError, which says that the file is damaged, if they differ.
void check_checksum(const io::CheckpointReader& file, std::uint64_t found, std::uint64_t wanted);

/// Replaces every cell with the file's, whose grid must be the same or lie at `plane`. Throws InputError if it is
/// damaged, as the next two do.
void load_snapshot(const io::CheckpointReader& file, const std::optional<Plane>& plane, engine::Engine& engine);
void check_snapshot(const io::CheckpointReader& file, const comm::World& world);
/// Reads only the parts that the window meets.
void check_snapshot_window(const io::CheckpointReader& file, const Box& window);

/// Collective. Each cell of the grid reaches `sink` on one rank. It must not throw, as other ranks may be waiting.
/// Blocks that lie side by side take their bands in turn, so a rank holds about two bands for each of its blocks.
void redistribute_bands(engine::Engine& engine, const TileSink& sink);

}  // namespace halocell::simulation
