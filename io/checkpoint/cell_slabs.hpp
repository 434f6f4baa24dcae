// Which bytes of a checkpoint's datasets hold which cells. Nothing here calls the HDF5 library.
#pragma once

#include "io/checkpoint/run_identity.hpp"
#include "io/hdf5.hpp"
#include "plan/tile.hpp"

namespace halocell::io {

using Extents = std::vector<hsize_t>;

struct CellDataset {
  std::string path;
  FieldType type;
  const char* encoding;
  Extents shape;
};

/// Whether the cells are one dataset of bit planes, and not one of values for each field.
inline bool has_bit_planes(const Fields& fields) { return fields.empty() || is_ranged(fields); }
std::vector<CellDataset> datasets_of(const Fields& fields, const Point& size, int axes, int planes);
std::vector<CellDataset> datasets_of(const RunIdentity& run);

/// A box of one of those, with its values in reading order. They lie without a tile's padding, or else each row would
/// take a system call.
struct Slab {
  std::size_t dataset;
  FieldType type;
  Extents start;
  Extents count;
  std::vector<std::byte> bytes;
};

/// Fills an empty tile from its slabs, whose bytes `read` fills.
Tile read_slabs(const Fields& fields, std::size_t axes, Tile tile, const std::function<void(Slab&)>& read);
void write_slabs(const Fields& fields, std::size_t axes, const Tile& tile, const std::function<void(Slab&)>& write);

}  // namespace halocell::io
