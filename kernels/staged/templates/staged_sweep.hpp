// What the host hands to the staged template. A row counts along the stream: y, or z in three dimensions. A layer
// counts along the other of the two.
#pragma once

#include "kernels/common/templates/faults.hpp"
#include "kernels/common/templates/word_draws.hpp"

namespace halocell::kernel {

/// A box of whole groups. Both pointers point at its corner, from which rows and layers count.
struct StagedSweep {
  const u32* from;
  u32* to;
  i64 row_words;
  i64 layer_words;
  i64 plane_words;
  /// On the grid. Its row and layer are multiples of the stages' periods, and so may lie before the region.
  i64 corner_group;
  int corner_row;
  int corner_layer;
  /// The region that must come out right.
  i64 left;
  i64 right;
  int first_row;
  int end_row;
  int first_layer;
  int end_layer;
  /// A store's generation lies in memory beside its cells, so that a launch can be replayed as it was captured.
  const u64* generation;
  u64* next_generation;
  int columns;
  int band_rows;
  /// A place is one column of one band, and in three dimensions of some layers. Else each replica has this many.
  i64 places;
  i64 strips;
  int layer_groups;
  int replicas;
};

/// One probability, as a kernel draws it.
struct alignas(16) MaskTable {
  /// Each binary digit of the sixteenths as a whole word, from the highest.
  u32 digits[kCoarseDigits];
  /// Whole words too: whether there are 16 sixteenths, and whether an event sets its cell.
  u32 is_whole;
  u32 sets;
  /// Of a chance modulo 2^32, and of a random() in 2^-24.
  u32 threshold;
  /// A bit for each digit that is 1.
  u32 used_digits;
  u32 limits[kMaxEvents];
};

struct alignas(16) StagedPass {
  i64 width;
  int rows;
  int layers;
  /// The first replica's.
  RoundKeys keys;
  /// For each replica, in turn.
  const RoundKeys* all_keys;
  const MaskTable* masks;
  const u32* uniforms;
  FaultSlot slot;
};

/// These leave room for the six faces of a block.
inline constexpr int kMaxInlineMasks = 16;

/// Of a rule's masks, those that are among the arguments, and the sweeps that then fit.
HALOCELL_INLINE constexpr int inline_masks(int masks) { return masks < 1 || masks > kMaxInlineMasks ? 1 : masks; }
HALOCELL_INLINE constexpr int sweeps_beside(int masks) {
  const u64 fitting = (kMaxArgumentBytes - sizeof(StagedPass) - masks * sizeof(MaskTable)) / sizeof(StagedSweep);
  return fitting < kMaxSweeps ? static_cast<int>(fitting) : kMaxSweeps;
}
static_assert(sweeps_beside(kMaxInlineMasks) >= 6);

/// A GPU reads arguments for free, so the first replica's tables are among them too. A part of the launch is a sweep.
template <int Masks>
struct StagedTask {
  StagedPass pass;
  MaskTable masks[Masks];
  StagedSweep sweeps[sweeps_beside(Masks)];
};

}  // namespace halocell::kernel
