// The cells that files are written of: a grid, or an unbounded pattern's live cells' box in place of one.
#include "engine/tiles.hpp"
#include "simulation/outputs/pictures.hpp"

namespace halocell::simulation {

Scene scene_of(Problem problem, const std::optional<LiveBox>& live, const TileSource& source) {
  if (!live) return {problem, source};
  problem.size = live->box.size();
  problem.plane = live->plane;
  return {problem, [source, live = *live, format = problem.format()](const Box& box) {
            Tile tile(box, format);
            if (const Box within = box.shifted(live.box.low).intersection(live.box); !within.empty()) {
              Tile part = source(within).shifted(live.box.low * -1);
              part.swap_with_zero(live.plane.background);
              tile.add(part);
            }
            tile.swap_with_zero(live.plane.background);
            return tile;
          }};
}

void look_on_root(engine::Engine& engine, const std::function<void(const Scene&)>& look) {
  const std::optional<LiveBox> live = engine.live_box();
  engine::read_on_root(engine,
                       [&](const TileSource& source) { look(scene_of(engine.plan().problem(), live, source)); });
}

}  // namespace halocell::simulation
