// The cells of a checkpoint that has been laid out, written and read by plain system calls. So a second thread can do
// it, which may call neither MPI nor an HDF5 that the rest of the process uses.
#pragma once

#include <filesystem>

#include "base/descriptor.hpp"
#include "io/checkpoint/cell_slabs.hpp"

namespace halocell::io {

/// Every failure is an InputError that does not name the file.
class DirectCells {
 public:
  /// `offsets` are CheckpointReader::cell_offsets().
  DirectCells(const std::filesystem::path& path, const RunIdentity& run, std::vector<Index> offsets);

  Tile read(const Box& band) const;
  /// As CheckpointWriter::write().
  void write(const Tile& tile) const;

 private:
  /// Takes a pread() or a pwrite() through each stretch of the slab that is in one piece in the file.
  void transfer(Slab& slab, const std::function<ssize_t(int, std::byte*, std::size_t, off_t)>& call) const;

  Fields fields_;
  std::size_t axes_;
  CellFormat format_;
  std::vector<CellDataset> datasets_;
  std::vector<Index> offsets_;
  Descriptor file_;
};

}  // namespace halocell::io
