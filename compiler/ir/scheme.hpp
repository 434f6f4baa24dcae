// Which cells a phase updates together.
#pragma once

namespace halocell {

struct Scheme {
  enum Kind {
    /// Every cell at once.
    kSynchronous,
    /// Those with an even x + y + z, and then the others.
    kCheckerboard,
    /// One colour after another. A cell's colour is its place within a cube of side `period`, in reading order.
    kSublattices,
    /// Blocks of side 2, whose first cells have even coordinates in even generations, and else odd ones.
    kMargolus
  };

  Kind kind = kSynchronous;
  /// A side that wraps must be a multiple of this.
  int period = 1;

  int colours(int dimensions) const { return kind == kSublattices ? cube(dimensions) : kind == kCheckerboard ? 2 : 1; }
  /// The cells that one update sets.
  int cells(int dimensions) const { return kind == kMargolus ? cube(dimensions) : 1; }

 private:
  int cube(int dimensions) const { return dimensions == 0 ? 1 : period * cube(dimensions - 1); }
};

}  // namespace halocell
