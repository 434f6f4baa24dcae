#include "simulation/outputs/output_request.hpp"

#include <bit>
#include <numeric>

#include "base/error.hpp"
#include "base/text.hpp"
#include "compiler/ir/field_rule.hpp"
#include "plan/density.hpp"
#include "simulation/outputs/formats.hpp"

namespace halocell::simulation {

namespace fs = std::filesystem;

Trigger stats_trigger(const Outputs& request) {
  return request.stats_per_decade > 0 ? Trigger::per_decade(request.stats_per_decade)
                                      : Trigger::every(request.stats_every);
}

std::vector<fs::path*> written_files(Outputs& request) {
  std::vector<fs::path*> paths(request.files.size());
  std::iota(paths.begin(), paths.end(), request.files.data());
  for (std::optional<fs::path>* path : {&request.stats, &request.plot, &request.frames, &request.record}) {
    if (*path) paths.push_back(&**path);
  }
  return paths;
}

bool writes_snapshots(const Outputs& request) {
  return request.checkpoint || std::ranges::any_of(request.files, is_snapshot);
}

Box window_of(const Outputs& request, const Problem& problem) {
  if (request.window.empty()) return problem.grid();
  const std::size_t axes = request.window.size() / 2;
  Box window = Box::of_size({1, 1, problem.size[kZ]});
  for (std::size_t axis = 0; axis < axes; ++axis) {
    window.low[axis] = request.window[axis];
    window.high[axis] = window.low[axis] + request.window[axes + axis];
  }
  return window;
}

Index array_bytes(const Problem& problem, const Box& window) {
  return window.cells() * std::max(packed_cell_bytes(fields_of(*problem.rule)), 1);
}

Box pictured(const Outputs& request, const Problem& problem) {
  const Box window = window_of(request, problem);
  return window.slice(window.low[kZ] + window.extent(kZ) / 2);
}

Index frame_spacing(const Outputs& request, Index steps) {
  return request.frames ? request.frames_every.value_or(std::max<Index>(steps / 100, 1)) : 0;
}

Index looks_for(const fs::path& path, const Outputs& request, const Problem& problem) {
  return is_space_time(path, problem) ? problem.steps / space_time_spacing(request, problem, problem.steps) + 1 : 1;
}

Index priced_pixels(const fs::path& /*path*/, const Outputs& request, const Problem& problem) {
  const Box window = window_of(request, problem).intersection(problem.grid());
  return window.empty() ? 0 : DensityMap::pixels(window, request.picture_size);
}

fs::path frame_path(const fs::path& name, Index generation) {
  return fs::path(name).replace_filename(
      fmt::format("{}-{:08}{}", name.stem().string(), generation, name.extension().string()));
}

bool is_space_time(const fs::path& path, const Problem& problem) {
  return problem.dimensions() == 1 && format_of(path).is_picture();
}

Index space_time_spacing(const Outputs& request, const Problem& problem, Index steps) {
  if (std::ranges::none_of(request.files, [&](const fs::path& path) { return is_space_time(path, problem); })) return 0;
  return static_cast<Index>(std::bit_ceil(static_cast<std::uint64_t>(steps / request.picture_size + 1)));
}

}  // namespace halocell::simulation
