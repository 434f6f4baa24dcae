// Gives a new simulation its first generation.
#include <map>

#include "plan/field_tile.hpp"
#include "simulation/checkpoint/snapshot.hpp"
#include "simulation/setup/boxed_soup.hpp"
#include "simulation/setup/stages.hpp"

namespace halocell::simulation {
namespace {

/// Whether the bit planes of a soup already are the cells that the rule's start would make of it.
bool is_its_own_start(const Setup& setup, const Plan& plan) {
  const FieldProgram& program = plan.fields()->program();
  const auto holds = [](const Field& field, int value) {
    return !field.range || field.range->contains({value, value});
  };
  return setup.soup && !setup.soup->box && !plan.format().whole_words && !program.has_start &&
         !program.has_from_state && holds(program.fields.front(), 1) &&
         std::ranges::all_of(program.fields, [&](const Field& field) { return holds(field, 0); });
}

/// Reads what lies in the box, and checks it.
void read_pattern(const Setup& setup, const Box& box, const TileSink& sink) {
  const FieldSet given = setup.pattern->header().given_fields;
  setup.pattern->read(*setup.problem.rule, setup.offset, box, [&](Tile tile) {
    if (!setup.pattern->header().frame_is_exact) tile.swap_with_zero(setup.background);
    if (const FieldRule* fields = as_field_rule(*setup.problem.rule)) {
      with_origin(setup.input->string(),
                  [&] { given == 0 ? check_states(tile, *fields) : check_fields(tile, *fields, given); });
    }
    sink(tile);
  });
}

/// An input is read once for all of a block's replicas that start from it, unless it has cells for each.
void load_pattern(const Setup& setup, engine::Engine& engine) {
  const Problem& problem = setup.problem;
  const FieldSet given = setup.pattern->header().given_fields;
  const bool is_shared = problem.replicas && replicas_in_input(setup) == 0;
  for (const Box& owned : engine.owned_boxes()) {
    if (!is_shared) {
      read_pattern(setup, owned, [&](const Tile& tile) { engine.write_start(tile, given); });
      continue;
    }
    std::map<std::string, std::vector<Index>> slices;
    for (Index z = owned.low[kZ]; z < owned.high[kZ]; z += problem.replica_depth())
      slices[problem.replica(problem.replica_at(z)).input].push_back(z);
    Box box = owned;
    box.low[kZ] = 0;
    box.high[kZ] = problem.replica_depth();
    for (const auto& [input, firsts] : slices) {
      read_pattern(input.empty() ? setup : setup.from_input(input), box,
                   [&, &all = firsts](const Tile& tile) { engine.write_start(tile, given, all); });
    }
  }
}

void load_boxed_soup(const Setup& setup, engine::Engine& engine) {
  const Problem& problem = setup.problem;
  for (const Box& owned : engine.owned_boxes()) {
    if (!problem.replicas) {
      BoxedSoup(*setup.soup).read(*problem.rule, setup.offset, owned, [&](const Tile& tile) {
        engine.write_start(tile, 0);
      });
      continue;
    }
    for (Index z = owned.low[kZ]; z < owned.high[kZ]; z += problem.replica_depth()) {
      const Replica replica = problem.replica(problem.replica_at(z));
      BoxedSoup({replica.soup.value_or(setup.soup->density), replica.seed, setup.soup->box})
          .read(*problem.rule, setup.offset + Point{0, 0, z}, owned,
                [&](const Tile& tile) { engine.write_start(tile, 0); });
    }
  }
}

}  // namespace

void load_start(const Setup& setup, engine::Engine& engine) {
  const comm::World& world = engine.world();
  engine.set_generation(setup.start_generation);
  load_layers(setup, setup.start_generation, std::nullopt, engine);
  if (const io::CheckpointReader* input = input_checkpoint(setup)) {
    if (starts_as_checkpoint(setup)) return load_snapshot(*input, input->header().run.plane, engine);
    check_snapshot(*input, world);
  }
  world.agree([&] {
    if (setup.soup) setup.soup->box ? load_boxed_soup(setup, engine) : engine.seed(*setup.soup);
    if (setup.background != 0) engine.fill(setup.background);
    if (setup.pattern) load_pattern(setup, engine);
    const FieldSet given = setup.pattern ? setup.pattern->header().given_fields : 0;
    if (given == all_of(fields_of(*setup.problem.rule)) || is_its_own_start(setup, engine.plan())) return;
    engine.start_fields({.has_states = (setup.soup || setup.pattern) && given == 0, .kept_fields = given});
  });
  engine.live_box();  // A start that fills the plane is refused before it is stepped.
}

}  // namespace halocell::simulation
