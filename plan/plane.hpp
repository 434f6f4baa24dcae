// The grids of an unbounded pattern: the one that forecasts are of, and the far smaller ones that follow it.
#pragma once

#include "plan/layout.hpp"

namespace halocell {

/// A resolved problem's grid is its start with this margin: as far as a signal gets in its steps, and one generation's
/// reach that stays empty. It ends at a size that no memory holds.
Point fastest_growth(const Problem& problem);

/// The grid's box on the plane, and the problem with another such box for its grid.
Box box_on_plane(const Problem& problem);
Problem on_plane(Problem problem, const Box& box);

/// A resolved problem without that margin. One that has edges stays as it is.
Problem at_start(const Problem& problem);

/// Chooses the next grid. All boxes are on the plane.
struct GridFit {
  /// With the steps that are left.
  const Problem& problem;
  /// What the user has fixed, and the count of blocks.
  const Layout& layout;
  DeviceKind device;
  Box live;
  /// As it was when it got its present grid. If it is empty, any side may grow.
  Box earlier = {};
  /// Where memory is short, the room is divided by this.
  Index thrift = 1;

  /// A little room on every side, and more on those that have grown. It has a cell for each block at least.
  Box grid() const;
  /// With room for fewer generations than this, the pattern should move on from that grid.
  Index fewest_steps() const;

 private:
  Index least_room() const;
  Index usual_room(int axis) const;
};

}  // namespace halocell
