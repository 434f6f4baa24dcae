// Gives a new simulation its first generation.
#include "plan/field_tile.hpp"
#include "simulation/checkpoint/snapshot.hpp"
#include "simulation/setup/stages.hpp"

namespace halocell::simulation {
namespace {

/// Whether the bit planes of a soup already are the cells that the rule's start would make of it.
bool is_its_own_start(const Setup& setup, const Plan& plan) {
  const FieldProgram& program = plan.fields()->program();
  const auto holds = [](const Field& field, int value) {
    return !field.range || field.range->contains({value, value});
  };
  return setup.soup && !plan.format().whole_words && !program.has_start && !program.has_from_state &&
         holds(program.fields.front(), 1) &&
         std::ranges::all_of(program.fields, [&](const Field& field) { return holds(field, 0); });
}

/// The pattern is read once for all of a block's replicas, unless it has a slice for each.
void load_pattern(const Setup& setup, engine::Engine& engine) {
  const bool shared = setup.problem.replicas && setup.pattern->header().frame.extent(kZ) <= 1;
  const FieldSet given = setup.pattern->header().given_fields;
  const TileSink take = [&](Tile tile) {
    if (!setup.pattern->header().frame_is_exact) tile.swap_with_zero(setup.background);
    if (const FieldRule* fields = engine.plan().fields()) {
      with_origin(setup.input->string(),
                  [&] { given == 0 ? check_states(tile, *fields) : check_fields(tile, *fields, given); });
    }
    engine.write_start(tile, shared, given);
  };
  std::vector<Box> done;
  for (const Box& owned : engine.owned_boxes()) {
    const Box box = shared ? owned.slice(0) : owned;
    if (std::ranges::count(done, box) == 0) setup.pattern->read(*setup.problem.rule, setup.offset, box, take);
    done.push_back(box);
  }
}

}  // namespace

void load_start(const Setup& setup, engine::Engine& engine) {
  const comm::World& world = engine.world();
  if (const io::CheckpointReader* input = input_checkpoint(setup)) {
    if (starts_as_checkpoint(setup)) return load_snapshot(*input, input->header().run.plane, engine);
    check_snapshot(*input, world);
  }
  world.agree([&] {
    if (setup.soup) engine.seed(*setup.soup);
    if (setup.background != 0) engine.fill(setup.background);
    if (setup.pattern) load_pattern(setup, engine);
    const FieldSet given = setup.pattern ? setup.pattern->header().given_fields : 0;
    if (given == all_of(fields_of(*setup.problem.rule)) || is_its_own_start(setup, engine.plan())) return;
    engine.start_fields({.has_states = (setup.soup || setup.pattern) && given == 0, .kept_fields = given});
  });
  engine.live_box();  // A start that fills the plane is refused before it is stepped.
}

}  // namespace halocell::simulation
