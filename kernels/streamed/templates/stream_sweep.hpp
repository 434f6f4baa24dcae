// What the host hands to the streamed templates.
#pragma once

#include "kernels/common/templates/philox.hpp"

namespace halocell::kernel {

/// A box of whole words to advance by one generation. Both pointers point at its corner.
struct StreamSweep {
  const u32* from;
  u32* to;
  i64 row_words;
  i64 slice_words;
  i64 plane_words;
  /// Where the corner lies on the grid, and the box's extent, with x in words.
  Triple corner;
  Triple extent;
  /// A store's generation lies in memory beside its cells, so that a launch can be replayed as it was captured.
  const u64* generation;
  u64* next_generation;

  i64 columns;
  i64 layers;
  i64 bands;
  int band_rows;
};

/// What a random rule's draws are keyed by and compared with. A Digits for each of the rule's chances and each of the
/// kDigitGroups follows it in memory, by group and then by chance.
struct alignas(16) RandomKey {
  static constexpr int kDigitGroups = 8;

  /// Four binary digits of a threshold, the highest first, each as a word of zeros or of ones.
  struct alignas(16) Digits {
    u32 mask[4];
  };

  /// Given only the key, a GPU's compiler works these out again for every draw.
  RoundKeys keys;
  /// After this many, every threshold has only zeros.
  u32 groups;
  /// A bit for each chance of 1.
  u32 certain;
};

struct StreamGrid {
  Triple size;
  /// Cells outside these bounds are 0 in every generation.
  Triple live_low;
  Triple live_high;
  const u32* table;
  /// One for each replica.
  const RandomKey* random;
};

/// One GPU launch: a sweep for each blockIdx.y.
struct StreamPass {
  StreamGrid grid;
  StreamSweep sweeps[kMaxSweeps];
};
static_assert(sizeof(StreamPass) <= kMaxArgumentBytes);

/// One host tile of a sweep.
struct StreamTile {
  const StreamGrid* grid;
  const StreamSweep* sweep;
  i64 index;
  /// As many bytes as the kernel's scratch_bytes() asks for, aligned to a vector.
  void* scratch;
  /// Called after every few rows, unless null.
  void (*heartbeat)(void* context);
  void* context;
};

}  // namespace halocell::kernel
