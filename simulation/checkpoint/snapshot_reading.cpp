// Reads an .h5 file's cells, and finds any damage to them. A call that is given a world or a simulation is collective.
#include "engine/tiles.hpp"
#include "io/checkpoint/checkpoint_pattern.hpp"
#include "io/record/record_json.hpp"
#include "plan/field_tile.hpp"
#include "simulation/checkpoint/snapshot.hpp"

namespace halocell::simulation {
namespace {

void check_totals(const io::CheckpointReader& file, const Totals& found, const comm::World& world) {
  world.agree([&] {
    const Totals& wanted = file.header().totals;
    check_checksum(file, found.checksum, wanted.checksum);
    if (found != wanted)
      throw InputError("{} is damaged: its population is not that of its cells", file.path().string());
  });
}

}  // namespace

void check_checksum(const io::CheckpointReader& file, std::uint64_t found, std::uint64_t wanted) {
  if (found == wanted) return;
  throw InputError("{} is damaged: its cells have the checksum {}, not {}", file.path().string(),
                   io::format_checksum(found), io::format_checksum(wanted));
}

const io::CheckpointReader* input_checkpoint(const Setup& setup) {
  const auto* pattern = dynamic_cast<const io::CheckpointPattern*>(setup.pattern.get());
  return pattern != nullptr ? &pattern->file() : nullptr;
}

bool starts_as_checkpoint(const Setup& setup) {
  const io::CheckpointReader* input = input_checkpoint(setup);
  if (input == nullptr) return false;
  const io::RunIdentity& run = input->header().run;
  const Problem& problem = setup.problem;
  const bool in_place = problem.plane ? run.plane && run.plane->corner == problem.plane->corner + setup.offset
                                      : run.grid.size == problem.size && setup.offset == Point{};
  return in_place && run.dimensions == problem.dimensions() && run.states == problem.rule->states() &&
         run.fields == fields_of(*problem.rule);
}

void load_snapshot(const io::CheckpointReader& file, const std::optional<Plane>& plane, engine::Engine& engine) {
  const comm::World& world = engine.world();
  const io::RunIdentity& run = file.header().run;
  const Problem& problem = engine.plan().problem();
  const Point offset = problem.plane ? plane->corner - problem.plane->corner : Point{};
  if (problem.plane) check_snapshot(file, world);
  std::optional<InputError> bad_value;
  world.patiently([&] {
    world.agree([&] {
      if (problem.plane && plane->background != 0) engine.fill(plane->background);
      for (const Box& box : engine.owned_boxes()) {
        for_each_band(box.shifted(offset * -1).intersection(Box::of_size(run.grid.size)), run.format(),
                      [&](const Box& band) {
                        const Tile tile = file.read(band);
                        try {
                          if (const FieldRule* fields = engine.plan().fields()) check_fields(tile, *fields);
                        } catch (const InputError& cause) {
                          bad_value = cause;
                        }
                        offset == Point{} ? engine.write(tile) : engine.write(tile.shifted(offset));
                      });
      }
    });
  });
  // Damage comes first, as it may be the cause.
  if (!problem.plane) check_totals(file, engine.totals(), world);
  world.agree([&] {
    if (bad_value) throw InputError("{}: {}", file.path().string(), bad_value->what());
  });
}

void check_snapshot(const io::CheckpointReader& file, const comm::World& world) {
  Totals totals;
  world.patiently([&] {
    world.agree([&] {
      Index count = 0;
      for_each_band(Box::of_size(file.header().run.grid.size), file.header().run.format(), [&](const Box& band) {
        if (count++ % world.size() == world.rank())
          totals = engine::combined(totals, engine::totals_of(file.read(band), band));
      });
    });
  });
  engine::sum_over_ranks({&totals, 1}, world);
  check_totals(file, totals, world);
}

void check_snapshot_window(const io::CheckpointReader& file, const Box& window) {
  const auto [parts, checksums] = file.read_parts();
  parts.for_each(window, [&, &wanted = checksums](Index part, const Box& cells) {
    Totals totals;
    for_each_band(cells, file.header().run.format(), [&](const Box& band) {
      totals = engine::combined(totals, engine::totals_of(file.read(band), band));
    });
    check_checksum(file, totals.checksum, wanted[part]);
  });
}

}  // namespace halocell::simulation
