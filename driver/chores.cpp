#include "driver/chores.hpp"

#include <set>

#include "driver/output_checks.hpp"
#include "driver/snapshot_reading.hpp"

namespace halocell {
namespace {

namespace fs = std::filesystem;
using enum OutputFormat;

/// The mean number of steps from one look at the cells to the next, or 0 if there are none.
Index looked_at_every(const OutputRequest& request, const Problem& problem) {
  std::set<Index> spacings{frame_spacing(request, problem.steps), space_time_spacing(request, problem, problem.steps)};
  if (request.measures()) {
    spacings.insert(std::max<Index>(request.schedule().spacing(problem.steps) / (request.stops.longest_period + 1), 1));
  }
  spacings.erase(0);
  return spacings.empty() ? 0 : *spacings.begin();
}

void add_chores(const fs::path& path, Index times, const OutputRequest& request, const Problem& problem,
                Chores& chores) {
  const Box window = window_of(request, problem).intersection(problem.grid());
  const auto add = [&](Index& sum, Index each) { sum += std::min(each, kMostGenerations / times) * times; };
  const OutputFormat format = format_of(path);
  if (format == kH5) add(chores.snapshot_bytes, problem.packed_bytes());
  if (format == kNpy || format == kXdmf) add(chores.array_cells, array_bytes(problem, window));
  if (format == kRle) add(chores.pattern_output_cells, window.cells());
  if (format == kPng && !window.empty()) add(chores.picture_pixels, DensityMap::pixels(window, request.picture_side));
}

}  // namespace

Chores chores_of(const Setup& setup, const OutputRequest& request) {
  const Problem& problem = setup.problem;
  check_measurements(request, problem);
  check_pictures(request, problem);
  Chores chores{.stats_every = looked_at_every(request, problem)};
  if (request.checkpoint) {
    chores.snapshot_bytes = problem.packed_bytes();  // The one at the end.
    chores.checkpoint_every_seconds = request.checkpoint->every_seconds.value_or(0);
  }
  if (const CheckpointReader* input = input_checkpoint(setup)) {
    chores.snapshot_bytes += checkpoint_bytes(input->header());
  } else if (setup.pattern && setup.pattern->header().frame_is_exact) {
    chores.array_cells = array_bytes(problem, setup.pattern->header().frame);
  } else if (setup.input) {
    chores.pattern_input_bytes = static_cast<Index>(fs::file_size(*setup.input));
  }
  for (const fs::path& path : request.files) {
    const Index rows =
        is_space_time(path, problem) ? problem.steps / space_time_spacing(request, problem, problem.steps) + 1 : 1;
    add_chores(path, rows, request, problem, chores);
  }
  if (request.frames)
    add_chores(*request.frames, problem.steps / frame_spacing(request, problem.steps) + 1, request, problem, chores);
  return chores;
}

}  // namespace halocell
