#include "model/automaton/job.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace halocell::model {

Job job_of(const Record& record) {
  const Layout layout{.blocks = record.placement.devices(),
                      .split = record.split,
                      .halo_depth = record.halo_depth,
                      .overlap = record.overlap,
                      .config = record.config,
                      .as_fields = record.kernel == "fields"};
  return {record.problem, layout, record.placement, record.overheads};
}

std::string describe(const Job& job) {
  const Problem& problem = job.problem;
  const Placement& placement = job.placement;
  std::string text =
      fmt::format("{} {} {}", problem.rule->name(), format_extents(problem.replica_size(), problem.dimensions()),
                  format_boundaries(problem.boundaries, problem.dimensions()));
  if (problem.replicas) text += fmt::format(", {} replicas", problem.replica_count());
  if (job.layout.split) {
    text += fmt::format(", {} of {}", format_split(*job.layout.split, problem), placement.processors);
  }
  if (job.layout.halo_depth) text += fmt::format(", depth {}", *job.layout.halo_depth);
  if (placement.devices() > 1 && job.layout.overlap == false) text += ", no overlap";
  if (placement.ranks > 1) text += fmt::format(", {} ranks", placement.ranks);
  return text;
}

}  // namespace halocell::model
