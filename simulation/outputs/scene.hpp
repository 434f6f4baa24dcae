// The cells that files are written of: a grid, or an unbounded pattern's live cells' box in place of one.
#pragma once

#include "engine/engine.hpp"

namespace halocell::simulation {

struct Scene {
  /// With the size of that box, and its place on the plane.
  Problem problem;
  /// On a plane, a box may reach beyond the grid.
  TileSource source;
};

/// `source` gives the cells of the problem's own grid, or of the live box if there is one.
Scene scene_of(Problem problem, const std::optional<LiveBox>& live, const TileSource& source);

/// Collective, as read_on_root() is.
void look_on_root(engine::Engine& engine, const std::function<void(const Scene&)>& look);

}  // namespace halocell::simulation
