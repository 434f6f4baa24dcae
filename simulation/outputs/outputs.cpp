#include "simulation/outputs/outputs.hpp"

#include "base/atomic_file.hpp"
#include "engine/tile_sums.hpp"
#include "io/arrays/npy.hpp"
#include "io/arrays/xdmf.hpp"
#include "io/images/colour_map.hpp"
#include "io/patterns/rle.hpp"
#include "simulation/checkpoint/snapshot.hpp"
#include "simulation/checkpoint/snapshot_reading.hpp"
#include "simulation/outputs/pictures.hpp"
#include "simulation/outputs/scene.hpp"

namespace halocell {
namespace {

namespace fs = std::filesystem;
using enum OutputFormat;

/// A pattern, an array, an .xdmf's data, or a picture of states.
void write_scene(const fs::path& path, const OutputRequest& request, const Scene& scene, Index generation) {
  const Problem& problem = scene.problem;
  const Box window = window_of(request, problem);
  if (format_of(path) == kRle) return write_rle(path, problem, generation, window, scene.source);
  if (format_of(path) == kXdmf) return write_xdmf_data(xdmf_data_path(path), problem, window, scene.source);
  if (format_of(path) == kNpy) return write_npy(path, problem, generation, window, scene.source);
  write_png(path, picture_of(*problem.rule, [&](const StateWeights& weights) {
              DensityMap map(pictured(request, problem), request.picture_side, weights);
              for_each_band(map.window, [&](const Box& band) { add_density(scene.source(band), map); });
              return map;
            }));
}

void describe_if_xdmf(const fs::path& path, const OutputRequest& request, const Problem& problem, Index generation) {
  if (format_of(path) == kXdmf)
    write_xdmf(path, problem, window_of(request, problem), {{generation, xdmf_data_path(path)}});
}

/// A file that may be a checkpoint gets a second name, and so outlives the output that takes its first.
void keep_if_in_doubt(const fs::path& path) {
  if (!check_is_no_checkpoint(path)) return;
  std::error_code error;
  const fs::path file = followed(path);
  fs::create_hard_link(file, free_old_name(file), error);
  if (error) fs::rename(file, free_old_name(file), error);
  if (error) throw InputError("cannot set {} aside: {}", path.string(), error.message());
}

void write_output(const fs::path& path, const OutputRequest& request, Simulation& simulation,
                  const CheckpointHeader& header) {
  const World& world = simulation.world();
  if (is_snapshot(path)) {
    SnapshotTarget target(path, world);
    world.on_root([&] { keep_if_in_doubt(path); });
    target.write(header, simulation, false);
    return;
  }
  write_cells(path, request, simulation, header.generation);
  const Problem problem = scene_of(simulation.plan().problem(), simulation.live_box(), {}).problem;
  world.on_root([&] { describe_if_xdmf(path, request, problem, header.generation); });
}

}  // namespace

bool attempt(const std::function<void()>& write, std::vector<std::string>& errors) {
  try {
    write();
    return true;
  } catch (const InputError& refusal) {
    errors.emplace_back(refusal.what());
    return false;
  }
}

void write_cells(const fs::path& path, const OutputRequest& request, Simulation& simulation, Index generation) {
  const Problem& problem = simulation.plan().problem();
  // The devices draw, but a window of a plane may reach beyond their grid.
  if (format_of(path) != kPng || (problem.plane && !problem.format().whole_words)) {
    return look_on_root(simulation, [&](const Scene& scene) { write_scene(path, request, scene, generation); });
  }
  const std::optional<LiveBox> live = simulation.live_box();
  const Box window = pictured(request, scene_of(problem, live, {}).problem).shifted(live ? live->box.low : Point{});
  save_picture(path, take_picture(request, window, simulation), simulation.world());
}

void write_outputs(const OutputRequest& request, Simulation& simulation, const CheckpointHeader& header,
                   std::vector<std::string>& errors) {
  for (const fs::path& path : request.files) {
    if (is_space_time(path, simulation.plan().problem())) continue;
    attempt([&] { write_output(path, request, simulation, header); }, errors);
  }
}

bool is_crop(const OutputRequest& request, const Setup& setup) {
  const bool rule_draws = setup.problem.format().whole_words && std::ranges::count(request.files, kPng, format_of) > 0;
  return starts_as_checkpoint(setup) && request.window && setup.problem.steps == 0 && !request.measures() &&
         !request.frames && !writes_snapshots(request) && !rule_draws;
}

void write_crop(const OutputRequest& request, const Setup& setup, std::vector<std::string>& errors) {
  const CheckpointReader& file = *input_checkpoint(setup);
  const Scene scene = scene_of(setup.problem, live_box_of(file.header().run, setup.problem),
                               [&](const Box& band) { return file.read(band); });
  if (!attempt([&] { check_snapshot_window(file, window_of(request, scene.problem)); }, errors)) return;
  const auto write = [&](const fs::path& path) {
    write_scene(path, request, scene, setup.start_generation);
    describe_if_xdmf(path, request, scene.problem, setup.start_generation);
  };
  for (const fs::path& path : request.files) attempt([&] { write(path); }, errors);
}

}  // namespace halocell
