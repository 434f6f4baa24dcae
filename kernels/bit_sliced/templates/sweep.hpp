// What the host hands to the bit-sliced templates.
#pragma once

#include "kernels/common/templates/portable.hpp"

namespace halocell::kernel {

/// A rectangle of whole runs to advance. Positions count from its top left corner, at which both pointers point.
/// The rows read reach as many rows above and below it as there are generations.
struct SweepArguments {
  const u32* from;
  u32* to;
  i64 row_words;
  i64 slice_words;
  i64 plane_words;
  i64 words;
  i64 rows;
  /// Cells outside this are 0 in every generation.
  Rectangle live;

  i64 columns;
  /// The same rectangle in this many slices, each a replica.
  i64 layers;
  i64 bands;
  int band_rows;
};

/// One GPU launch: a sweep for each blockIdx.y.
struct PassArguments {
  SweepArguments sweeps[kMaxSweeps];
  int generations;
};
static_assert(sizeof(PassArguments) <= kMaxArgumentBytes);

/// One host tile of a sweep.
struct TileArguments {
  const SweepArguments* sweep;
  i64 column;
  i64 layer;
  i64 band;
  int generations;
  /// The sweep is one tile across, and whole rows of a torus.
  bool wraps;
  /// As many bytes as the kernel's scratch_bytes() asks for, aligned to a vector.
  void* scratch;
  /// Called after every few rows, unless null.
  void (*heartbeat)(void* context);
  void* context;
};

}  // namespace halocell::kernel
