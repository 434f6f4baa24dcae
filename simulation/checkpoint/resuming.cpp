// Whether a run is the one that a checkpoint is of, and what it takes from there.
#include <fmt/ranges.h>

#include "base/text.hpp"
#include "rules/golly/background.hpp"
#include "simulation/checkpoint/checkpointer.hpp"
#include "simulation/checkpoint/snapshot.hpp"
#include "simulation/written_layers.hpp"

namespace halocell::simulation {
namespace {

/// The first release stored an unbounded pattern as the grid that it had made for those steps.
void migrate_automatic_grid(io::CheckpointHeader& found, const Setup& setup, const io::RunIdentity& wanted,
                            const std::string& name) {
  const Problem& problem = setup.problem;
  if (!problem.plane || found.role != io::CheckpointHeader::Role::kUnknown || found.steps > kLongestSide) return;
  const Point margin = problem.reach(problem.steps + 1 - found.steps);
  io::RunIdentity& run = found.run;
  if (run.grid.size != problem.size - margin * 2 ||
      run.input != input_at(wanted.input, setup.offset - margin, run.dimensions))
    return;
  const bool has_measured =
      found.kept.stats.bytes > 0 || !found.kept.measurements.empty() || !found.kept.space_time.empty();
  if (has_measured || problem.has_fields() || rules::next_among_equals(*problem.rule, 0) != 0) {
    throw InputError(
        "{0} is from the first release, which ran an unbounded pattern on a grid of {1}, with room for {2}. To go on "
        "there, give --size {1}",
        name, format_extents(run.grid.size, run.dimensions), counted(found.steps, "step"));
  }
  run.plane = Plane{problem.plane->corner + margin};
  run.input = wanted.input;
}

}  // namespace

Setup with_resumed_seeds(Setup setup, const std::filesystem::path& checkpoint, const comm::World& world) {
  if (!setup.seeds_are_open) return setup;
  std::vector<std::uint64_t> seeds;
  world.on_root([&] {
    const std::optional<io::CheckpointHeader> header = io::peek_checkpoint(checkpoint);
    if (!header || header->run.replicas.empty()) return;
    for (const auto& replica : with_origin(checkpoint.string(), [&] { return header->run.stored_replicas(); }))
      seeds.push_back(replica.seed);
  });
  seeds = world.all_gather_values(seeds).front();
  std::vector<Replica> replicas = *setup.problem.replicas;
  if (seeds.size() != replicas.size()) return setup;
  for (std::size_t z = 0; z < seeds.size(); ++z) replicas[z].seed = seeds[z];
  setup.problem.set_replicas(std::move(replicas));
  if (setup.soup) setup.soup->seed = setup.problem.seed;
  return setup;
}

io::CheckpointHeader fit_to_resume(io::CheckpointHeader found, const Setup& setup, const io::RunIdentity& wanted,
                                   const std::string& name) {
  migrate_automatic_grid(found, setup, wanted, name);
  recognise_written_layers(setup, wanted, found.run);
  if (const std::vector<std::string> list = io::differences(found.run, wanted); !list.empty()) {
    throw InputError("{} is a checkpoint of another problem: {}", name, fmt::join(list, "; "));
  }
  if (found.steps_done() > setup.problem.steps) {
    throw InputError("{} is already {} from the start, past --steps {}", name, counted(found.steps_done(), "step"),
                     setup.problem.steps);
  }
  return found;
}

}  // namespace halocell::simulation
