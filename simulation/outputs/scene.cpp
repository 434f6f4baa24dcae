#include "simulation/outputs/scene.hpp"

#include "engine/tile_service.hpp"

namespace halocell {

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

void look_on_root(Simulation& simulation, const std::function<void(const Scene&)>& look) {
  const std::optional<LiveBox> live = simulation.live_box();
  read_on_root(simulation,
               [&](const TileSource& source) { look(scene_of(simulation.plan().problem(), live, source)); });
}

}  // namespace halocell
