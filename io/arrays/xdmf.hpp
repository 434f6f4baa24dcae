// Snapshots for ParaView and VisIt: plain arrays in an HDF5 file, and an XDMF file that says what they are.
#pragma once

#include <filesystem>

#include "plan/problem.hpp"
#include "plan/tile.hpp"

namespace halocell::io {

/// Where the arrays of the snapshot that goes by this name lie: for run.xdmf, run.data.h5.
std::filesystem::path xdmf_data_path(const std::filesystem::path& snapshot);
Index xdmf_data_bytes(const Problem& problem, const Box& window);

/// The file appears whole or not at all. Every failure is an InputError that names it.
void write_xdmf_data(const std::filesystem::path& path, const Problem& problem, Index generation, const Box& window,
                     const TileSource& source);

struct XdmfSnapshot {
  Index generation = 0;
  /// In the folder of the XDMF file.
  std::filesystem::path data;
};

/// A series in time, of one snapshot or many.
void write_xdmf(const std::filesystem::path& path, const Problem& problem, const Box& window,
                const std::vector<XdmfSnapshot>& snapshots);

}  // namespace halocell::io
