// The HDF5 file of a checkpoint or an .h5 output. docs/formats.md gives its layout.
#pragma once

#include <mpi.h>

#include "base/descriptor.hpp"
#include "io/checkpoint/checkpoint_cells.hpp"
#include "io/checkpoint/checkpoint_parts.hpp"

namespace halocell::io {

/// Attributes, groups and fields may be added; the version rises when one changes its meaning.
inline constexpr int kCheckpointFormatVersion = 2;

/// The file is whole, for all that can be told, but this halocell is too old for it.
class NewerCheckpoint : public InputError {
 public:
  using InputError::InputError;
};

/// For one process, with or without MPI. Every failure is an InputError that names the file.
class CheckpointReader {
 public:
  explicit CheckpointReader(std::filesystem::path path);

  const std::filesystem::path& path() const { return path_; }
  const CheckpointHeader& header() const { return header_; }
  /// Reads no more than this band of the grid. It is not verified.
  Tile read(const Box& band) const;
  /// For DirectCells.
  std::vector<Index> cell_offsets() const { return cells_.offsets(); }
  /// A file without checksums for its parts is one part.
  std::pair<CheckpointParts, std::vector<std::uint64_t>> read_parts() const;

 private:
  [[noreturn]] void refuse(const std::exception& cause) const;

  std::filesystem::path path_;
  hdf5::Handle file_;
  CheckpointCells cells_;
  CheckpointHeader header_;
};

/// At least the length of the file.
Index checkpoint_bytes(const CheckpointHeader& header);

// A file is written in three steps, whose errors do not name it. First one process lays it out, with room for the
// cells; then all write theirs; then one notes the parts' checksums, and what all that took.

void lay_out_checkpoint(const std::filesystem::path& path, const CheckpointHeader& header);

/// Whether several ranks can write one file, which needs a parallel HDF5.
bool writes_in_parallel();

class CheckpointWriter {
 public:
  /// Collective over `ranks`, through MPI-IO. With MPI_COMM_NULL it is for this process alone, and needs no MPI.
  CheckpointWriter(const std::filesystem::path& path, MPI_Comm ranks);

  /// Not collective. The tile must share no byte of a row with another: its sides are multiples of 8 or the grid's.
  void write(const Tile& tile) const;
  /// Collective. Success proves little, as MPI-IO may keep quiet about a full disk.
  void close();

 private:
  bool collective_;
  Descriptor folder_;
  hdf5::Handle file_;
  CheckpointCells cells_;
};

void finish_checkpoint(const std::filesystem::path& path, std::span<const std::uint64_t> part_checksums,
                       double seconds);

/// The header of the checkpoint at `path`, or failing that of the one before. Nothing if neither can be read. It is
/// safe while a run is writing, and needs no MPI.
std::optional<CheckpointHeader> peek_checkpoint(const std::filesystem::path& path);

/// For an output that would replace the file. Throws InputError if that is a run's checkpoint. Tells whether it may be
/// one all the same, since it does not say.
bool check_is_no_checkpoint(const std::filesystem::path& path);

}  // namespace halocell::io
