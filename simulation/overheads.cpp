// The work that a run's input and outputs add to its stepping, for a forecast.
#include <set>

#include "io/rasters/raster.hpp"
#include "simulation/analyses/analysis_request.hpp"
#include "simulation/checkpoint/snapshot.hpp"
#include "simulation/forecasting.hpp"
#include "simulation/outputs/formats.hpp"
#include "simulation/outputs/outputs.hpp"

namespace halocell::simulation {
namespace {

namespace fs = std::filesystem;

/// The mean distance between the looks at a run of `steps`: `every`, unless there are so many in a decade.
Index mean_spacing(Index every, Index per_decade, Index steps) {
  if (per_decade == 0) return every;
  const Trigger trigger = Trigger::per_decade(per_decade);
  Index count = 1;
  for (Index step = trigger.after(0); step < steps; step = trigger.after(step)) ++count;
  return ceil_div(std::max<Index>(steps, 1), count);
}

/// The mean number of steps from one look at the cells to the next, or 0 if there are none.
Index looked_at_every(const Outputs& request, const Problem& problem) {
  std::set<Index> spacings{frame_spacing(request, problem.steps), space_time_spacing(request, problem, problem.steps)};
  if (request.measures()) {
    const Index spacing = mean_spacing(request.stats_every, request.stats_per_decade, problem.steps);
    spacings.insert(std::max<Index>(spacing / (request.stops.longest_period + 1), 1));
  }
  spacings.insert(mean_spacing(request.analyses.every, request.analyses.per_decade, problem.steps));
  spacings.erase(0);
  return spacings.empty() ? 0 : *spacings.begin();
}

void add_overheads(const fs::path& path, Index times, const Outputs& request, const Problem& problem,
                   Overheads& overheads) {
  const Box window = window_of(request, problem).intersection(problem.grid());
  const auto add = [&](Index& sum, Index each) { sum += std::min(each, kMaxGenerations / times) * times; };
  const OutputFormat& format = format_of(path);
  if (is_snapshot(path)) return add(overheads.snapshot_bytes, problem.packed_bytes());
  if (format.is_run_length) return add(overheads.pattern_output_cells, window.cells());
  if (!format.is_picture()) return add(overheads.array_cells, array_bytes(problem, window));
  if (!window.empty()) add(overheads.picture_pixels, priced_pixels(path, request, problem));
}

}  // namespace

Overheads overheads_of(const Setup& setup, const Outputs& request) {
  const Problem& problem = setup.problem;
  check_measurements(request, problem);
  check_cell_files(request, problem);
  check_analyses(request, problem);
  Overheads overheads{.stats_every = looked_at_every(request, problem)};
  if (request.checkpoint) {
    overheads.snapshot_bytes = request.checkpoint.at_end ? problem.packed_bytes() : 0;
    overheads.checkpoint_every_seconds = request.checkpoint.every_seconds.value_or(0);
  }
  if (const io::CheckpointReader* input = input_checkpoint(setup)) {
    overheads.snapshot_bytes += io::checkpoint_bytes(input->header());
  } else if (setup.pattern && setup.pattern->header().frame_is_exact) {
    overheads.array_cells = array_bytes(problem, setup.pattern->header().frame);
  } else if (setup.has_boxed_soup() && setup.soup->box->symmetry != SoupBox{}.symmetry) {
    // Finding a cell's image takes about as long as reading a byte of a pattern.
    overheads.pattern_input_bytes = Box::of_size(setup.soup->box->size).cells() * problem.replica_count();
  } else if (setup.has_boxed_soup()) {
    overheads.array_cells = Box::of_size(setup.soup->box->size).cells() * problem.replica_count();
  } else if (setup.input) {
    overheads.pattern_input_bytes = static_cast<Index>(fs::file_size(io::raster_file(setup.input->native())));
  }
  for (const LayerFile& file : setup.layers) {
    const Index frames = file.frame_at(setup.start_generation + problem.steps) - file.frame_at(setup.start_generation);
    // Each frame but the first is read twice: to check it, and when its time comes.
    overheads.array_cells += problem.replica_cells() * (1 + 2 * frames) * Index{sizeof(double)};
  }
  for (const fs::path& path : request.files)
    add_overheads(path, looks_for(path, request, problem), request, problem, overheads);
  if (request.frames)
    add_overheads(*request.frames, problem.steps / frame_spacing(request, problem.steps) + 1, request, problem,
                  overheads);
  const Index spacing = mean_spacing(request.analyses.every, request.analyses.per_decade, problem.steps);
  price_analyses(request, problem, spacing > 0 ? ceil_div(problem.steps, spacing) + 1 : 1, overheads);
  return overheads;
}

}  // namespace halocell::simulation
