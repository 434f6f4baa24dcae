// Pictures of a simulation as it stands. A call that is given one, or a world, is collective.
#pragma once

#include "engine/engine.hpp"
#include "io/images/png.hpp"
#include "simulation/outputs/output_request.hpp"

namespace halocell::simulation {

/// What a picture or a file shows: the grid, or on a plane the box of the live cells.
struct Scene {
  /// With the size of what is shown, and its place on the plane.
  Problem problem;
  /// On a plane, a box may reach beyond the grid.
  TileSource source;
};

/// `source` gives the cells of the problem's own grid, or of the live box if there is one.
Scene scene_of(Problem problem, const std::optional<LiveBox>& live, const TileSource& source);

/// Collective, as read_on_root() is.
void look_on_root(engine::Engine& engine, const std::function<void(const Scene&)>& look);

/// What the picture of a C++ rule is of.
struct Shown {
  int quantity = 0;
  std::optional<ValueRange> range;
};

/// By default the rule's PICTURE, or else its first field. Throws InputError for a name that the rule lacks.
Shown shown_by(const Outputs& request, const FieldRule& rule);

/// Or else it shows states, as it does those of a C++ rule that gives them colours.
bool shows_values(const Outputs& request, const Problem& problem);

/// The window is one slice of the grid. For a C++ rule, before it gets its colours.
ValueMap take_values(const Outputs& request, const Box& window, engine::Engine& engine);
io::Picture take_picture(const Outputs& request, const Box& window, engine::Engine& engine);

void save_picture(const std::filesystem::path& path, const io::Picture& picture, const comm::World& world);

}  // namespace halocell::simulation
