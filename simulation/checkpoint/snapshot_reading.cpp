#include "simulation/checkpoint/snapshot_reading.hpp"

#include "engine/tile_sums.hpp"
#include "io/checkpoint/checkpoint_pattern.hpp"
#include "io/record/record_json.hpp"
#include "plan/field_tile.hpp"

namespace halocell {
namespace {

void check_checksum(const CheckpointReader& file, std::uint64_t found, std::uint64_t wanted) {
  if (found == wanted) return;
  throw InputError("{} is damaged: its cells have the checksum {}, not {}", file.path().string(),
                   format_checksum(found), format_checksum(wanted));
}

void check_tally(const CheckpointReader& file, const Tally& found, const World& world) {
  world.agree([&] {
    const Tally& wanted = file.header().tally;
    check_checksum(file, found.checksum, wanted.checksum);
    if (found != wanted)
      throw InputError("{} is damaged: its population is not that of its cells", file.path().string());
  });
}

}  // namespace

const CheckpointReader* input_checkpoint(const Setup& setup) {
  const auto* pattern = dynamic_cast<const CheckpointPattern*>(setup.pattern.get());
  return pattern != nullptr ? &pattern->file() : nullptr;
}

bool starts_as_checkpoint(const Setup& setup) {
  const CheckpointReader* input = input_checkpoint(setup);
  if (input == nullptr) return false;
  const RunIdentity& run = input->header().run;
  const Problem& problem = setup.problem;
  const bool in_place = problem.plane ? run.plane && run.plane->corner == problem.plane->corner + setup.offset
                                      : run.grid.size == problem.size && setup.offset == Point{};
  return in_place && run.dimensions == problem.dimensions() && run.states == problem.rule->states() &&
         run.fields == fields_of(*problem.rule);
}

void load_snapshot(const CheckpointReader& file, const std::optional<Plane>& plane, Simulation& simulation) {
  const World& world = simulation.world();
  const RunIdentity& run = file.header().run;
  const Problem& problem = simulation.plan().problem();
  const Point offset = problem.plane ? plane->corner - problem.plane->corner : Point{};
  if (problem.plane) check_snapshot(file, world);
  std::optional<InputError> bad_value;
  world.without_deadline([&] {
    world.agree([&] {
      if (problem.plane && plane->background != 0) simulation.fill(plane->background);
      for (const Box& box : simulation.owned_boxes()) {
        for_each_band(box.shifted(offset * -1).intersection(Box::of_size(run.grid.size)), run.format(),
                      [&](const Box& band) {
                        const Tile tile = file.read(band);
                        try {
                          if (const FieldRule* fields = simulation.plan().fields()) check_fields(tile, *fields);
                        } catch (const InputError& cause) {
                          bad_value = cause;
                        }
                        offset == Point{} ? simulation.write(tile) : simulation.write(tile.shifted(offset));
                      });
      }
    });
  });
  // Damage comes first, as it may be the cause.
  if (!problem.plane) check_tally(file, simulation.tally(), world);
  world.agree([&] {
    if (bad_value) throw InputError("{}: {}", file.path().string(), bad_value->what());
  });
}

void check_snapshot(const CheckpointReader& file, const World& world) {
  Tally tally;
  world.without_deadline([&] {
    world.agree([&] {
      Index count = 0;
      for_each_band(Box::of_size(file.header().run.grid.size), file.header().run.format(), [&](const Box& band) {
        if (count++ % world.size() == world.rank()) tally = tally + tally_of(file.read(band), band);
      });
    });
  });
  sum_over_ranks({&tally, 1}, world);
  check_tally(file, tally, world);
}

void check_snapshot_window(const CheckpointReader& file, const Box& window) {
  const auto [parts, checksums] = file.read_parts();
  parts.for_each(window, [&, &wanted = checksums](Index part, const Box& cells) {
    Tally tally;
    for_each_band(cells, file.header().run.format(),
                  [&](const Box& band) { tally = tally + tally_of(file.read(band), band); });
    check_checksum(file, tally.checksum, wanted[part]);
  });
}

}  // namespace halocell
