#include "driver/outputs.hpp"

#include <set>

#include "base/atomic_file.hpp"
#include "base/text.hpp"
#include "engine/tile_service.hpp"
#include "io/npy.hpp"
#include "io/png.hpp"
#include "io/rle.hpp"

namespace halocell {
namespace {

namespace fs = std::filesystem;

enum class Format { kRle, kNpy, kPng };

Format format_of(const fs::path& path) {
  const std::string extension = lower_case(path.extension().string());
  if (extension == ".rle") return Format::kRle;
  if (extension == ".npy") return Format::kNpy;
  if (extension == ".png") return Format::kPng;
  throw InputError("cannot tell what to write to {}: an output's name must end in .rle, .npy or .png", path.string());
}

void write_output(const fs::path& path, const OutputRequest& request, Simulation& simulation, Index generation) {
  const Problem& problem = simulation.plan().problem();
  const Box window = request.window.value_or(problem.grid());
  switch (format_of(path)) {
    case Format::kRle:
      return read_on_root(simulation,
                          [&](const TileSource& source) { write_rle(path, problem, generation, window, source); });
    case Format::kNpy:
      return read_on_root(simulation, [&](const TileSource& source) { write_npy(path, window, source); });
    case Format::kPng:
      const DensityMap map = simulation.density(window, request.picture_side);
      return simulation.world().agree([&] {
        if (simulation.world().is_root()) write_png(path, map);
      });
  }
}

}  // namespace

void check_outputs(const OutputRequest& request, const Setup& setup) {
  const Problem& problem = setup.problem;
  const Box window = request.window.value_or(problem.grid());
  if (window.empty() || !problem.grid().contains(window)) {
    throw InputError("the window of {} at ({}, {}) does not lie within the grid of {}",
                     format_extents(window.size(), 2), window.low[kX], window.low[kY],
                     format_extents(problem.size, problem.dimensions()));
  }
  if (request.stats_every < 1) throw InputError("statistics must be at least 1 generation apart");
  if (request.picture_side < 1 || request.picture_side > kLongestPictureSide) {
    throw InputError("a picture's side must be from 1 to {} pixels", kLongestPictureSide);
  }
  std::set<fs::path> targets;
  const auto check = [&](const fs::path& path, Index bytes) {
    check_writable(path, bytes);
    if (!fs::is_other(path) && !targets.insert(fs::weakly_canonical(fs::absolute(path))).second) {
      throw InputError("{} is named as an output twice", path.string());
    }
  };
  for (const fs::path& path : request.files) check(path, format_of(path) == Format::kNpy ? window.cells() : 0);
  for (const std::optional<fs::path>& report : {request.stats, request.record}) {
    if (!report) continue;
    check(*report, 0);
    // A pattern may be advanced in place, but nobody means to replace one with a report.
    if (std::error_code missing; setup.input && fs::equivalent(*report, *setup.input, missing)) {
      throw InputError("{} is the input, and would be overwritten", report->string());
    }
  }
}

Chores chores_of(const Setup& setup, const OutputRequest& request) {
  const Box window = request.window.value_or(setup.problem.grid()).intersection(setup.problem.grid());
  Chores chores{.stats_every = request.stats ? request.stats_every : 0};
  if (setup.pattern && setup.pattern->header().frame_is_exact) {
    chores.array_cells = setup.pattern->header().frame.cells();
  } else if (setup.input) {
    chores.pattern_input_bytes = static_cast<Index>(fs::file_size(*setup.input));
  }
  for (const fs::path& path : request.files) {
    const Format format = format_of(path);
    if (format == Format::kNpy) chores.array_cells += window.cells();
    if (format == Format::kRle) chores.pattern_output_cells += window.cells();
    if (format == Format::kPng && !window.empty())
      chores.picture_pixels += DensityMap::pixels(window, request.picture_side);
  }
  return chores;
}

void attempt(const std::function<void()>& write, std::vector<std::string>& refusals) {
  try {
    write();
  } catch (const InputError& refusal) {
    refusals.emplace_back(refusal.what());
  }
}

void write_outputs(const OutputRequest& request, Simulation& simulation, Index generation,
                   std::vector<std::string>& refusals) {
  for (const fs::path& path : request.files) {
    attempt([&] { write_output(path, request, simulation, generation); }, refusals);
  }
}

}  // namespace halocell
