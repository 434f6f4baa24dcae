// What the host hands to the streamed templates, and how they cut it into pieces.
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

/// Whether a GPU draws the word at an end of a row of `words` on its own, since only these few `bits` of it are needed.
HALOCELL_INLINE constexpr bool has_few_cells(u32 bits, int words) {
  return words > 2 && (bits << 4 == 0 || bits >> 4 == 0);
}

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

/// One of a sweep's columns x layers x bands independent pieces. Those that follow each other lie close in memory, and
/// so a warp's are mostly of one replica, whose random key they then read together.
template <class Form>
struct StreamPiece {
  static constexpr bool kAlongZ = Form::kDimensions == 3;

  i64 column;
  i64 layer;
  i64 first_step;
  i64 end_step;
  /// Of a stacked replica. Its steps count from there.
  i64 first_slice = 0;

  HALOCELL_INLINE StreamPiece(const StreamGrid& grid, const StreamSweep& sweep, i64 index)
      : column(index % sweep.columns),
        layer((kAlongZ ? index / sweep.columns % sweep.layers : index / sweep.columns / sweep.bands) * Form::kRows) {
    i64 band = kAlongZ ? index / sweep.columns / sweep.layers : index / sweep.columns % sweep.bands;
    if constexpr (Form::kStacking != kNotStacked) {
      const i64 bands = (grid.size.z + sweep.band_rows - 1) / sweep.band_rows;
      first_slice = band / bands * grid.size.z;
      band %= bands;
    }
    first_step = band * sweep.band_rows;
    end_step = least(first_step + sweep.band_rows, Form::kStacking ? grid.size.z
                                                   : kAlongZ       ? sweep.extent.z
                                                                   : sweep.extent.y);
  }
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
