#include "simulation/outputs/output_request.hpp"

#include <bit>
#include <numeric>

#include "base/error.hpp"
#include "base/text.hpp"
#include "compiler/ir/field_rule.hpp"
#include "plan/density.hpp"
#include "simulation/analyses/analysis_request.hpp"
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
  for (std::optional<fs::path>* path : {&request.stats, &request.plot, &request.frames, &request.record,
                                        &request.estimates.table, &request.estimates.plot}) {
    if (*path) paths.push_back(&**path);
  }
  for (const auto& more : {analysis_tables(request.analyses), analysis_maps(request.analyses)})
    paths.insert(paths.end(), more.begin(), more.end());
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
  if (!problem.replicas) return window.slice(window.low[kZ] + window.extent(kZ) / 2);
  const Index depth = problem.replica_depth();
  const Index middle = request.window.size() == 6 ? window.low[kZ] + window.extent(kZ) / 2 : depth / 2;
  return window.slice(problem.replica_box(request.style.replica.value_or(0)).low[kZ] + middle % depth);
}

Index enlargement(const Outputs& request, Index longest_side, bool is_film) {
  constexpr Index kEasilySeen = 512;
  const Index usual =
      is_film || request.style.colour_bar ? std::min(kEasilySeen, request.picture_size) / longest_side : 1;
  // The size of an unbounded pattern is not known before the run.
  return std::max<Index>(std::min(request.style.enlarge.value_or(usual), kLongestEnlargedSide / longest_side), 1);
}

bool has_world_file(const fs::path& path, const Problem& problem) {
  return problem.georeference && !problem.plane && problem.dimensions() > 1 && format_of(path).write_picture != nullptr;
}

std::vector<fs::path> films_of(const Outputs& request) {
  std::vector<fs::path> films;
  std::ranges::copy_if(request.files, std::back_inserter(films), is_film);
  if (request.frames && is_film(*request.frames)) films.push_back(*request.frames);
  return films;
}

fs::path reel_path(const Outputs& request) { return fs::path(request.checkpoint.path) += ".frames"; }

Index frame_spacing(const Outputs& request, Index steps) {
  if (!request.frames && films_of(request).empty()) return 0;
  return request.frames_every.value_or(std::max<Index>(steps / 100, 1));
}

Index looks_for(const fs::path& path, const Outputs& request, const Problem& problem) {
  if (is_film(path)) return problem.steps / frame_spacing(request, problem.steps) + 1;
  return is_space_time(path, problem) ? problem.steps / space_time_spacing(request, problem, problem.steps) + 1 : 1;
}

Index priced_pixels(const fs::path& path, const Outputs& request, const Problem& problem) {
  const Box window = window_of(request, problem).intersection(problem.grid());
  if (window.empty()) return 0;
  const Index side =
      ceil_div(std::max(window.extent(kX), window.extent(kY)), DensityMap::scale_for(window, request.picture_size));
  const Index times = enlargement(request, side, is_film(path));
  const Index pixels = DensityMap::pixels(window, request.picture_size);
  // A film's frame takes from half to a few times as long as its PNG, by its contents.
  return pixels * (times * times + (request.style.background.empty() ? 0 : 1));
}

fs::path frame_path(const fs::path& name, Index generation) {
  return fs::path(name).replace_filename(
      fmt::format("{}-{:08}{}", name.stem().string(), generation, name.extension().string()));
}

bool is_space_time(const fs::path& path, const Problem& problem) {
  return problem.dimensions() == 1 && format_of(path).write_picture != nullptr;
}

Index space_time_spacing(const Outputs& request, const Problem& problem, Index steps) {
  if (std::ranges::none_of(request.files, [&](const fs::path& path) { return is_space_time(path, problem); })) return 0;
  return static_cast<Index>(std::bit_ceil(static_cast<std::uint64_t>(steps / request.picture_size + 1)));
}

}  // namespace halocell::simulation
