// What the host hands to the fields template. Each task is parts x items of independent work.
#pragma once

#include "kernels/common/templates/portable.hpp"

namespace halocell::kernel {

/// What went wrong first, in memory that the host can watch while a GPU runs.
struct Fault {
  enum Kind : int {
    /// `message` has the rule's own words, or the template's about an at().
    kFailed,
    /// The cell and the generation are unknown, and so is the line if it is 0.
    kBadIndex,
    kDivisionByZero,
    /// `message` has the field's name. There is no line.
    kNonFinite
  };

  u32 ready;
  Kind kind;
  int line;
  u64 generation;
  Triple cell;
  i64 index;
  i64 length;
  char message[216];
};

struct FieldGrid {
  /// With replicas, z counts them.
  Triple size;
  /// For each replica, its values and the key of its random numbers.
  const double* parameters;
  const u64* keys;
  /// Set by the first cell that fails, which alone may then fill in the fault.
  u32* claimed;
  Fault* fault;
};

/// A box of a store, cut into pieces of columns x bands x slices. Both pointers point at its corner.
struct FieldBox {
  const u32* from;
  u32* to;
  i64 row_words;
  i64 slice_words;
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

  HALOCELL_INLINE i64 slice_pieces() const { return columns * bands; }
};

/// One phase. A part is a box, of which there are enough for the six faces of a block, and an item is a piece.
struct FieldPass {
  static constexpr int kMaxBoxes = 6;
  FieldGrid grid;
  FieldBox boxes[kMaxBoxes];
};

/// Runs the rule's start in place. An item is a piece.
struct StartTask {
  FieldGrid grid;
  FieldBox box;
  /// Each cell's first word is a state, from a soup or a pattern.
  bool has_states;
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
};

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
  int scale;
  u64* results;
};

}  // namespace halocell::kernel
