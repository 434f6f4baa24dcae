// The work that a run's input and outputs add to its stepping, for a forecast.
#include <set>

#include "simulation/checkpoint/snapshot.hpp"
#include "simulation/forecasting.hpp"
#include "simulation/outputs/formats.hpp"
#include "simulation/outputs/outputs.hpp"

namespace halocell::simulation {
namespace {

namespace fs = std::filesystem;

/// The mean distance between the measurements of a run of `steps`.
Index stats_spacing(const Outputs& request, Index steps) {
  if (request.stats_per_decade == 0) return request.stats_every;
  const Trigger trigger = stats_trigger(request);
  Index count = 1;
  for (Index step = trigger.after(0); step < steps; step = trigger.after(step)) ++count;
  return ceil_div(std::max<Index>(steps, 1), count);
}

/// The mean number of steps from one look at the cells to the next, or 0 if there are none.
Index looked_at_every(const Outputs& request, const Problem& problem) {
  std::set<Index> spacings{frame_spacing(request, problem.steps), space_time_spacing(request, problem, problem.steps)};
  if (request.measures()) {
    spacings.insert(std::max<Index>(stats_spacing(request, problem.steps) / (request.stops.longest_period + 1), 1));
  }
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
  Overheads overheads{.stats_every = looked_at_every(request, problem)};
  if (request.checkpoint) {
    overheads.snapshot_bytes = request.checkpoint.at_end ? problem.packed_bytes() : 0;
    overheads.checkpoint_every_seconds = request.checkpoint.every_seconds.value_or(0);
  }
  if (const io::CheckpointReader* input = input_checkpoint(setup)) {
    overheads.snapshot_bytes += io::checkpoint_bytes(input->header());
  } else if (setup.pattern && setup.pattern->header().frame_is_exact) {
    overheads.array_cells = array_bytes(problem, setup.pattern->header().frame);
  } else if (setup.input) {
    overheads.pattern_input_bytes = static_cast<Index>(fs::file_size(*setup.input));
  }
  for (const fs::path& path : request.files)
    add_overheads(path, looks_for(path, request, problem), request, problem, overheads);
  if (request.frames)
    add_overheads(*request.frames, problem.steps / frame_spacing(request, problem.steps) + 1, request, problem,
                  overheads);
  return overheads;
}

}  // namespace halocell::simulation
