// Tells before a run whether its outputs can be made.
#include <set>

#include "base/atomic_file.hpp"
#include "base/file_kind.hpp"
#include "base/text.hpp"
#include "io/rasters/raster.hpp"
#include "io/rasters/world_file.hpp"
#include "plan/plane.hpp"
#include "simulation/analyses/analysis_request.hpp"
#include "simulation/checkpoint/snapshot.hpp"
#include "simulation/checkpoint/snapshot_target.hpp"
#include "simulation/observers/means_files.hpp"
#include "simulation/outputs/formats.hpp"
#include "simulation/outputs/outputs.hpp"
#include "simulation/outputs/pictures.hpp"

namespace halocell::simulation {
namespace {

namespace fs = std::filesystem;

void check_window(const Outputs& request, const Problem& problem) {
  if (request.window.size() == 2 && problem.dimensions() > 1) {
    throw InputError("the window needs a start and a length for each axis, and the rule {} is {}", problem.rule->name(),
                     dimensional(problem.dimensions()));
  }
  const Box window = window_of(request, problem);
  if (problem.is_stacked() && window.extent(kZ) != problem.size[kZ])
    throw InputError("a window on replicas goes through all their slices: give it as X,Y,W,H");
  if (!window.empty() && problem.grid().contains(window)) return;
  // On a plane it takes in the empty space around the live cells.
  constexpr Index kMaxEmptyCells = Index{1} << 32;
  const bool axes_fit = stored_axes(window.high, problem.dimensions()) == problem.dimensions();
  if (problem.plane && !window.empty() && axes_fit &&
      kMaxEmptyCells / window.extent(kX) / window.extent(kY) >= window.extent(kZ))
    return;
  const int axes = stored_axes(window.high, problem.dimensions());
  throw InputError("the window of {} at ({}) does not lie within the grid of {}", format_extents(window.size(), axes),
                   format_point(window.low, axes), format_extents(problem.size, axes));
}

void check_picture(const fs::path& path, const Outputs& request, const Problem& problem) {
  const api::PictureStyle& style = request.style;
  if (problem.replicas && !style.replica) {
    throw InputError("{} can hold only one grid: choose a replica with --show-replica, from 0 to {}", path.string(),
                     problem.replica_count() - 1);
  }
  if (style.colour_bar && shown_by(request, *problem.rule).kind == Shown::kOwnColours) {
    throw InputError("the COLOUR of {} has no scale for a --colour-bar: give --show or --palette too",
                     problem.rule->name());
  }
  const Box window = window_of(request, problem);
  if (problem.plane || window.empty()) return;
  const Index rows = is_space_time(path, problem) ? std::min(problem.steps + 1, request.picture_size) : 1;
  const Index side = std::max(rows, ceil_div(std::max(window.extent(kX), window.extent(kY)),
                                             DensityMap::scale_for(window, request.picture_size)));
  if (style.enlarge.value_or(1) > kLongestEnlargedSide / side) {
    throw InputError("an enlarged picture's side may be up to {} pixels, so here --enlarge may be up to {}",
                     kLongestEnlargedSide, kLongestEnlargedSide / side);
  }
}

void check_format(const fs::path& path, const Outputs& request, const Problem& problem) {
  const OutputFormat& format = format_of(path);
  if (format.is_picture()) {
    check_picture(path, request, problem);
  } else if (problem.replicas && !format.holds_replicas) {
    throw InputError("{} can hold only one grid: write replicas to {}, or run one alone", path.string(),
                     output_extensions(&OutputFormat::holds_replicas));
  }
  const FieldRule* fields = as_field_rule(*problem.rule);
  // A state that FROM_STATE would read back as another is no way to go on.
  if (fields != nullptr && !format.holds_fields &&
      (!is_one_state(fields->fields()) || fields->program().has_from_state)) {
    throw InputError("{} can hold only states from 0 to 255, and {} has {}: write them to {}", path.string(),
                     problem.rule->name(),
                     is_one_state(fields->fields()) ? "a FROM_STATE" : "the fields " + describe(fields->fields()),
                     output_extensions(&OutputFormat::holds_fields));
  }
  if (format.check != nullptr) format.check(path, problem);
}

/// The files of a run, each of which must be writable and have a name of its own.
class Targets {
 public:
  Targets(const Outputs& request, const Setup& setup)
      : setup_(setup),
        problem_(at_start(setup.problem)),
        window_(window_of(request, problem_)),
        has_window_(!request.window.empty()),
        spared_(setup.spared) {
    if (const std::optional<fs::path> file = rules::file_of(*setup.problem.rule)) spared_.push_back(*file);
  }

  /// A pattern may be advanced in place, but not cut down to a window.
  void add_cells(const fs::path& path) {
    const OutputFormat& format = format_of(path);
    const Index bytes = format.bytes != nullptr ? format.bytes(problem_, window_) : 0;
    if (is_snapshot(path)) {
      io::check_is_no_checkpoint(path);
      check_writable_as_hdf5(path, problem_.packed_bytes());
    } else {
      check_writable(path, format.data_path == nullptr ? bytes : 0);
    }
    add(path, has_window_ && !is_snapshot(path));
    if (has_world_file(path, problem_)) add_companion(io::world_file_of(path));
    if (format.data_path == nullptr) return;
    io::check_is_no_checkpoint(data_path_of(path));
    check_writable_as_hdf5(data_path_of(path), bytes);
    add(data_path_of(path), true);
  }

  /// Nobody means to replace a pattern with a report, and a resumed run needs it.
  void add_report(const fs::path& path, std::string_view extension) {
    check_writable(path);
    add(path, true);
    check_extension(path, extension);
  }

  /// One whose name has no checks of its own.
  void add_companion(const fs::path& path) {
    check_writable(path);
    add(path, true);
  }

  void add_checkpoint(const fs::path& path) {
    check_writable_as_hdf5(path);
    add(path, true);
  }

  /// They come last, as they must keep clear of all the others.
  void add_frames(const fs::path& name) {
    const fs::path first = frame_path(name, setup_.start_generation);
    check_writable(first);
    if (format_of(name).write_list != nullptr) add_report(name, lower_case(name.extension().string()));
    if (setup_.input) paths_.insert(real_path(io::raster_file(setup_.input->native())));
    for (const fs::path& path : spared_) {
      if (fs::is_regular_file(path)) paths_.insert(real_path(path));
    }
    const std::string start = (real_path(first).parent_path() / name.stem()).string() + "-";
    for (const fs::path& path : paths_) {
      if (!path.string().starts_with(start)) continue;
      const std::optional<Index> generation = parse_integer(split(path.string().substr(start.size()), ".").front());
      const fs::path frame = frame_path(name, generation.value_or(0));
      if (path == real_path(data_path_of(frame))) {
        throw InputError("{} has the name of a frame, and would be overwritten", path.string());
      }
    }
  }

 private:
  static fs::path real_path(const fs::path& path) { return fs::weakly_canonical(fs::absolute(path)); }

  void add(const fs::path& path, bool spares_input) {
    check_spares(path, spared_);
    if (spares_input && setup_.input) check_spares(path, {io::raster_file(setup_.input->native())});
    if (!fs::is_other(path) && !paths_.insert(real_path(path)).second)
      throw InputError("{} is named as an output twice", path.string());
  }

  const Setup& setup_;
  /// Nobody knows how far an unbounded pattern will grow.
  Problem problem_;
  Box window_;
  bool has_window_;
  std::vector<fs::path> spared_;
  std::set<fs::path> paths_;
};

void check_request(const Outputs& request, const Setup& setup) {
  check_window(request, setup.problem);
  check_measurements(request, setup.problem);
  check_cell_files(request, setup.problem);
  check_analyses(request, setup.problem);
  Targets targets(request, setup);
  for (const fs::path& path : request.files) targets.add_cells(path);
  if (request.stats) targets.add_report(*request.stats, ".csv");
  if (request.plot) targets.add_report(*request.plot, ".svg");
  if (request.estimates.table) targets.add_report(*request.estimates.table, ".csv");
  if (request.estimates.plot) targets.add_report(*request.estimates.plot, ".svg");
  if (request.record) targets.add_report(*request.record, ".json");
  api::Analyses analyses = request.analyses;
  for (const fs::path* path : analysis_tables(analyses)) targets.add_report(*path, ".csv");
  for (const fs::path* path : analysis_maps(analyses)) {
    targets.add_companion(*path);
    if (has_world_file(*path, setup.problem)) targets.add_companion(io::world_file_of(*path));
  }
  if (request.checkpoint) {
    const fs::path& path = request.checkpoint.path;
    if (!is_snapshot(path)) throw InputError("a checkpoint's name must end in .h5, and {} does not", path.string());
    targets.add_checkpoint(path);
    targets.add_checkpoint(io::previous_checkpoint(path));
    if (!films_of(request).empty()) targets.add_companion(reel_path(request));
  }
  if (request.frames && is_film(*request.frames)) {
    targets.add_cells(*request.frames);
  } else if (request.frames) {
    targets.add_frames(*request.frames);
  }
  for (const fs::path* path : analysis_maps(analyses)) {
    if (analyses.every != 0 || analyses.per_decade != 0) targets.add_frames(*path);
  }
  for (const fs::path& path : films_of(request)) format_of(path).check_film(path, request.style.frame_rate);
  const FieldRule* fields = as_field_rule(*setup.problem.rule);
  if (fields != nullptr && !is_crop(request, setup)) fields->check_may_run();
}

}  // namespace

void check_measurements(const Outputs& request, const Problem& problem) {
  if (request.stats_every < 1) throw InputError("statistics must be at least 1 generation apart");
  if (request.burn_in && request.stats_per_decade != 0) {
    throw InputError("means need samples at even intervals, so --burn-in does not go with --stats-per-decade");
  }
  const FieldRule* fields = as_field_rule(*problem.rule);
  if (request.stops.longest_period > 0 &&
      (fields != nullptr ? fields->program().varies_in_time : problem.rule->is_random())) {
    throw InputError("{} {}, so cells that come back are no period: leave out --stop-on-period", problem.rule->name(),
                     problem.rule->is_random() ? "is random" : "reads the generation");
  }
  if (request.plot && lower_case(request.plot->extension().string()) != ".svg") {
    throw InputError("a plot's name must end in .svg, and {} does not", request.plot->string());
  }
  if (request.plot && (!request.stats || fs::is_other(*request.stats))) {
    throw InputError("--plot draws the rows of a file of statistics: give --stats FILE.csv too");
  }
  check_estimates(request, problem);
}

void check_cell_files(const Outputs& request, const Problem& problem) {
  if (request.picture_size < 1 || request.picture_size > kLongestPictureSide) {
    throw InputError("a picture's side must be from 1 to {} pixels", kLongestPictureSide);
  }
  if (const std::optional<Index> replica = request.style.replica; replica >= problem.replica_count()) {
    throw InputError("there is no replica {} to show: the run has {}, numbered from 0", *replica,
                     problem.replica_count());
  }
  shown_by(request, *problem.rule);
  for (const fs::path& path : request.files) check_format(path, request, problem);
  const Index spacing = frame_spacing(request, problem.steps);
  if ((request.frames || !films_of(request).empty()) && (spacing < 1 || problem.steps / spacing >= kMaxFrames)) {
    throw InputError("a run may have at most {} frames: raise --frames-every", kMaxFrames);
  }
  if (!request.frames) return;
  check_format(*request.frames, request, problem);
  if (is_snapshot(*request.frames)) throw InputError("frames cannot be checkpoints: write them to .xdmf or .npy");
  if (problem.plane && format_of(*request.frames).write_list != nullptr) {
    throw InputError("the frames of an .xdmf share one grid, and the pattern is unbounded: give --size");
  }
}

void check_view(Outputs request, Problem problem) {
  request.files = {"picture.png"};
  problem.steps = 0;
  check_window(request, problem);
  check_cell_files(request, problem);
}

void check_outputs(const Outputs& request, const Setup& setup, const comm::World& world) {
  world.agree([&] {
    const bool has_frames = std::ranges::any_of(setup.layers, [](const LayerFile& file) { return file.frames > 1; });
    if (request.stops.longest_period > 0 && (has_frames || !setup.problem.schedules.empty()))
      throw InputError(
          "under a schedule or a layer that changes, cells that come back are no period: leave out --stop-on-period");
  });
  world.on_root([&] { check_request(request, setup); });
  for (const fs::path& path : request.files) {
    if (!is_snapshot(path)) continue;
    const SnapshotTarget trial(path, world);
  }
}

}  // namespace halocell::simulation
