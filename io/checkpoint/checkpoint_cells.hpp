// The datasets of a checkpoint that hold its cells: bit planes of states, or a typed array for each field.
#pragma once

#include "io/checkpoint/checkpoint_header.hpp"
#include "io/hdf5.hpp"
#include "plan/tile.hpp"

namespace halocell::io {

/// Every failure is an InputError that does not name the file.
class CheckpointCells {
 public:
  /// The oldest whose readers get the right values from such a file.
  static int format_version(const Fields& fields);
  static Index bytes(const RunIdentity& run);
  /// Makes the datasets, with room for all the cells.
  static void lay_out(const hdf5::Handle& file, const RunIdentity& run);

  CheckpointCells() = default;
  CheckpointCells(const hdf5::Handle& file, Fields fields);

  /// Throws unless they are what lay_out() makes for this run. Only then may they be read.
  void check_shape(const RunIdentity& run);
  /// Where in the file each of them begins.
  std::vector<Index> offsets() const;
  Tile read(const Box& band) const;
  void write(const Tile& tile) const;
  void close();

 private:
  Fields fields_;
  std::size_t axes_ = 0;
  CellFormat format_;
  std::vector<hdf5::Handle> datasets_;
};

}  // namespace halocell::io
