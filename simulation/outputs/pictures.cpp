#include "simulation/outputs/pictures.hpp"

#include "engine/samples.hpp"
#include "engine/tiles.hpp"
#include "io/images/colour_map.hpp"
#include "io/rasters/world_file.hpp"
#include "simulation/outputs/formats.hpp"

namespace halocell::simulation {
namespace {

io::Sketch sketch_of(ValueMap map) { return {map.width, map.height, std::move(map.values)}; }
io::Sketch sketch_of(io::Picture picture) { return {picture.width, picture.height, {}, std::move(picture.bytes)}; }

/// Maps of a window. On a plane it may reach beyond the grid, where all cells are as the grid's first.
class WindowMaps {
 public:
  WindowMaps(engine::Engine& engine, const Box& window, Index side) : engine_(engine), window_(window), side_(side) {}

  DensityMap density(const StateWeights& weights) const {
    DensityMap map = engine_.density(window_, side_, weights);
    if (is_within()) return map;
    const std::uint64_t empty = engine_.density(kFirstCell, 1, weights).counts.front();
    for_each_pixel([&](Index pixel, const Box& cells) { map.counts[pixel] += empty * beyond(cells); });
    return map;
  }

  ValueMap means(int quantity) const {
    ValueMap map = engine_.means(window_, side_, quantity);
    if (is_within()) return map;
    const double empty = engine_.means(kFirstCell, 1, quantity).values.front();
    for_each_pixel([&](Index pixel, const Box& cells) {
      if (beyond(cells) > 0) map.values[pixel] += empty * (real(beyond(cells)) / real(cells.cells()));
    });
    return map;
  }

  ValueMap samples(int quantity) const {
    ValueMap map = engine_.samples(window_, side_, quantity);
    if (is_within()) return map;
    const double empty = engine_.samples(kFirstCell, 1, quantity).values.front();
    for_each_pixel([&](Index pixel, const Box& cells) {
      if (beyond(kFirstCell.shifted(cells.low)) > 0) map.values[pixel] = empty;
    });
    return map;
  }

 private:
  static constexpr Box kFirstCell = Box::of_size({1, 1, 1});

  Index beyond(const Box& cells) const {
    return cells.cells() - cells.intersection(engine_.plan().problem().grid()).cells();
  }
  bool is_within() const { return beyond(window_) == 0; }
  void for_each_pixel(const std::function<void(Index, const Box&)>& visit) const {
    const Index scale = DensityMap::scale_for(window_, side_);
    Index pixel = 0;
    for_each_piece(window_, {scale, scale, 1}, [&](const Box& cells) { visit(pixel++, cells); });
  }

  engine::Engine& engine_;
  Box window_;
  Index side_;
};

io::Sketch sketch_own_colours(const WindowMaps& maps, const engine::Engine& engine) {
  const auto red = static_cast<int>(engine.plan().fields()->program().quantities().size() + 1);
  const io::Palette levels = io::parse_palette("grey");
  io::Sketch sketch;
  for (int part = 0; part < 3; ++part) {
    const ValueMap map = maps.means(red + part);
    sketch.width = map.width;
    sketch.height = map.height;
    sketch.colours.resize(3 * map.values.size());
    for (std::size_t pixel = 0; pixel < map.values.size(); ++pixel)
      sketch.colours[3 * pixel + part] = levels.colour_of(map.values[pixel], {0, 1})[part];
  }
  return sketch;
}

}  // namespace

io::Sketch take_sketch(const Outputs& request, const Box& window, engine::Engine& engine) {
  const Shown shown = shown_by(request, *engine.plan().problem().rule);
  const WindowMaps maps(engine, window, request.picture_size);
  io::Sketch sketch;
  if (shown.kind == Shown::kValues) {
    sketch = sketch_of(shown.is_sampled() ? maps.samples(shown.quantity) : maps.means(shown.quantity));
  } else if (shown.kind == Shown::kOwnColours) {
    sketch = sketch_own_colours(maps, engine);
  } else {
    sketch = sketch_of(io::picture_of(shown.colours, std::bind_front(&WindowMaps::density, maps)));
  }
  if (!shown.background) return sketch;
  sketch.background = maps.means(*shown.background).values;
  if (shown.kind == Shown::kValues) return sketch;
  sketch.values = maps.means(shown.quantity).values;
  // A film's frames then take less room.
  for (double& value : sketch.values) value = value != 0 ? 1 : 0;
  return sketch;
}

io::Sketch take_sketch(const Outputs& request, engine::Engine& engine) {
  const Problem& problem = engine.plan().problem();
  const std::optional<LiveBox> live = engine.live_box();
  const Box window = pictured(request, scene_of(problem, live, {}).problem).shifted(live ? live->box.low : Point{});
  return take_sketch(request, window, engine);
}

io::Sketch take_sketch(const Outputs& request, const Scene& scene) {
  const Shown shown = shown_by(request, *scene.problem.rule);
  const auto sum = [&](const StateWeights& weights) {
    DensityMap map(pictured(request, scene.problem), request.picture_size, weights);
    const auto add = shown.is_sampled() ? engine::add_samples : engine::add_density;
    for_each_band(map.window, [&](const Box& band) { add(scene.source(band), map); });
    return map;
  };
  return shown.is_sampled() ? sketch_of(engine::sampled_states(sum({})))
                            : sketch_of(io::picture_of(shown.colours, sum));
}

void write_sketch(const std::filesystem::path& path, const Outputs& request, const io::Look& look,
                  const io::Sketch& sketch, const Problem& problem, const Box& window) {
  const OutputFormat& format = format_of(path);
  const Index times = enlargement(request, std::max(sketch.width, sketch.height), format.is_film());
  io::Painter painter(look);
  painter.survey(sketch);
  const io::Picture picture = painter.mounted(painter.paint(sketch), times);
  if (format.is_film()) {
    return format.write_film(path, {picture.width, picture.height, request.style.frame_rate,
                                    [&](const io::PictureSink& show) { show(picture); }});
  }
  format.write_picture(path, picture);
  if (!has_world_file(path, problem)) return;
  Georeference pixels = problem.georeference->from(window.low);
  for (const int term : {1, 2, 4, 5})
    pixels.transform[term] *= real(DensityMap::scale_for(window, request.picture_size)) / real(times);
  io::write_world_file(path, pixels);
}

void save_map(const std::filesystem::path& path, const Outputs& request, engine::Engine& engine, const Box& window,
              const ValueMap& values, const std::string& title, const std::optional<ValueRange>& usual_range) {
  const Problem& problem = engine.plan().problem();
  io::Sketch sketch = sketch_of(values);
  if (const std::optional<int> background = shown_by(request, *problem.rule).background)
    sketch.background = engine.means(window, request.picture_size, *background).values;
  io::Look look = look_of(request);
  look.title = title;
  if (!look.range) look.range = usual_range;
  engine.world().on_root([&] { write_sketch(path, request, look, sketch, problem, window); });
}

}  // namespace halocell::simulation
