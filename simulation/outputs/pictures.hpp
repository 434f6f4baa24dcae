// Pictures of a simulation as it stands. A call that is given an engine is collective.
#pragma once

#include "engine/engine.hpp"
#include "simulation/outputs/shown.hpp"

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

/// The window is one slice of the grid, or on a plane of any box.
io::Sketch take_sketch(const Outputs& request, const Box& window, engine::Engine& engine);
/// These two are of what pictured() gives for the scene. Only the first rank is sure to get it.
io::Sketch take_sketch(const Outputs& request, engine::Engine& engine);
/// For a rule of states.
io::Sketch take_sketch(const Outputs& request, const Scene& scene);

/// For the first rank: a picture, or a film of one frame. A problem with a georeference gets a world file too.
void write_sketch(const std::filesystem::path& path, const Outputs& request, const io::Look& look,
                  const io::Sketch& sketch, const Problem& problem, const Box& window);

/// A picture of any values, in the request's style. They are one for each pixel of DensityMap(window,
/// request.picture_size), and count on the first rank. The window is one slice of the grid.
void save_map(const std::filesystem::path& path, const Outputs& request, engine::Engine& engine, const Box& window,
              const ValueMap& values, const std::string& title, const std::optional<ValueRange>& usual_range);

}  // namespace halocell::simulation
