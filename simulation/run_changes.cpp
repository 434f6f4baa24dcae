// The part of Run that changes its problem between steps: its parameters, and an unbounded pattern's grid.
#include "base/text.hpp"
#include "simulation/run.hpp"
#include "simulation/setup/stages.hpp"
#include "simulation/window_values.hpp"
#include "simulation/written_layers.hpp"

namespace halocell::simulation {

void Run::set_parameters(const std::vector<Parameters>& values) {
  const Plan& plan = engine().plan();
  ParameterChange change;
  world_.agree([&] {
    change = changes_.weigh(plan, values);
    for (const Index z : change.replicas) {
      const std::optional<Ending>& ending = record_.endings[z];
      if (!ending) continue;
      throw InputError("{} ended at generation {}, and keeps its parameters",
                       record_.problem.replicas ? fmt::format("replica {}", z) : "the run", ending->generation);
    }
  });
  if (change.replicas.empty()) return;
  change.needs_kernel ? change_kernel(change.problem) : engine().take_parameters(change.problem);
  share_rules(change.problem, record_.problem);
  share_rules(change.problem, setup_.problem);
  record_.parameters_changed_at = record_.generation;
  for (const auto& observer : observers_) observer->take_parameters(change.replicas);
}

void Run::change_kernel(const Problem& changed) {
  const std::string kernel = record_.kernel;
  const std::vector<Tile> tiles = carried_cells(engine(), changed);
  const KeptLayers written(engine());
  make_engine(changed, record_.split);
  for (const Tile& tile : tiles) engine().write(tile);
  engine().set_generation(record_.generation);
  load_layers(setup_, record_.generation, std::nullopt, engine());
  written.restore(engine());
  for (Index z = 0; changed.replicas && z < changed.replica_count(); ++z) {
    if (record_.endings[z]) engine().hold(changed.replica_box(z));
  }
  if (record_.kernel != kernel) reporter_.note("kernel " + engine().plan().describe_kernel());
}

Problem Run::around(Problem problem, const Point& size, const Point& corner) const {
  constexpr Index kFewestSteps = 32;
  // Moves get rarer as they get dearer.
  problem.steps = std::max({setup_.problem.steps, kFewestSteps / problem.rule->reach(),
                            std::ranges::max(size) / 8 / problem.rule->reach(), Index{1}});
  Box room;
  world_.agree([&] { room = room_to_grow(problem, Box::of_size(size)); });
  problem.size = room.size();
  problem.plane->corner = corner + room.low;
  return problem;
}

Index Run::make_room(Index generations) {
  constexpr Index kWorthwhileSteps = 8;
  if (!is_endless() || !record_.problem.plane) return generations;
  const auto room = [&] { return std::min(engine().room_left(), generations); };
  const Index wanted = std::min(generations, std::max<Index>(kWorthwhileSteps / record_.problem.rule->reach(), 1));
  if (const Index sure = room(); sure >= wanted) return sure;
  try {
    const LiveBox live = engine().live_box().value();
    if (const Index exact = room(); exact >= wanted) return exact;
    const Problem larger = around(record_.problem, live.box.size(), live.plane.corner);
    const Point shift = live.plane.corner - larger.plane->corner;
    std::vector<Tile> tiles;
    for_each_band(Box::of_size(live.box.size()), larger.format(),
                  [&](const Box& band) { tiles.push_back(tile_on_every_rank(engine(), band).shifted(shift)); });
    make_engine(larger);
    if (live.plane.background != 0) engine().fill(live.plane.background);
    for (const Tile& tile : tiles) engine().write(tile);
    engine().set_generation(record_.generation);
    return std::min(larger.steps, generations);
  } catch (const InputError&) {
    break_off(std::current_exception());
    return generations;
  }
}

}  // namespace halocell::simulation
