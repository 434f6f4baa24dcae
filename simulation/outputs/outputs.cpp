#include "simulation/outputs/outputs.hpp"

#include "base/atomic_file.hpp"
#include "plan/field_tile.hpp"
#include "simulation/checkpoint/snapshot.hpp"
#include "simulation/checkpoint/snapshot_target.hpp"
#include "simulation/outputs/formats.hpp"
#include "simulation/outputs/pictures.hpp"

namespace halocell::simulation {
namespace {

namespace fs = std::filesystem;

/// Its data, or a picture of states.
void write_scene(const fs::path& path, const Outputs& request, const Scene& scene, Index generation) {
  const Problem& problem = scene.problem;
  const Box window = window_of(request, problem);
  const OutputFormat& format = format_of(path);
  const TileSource states = [&](const Box& band) {
    return in_other_format(scene.source(band), fields_of(*problem.rule));
  };
  const bool has_states = format.holds_fields || !problem.format().whole_words;
  if (!format.is_picture())
    return format.write(data_path_of(path), problem, generation, window, has_states ? scene.source : states);
  write_sketch(path, request, shown_by(request, *problem.rule).look, take_sketch(request, scene), problem, window);
}

void write_list_if_any(const fs::path& path, const Outputs& request, const Problem& problem, Index generation) {
  if (const auto write = format_of(path).write_list)
    write(path, problem, window_of(request, problem), {{generation, data_path_of(path)}});
}

/// A file that may be a checkpoint gets a second name, and so outlives the output that takes its first.
void keep_if_in_doubt(const fs::path& path) {
  if (io::check_is_no_checkpoint(path)) set_aside(path, FirstName::kStays);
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

void write_cells(const fs::path& path, const Outputs& request, engine::Engine& engine, Index generation) {
  if (!format_of(path).is_picture())
    return look_on_root(engine, [&](const Scene& scene) { write_scene(path, request, scene, generation); });
  const Problem problem = scene_of(engine.plan().problem(), engine.live_box(), {}).problem;
  const io::Sketch sketch = take_sketch(request, engine);
  engine.world().on_root([&] {
    write_sketch(path, request, shown_by(request, *problem.rule).look, sketch, problem, pictured(request, problem));
  });
}

void write_output(const fs::path& path, const Outputs& request, engine::Engine& engine,
                  const io::CheckpointHeader& header) {
  const comm::World& world = engine.world();
  if (is_snapshot(path)) {
    SnapshotTarget target(path, world);
    world.on_root([&] { keep_if_in_doubt(path); });
    target.write(header, engine, false);
    return;
  }
  write_cells(path, request, engine, header.generation);
  const Problem problem = scene_of(engine.plan().problem(), engine.live_box(), {}).problem;
  world.on_root([&] { write_list_if_any(path, request, problem, header.generation); });
}

bool is_crop(const Outputs& request, const Setup& setup) {
  const bool rule_draws =
      setup.problem.has_fields() && std::ranges::any_of(request.files, &OutputFormat::is_picture, format_of);
  return starts_as_checkpoint(setup) && !request.window.empty() && setup.problem.steps == 0 && !request.measures() &&
         !request.frames && !writes_snapshots(request) && !rule_draws && !request.analyses.any();
}

void write_crop(const Outputs& request, const Setup& setup, std::vector<std::string>& errors) {
  const io::CheckpointReader& file = *input_checkpoint(setup);
  const Scene scene = scene_of(setup.problem, io::live_box_of(file.header().run, setup.problem),
                               [&](const Box& band) { return file.read(band); });
  if (!attempt([&] { check_snapshot_window(file, window_of(request, scene.problem)); }, errors)) return;
  const auto write = [&](const fs::path& path) {
    write_scene(path, request, scene, setup.start_generation);
    write_list_if_any(path, request, scene.problem, setup.start_generation);
  };
  for (const fs::path& path : request.files) attempt([&] { write(path); }, errors);
}

}  // namespace halocell::simulation
