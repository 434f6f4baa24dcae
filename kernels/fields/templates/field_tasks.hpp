// What the host hands to the fields template. Each task is parts x items of independent work.
#pragma once

#include "kernels/common/templates/faults.hpp"
#include "kernels/common/templates/portable.hpp"
#include "kernels/common/templates/widths.hpp"

namespace halocell::kernel {

/// As Scheme::Kind.
enum SchemeKind { kSynchronous, kCheckerboard, kSublattices, kMargolus };

struct FieldFacts {
  /// That one value takes.
  int planes;
  /// Its range, if it has one, and what a value beyond that is told.
  i64 low;
  i64 high;
  const char* outside;
};

/// A LayerStore.
struct LayerGrid {
  const unsigned char* values;
  i64 layer_cells;
  i64 row_cells;
  i64 slice_cells;
  Triple corner;
};

struct FieldGrid {
  /// With replicas, z counts them, unless they are stacked.
  Triple size;
  /// For each replica, its values and the key of its random numbers.
  const double* parameters;
  const u64* keys;
  FaultSlot slot;
  LayerGrid layers = {};
};

/// A box of a store, cut into pieces of columns x bands x slices. Both pointers point at its corner. In bit planes, and
/// among narrow ones, that lies `first_cell` cells further on.
struct FieldBox {
  const u32* from;
  u32* to;
  i64 row_cells;
  i64 slice_cells;
  i64 plane_words;
  Triple corner;
  Triple extent;
  /// A store's generation lies in memory beside its cells, so that a launch can be replayed as it was captured.
  const u64* generation;
  u64* next_generation;

  i64 columns;
  i64 bands;
  int column_cells;
  int band_rows;
  /// The first column starts this many cells before the box, so that a warp's loads are aligned.
  int skipped;
  i64 first_cell;
  /// The store's, on the grid.
  i64 first_slice;
  /// Of a phase: the colour that it updates, and whether a generation ends with that.
  int colour;
  bool ends_generation;

  HALOCELL_INLINE i64 slice_pieces() const { return columns * bands; }
};

/// One phase. A part is a box, and an item is a piece.
struct FieldPass {
  FieldGrid grid;
  FieldBox boxes[kMaxSweeps];
};
static_assert(sizeof(FieldPass) <= kMaxArgumentBytes);

/// In place of the line of a fault.
inline constexpr int kInStart = -1;

/// Runs the rule's start in place. An item is a piece.
struct StartTask {
  FieldGrid grid;
  FieldBox box;
  /// Each cell's first word, or its first 8 bit planes, are a state from a soup or a pattern.
  bool has_states;
  /// Those of the 8 that a cell lacks, laid out as the box is. Null if they are all 0.
  const u32* high_states;
  /// A bit for each field that keeps the value that it has.
  u64 kept_fields;
};

/// Doubles are summed as integers, so that any order gives the same bits. A scale s stands for values under
/// 2^(s - 1022), and is a multiple of 8 so that it seldom changes.
inline constexpr int kMinScale = 128;
inline constexpr int kScaleOfNonFinite = 2056;

struct ExactSum {
  static constexpr int kBits = 62;
  static constexpr int kLimbBits = 21;

  /// Given: each value counts as a multiple of 2^-kBits of the scale.
  u64 scale;
  /// Found: the scale of the largest value. The limbs mean nothing if that is above the one given.
  u64 needed_scale;
  /// The lowest first, in two's complement. They have room for 2^42 values.
  u64 limbs[3];

  /// Given: 1 to find the maximum instead of the sum, or -1 for the minimum.
  i64 sign;
  /// Found then: the greatest rank of the values times that sign. Ranks rise as doubles do, from above 0, up to NaN's.
  u64 extreme;
};

/// A double's rank is its bits with the highest flipped, or with all of them flipped if it is negative.
inline constexpr u64 kSignOfDouble = u64{1} << 63;
inline constexpr u64 kRankOfNan = ~u64{0};

/// Adds to a sum for each observable, and a last one that counts the cells that are not all 0. A part is a replica,
/// with sums of its own, or else the whole box. Each item takes every `items`th piece.
struct SumTask {
  FieldGrid grid;
  FieldBox box;
  i64 part_slices;
  i64 items;
  ExactSum* sums;
};

/// An item is a pixel: a square of the cells of a box of one slice.
struct DrawTask {
  static constexpr int kBits = 26;

  FieldGrid grid;
  FieldBox box;
  /// Pixel (0, 0) is the square of side `side` at (x, y).
  i64 x;
  i64 y;
  i64 side;
  Rectangle pixels;
  int quantity;
  /// With 0, a pixel gets the scale that it needs. Otherwise it gets the sum of its values, in 2^-kBits of this one.
  /// Below 0, it gets the bits of its first cell's value, or 0 if that cell is outside the box.
  int scale;
  u64* results;
};

}  // namespace halocell::kernel
