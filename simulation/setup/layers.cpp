// Settles which file fills each of a C++ rule's layers, and that they all lie on the run's grid.
#include <cmath>
#include <map>

#include "io/rasters/raster.hpp"
#include "plan/field_tile.hpp"
#include "simulation/checkpoint/snapshot.hpp"
#include "simulation/setup/stages.hpp"

namespace halocell::simulation {
namespace {

Fields layers_of(const Rule& rule) {
  return as_field_rule(rule) != nullptr ? as_field_rule(rule)->program().layers : Fields{};
}

/// An option's values, by the layer that each names.
std::map<std::size_t, Sourced> by_layer(const std::vector<Sourced>& values, std::string_view option, const Rule& rule) {
  std::map<std::size_t, Sourced> found;
  for (const Sourced& given : values) {
    given.parse([&](const std::string& text) {
      const auto [name, value] = split_named(text);
      if (!found.emplace(index_named(layers_of(rule), name, "layer", rule), Sourced{value, given.origin}).second)
        throw InputError("--{} {} is given more than once", option, name);
    });
  }
  return found;
}

Index parse_interval(const std::string& text) {
  const Index every = parse_integer(text).value_or(0);
  if (every < 1 || every > kMaxGenerations)
    throw InputError("--layer-every needs a whole number of generations from 1 on, not {}", in_quotes(text));
  return every;
}

double parse_no_data(const std::string& text, const Field& layer) {
  const double value = parse_number<double>(text).value_or(NAN);
  if (!std::isfinite(value) || !stored_bits(layer.type, value))
    throw InputError("--no-data {} must be a finite {}, not {}", layer.name, layer.type.name(), in_quotes(text));
  return value;
}

/// `placed` names the file that the problem's georeference is from.
void check_grid(const std::string& source, const io::RasterShape& shape, std::string& placed, Problem& problem) {
  if (shape.size != problem.replica_size()) {
    throw InputError("the layer in {} is {}, and the grid is {}. All must be on one grid: halocell does not resample",
                     source, format_extents(shape.size, problem.dimensions()),
                     format_extents(problem.replica_size(), problem.dimensions()));
  }
  if (!shape.georeference) return;
  if (const auto why = problem.georeference ? io::grid_mismatch(*problem.georeference, *shape.georeference, shape.size)
                                            : std::nullopt) {
    throw InputError("{} and {} are not on one grid: {}. halocell does not resample, but gdalwarp can", placed, source,
                     *why);
  }
  if (problem.georeference && !problem.georeference->system.empty()) return;
  problem.georeference = shape.georeference;
  placed = source;
}

}  // namespace

std::pair<std::string, std::string> split_named(const std::string& text) {
  const std::size_t sign = text.find('=');
  if (sign == std::string::npos) return {"", text};
  return {trimmed(text.substr(0, sign)), trimmed(text.substr(sign + 1))};
}

std::optional<Point> size_of_layers(const ProblemRequest& request, const Rule& rule) {
  const std::map<std::size_t, Sourced> files = by_layer(request.layers, "layer", rule);
  if (files.empty()) return std::nullopt;
  return files.begin()->second.parse(
      [&](const std::string& source) { return io::open_raster(source, rule.dimensions())->shape().size; });
}

void add_layers(const ProblemRequest& request, Setup& setup) {
  Problem& problem = setup.problem;
  const Fields layers = layers_of(*problem.rule);
  const auto files = by_layer(request.layers, "layer", *problem.rule);
  const auto intervals = by_layer(request.layer_intervals, "layer-every", *problem.rule);
  const auto no_data = by_layer(request.no_data, "no-data", *problem.rule);
  if (problem.plane && !layers.empty())
    throw InputError("{} has layers, which end, and so cannot run on an unbounded plane", problem.rule->name());
  // The rule that a checkpoint keeps is never run.
  const bool may_lack = request.is_only_timed || (input_checkpoint(setup) != nullptr && !request.rule);
  std::string placed = request.input.value_or("").string();
  for (std::size_t i = 0; i < layers.size(); ++i) {
    const std::string& name = layers[i].name;
    if (!files.contains(i) && may_lack) continue;
    if (!files.contains(i))
      throw InputError("{} has the layer {}: give --layer {}=FILE", problem.rule->name(), name, name);
    LayerFile& file = setup.layers.emplace_back(LayerFile{i, files.at(i).text});
    const io::RasterShape shape = files.at(i).parse(
        [&](const std::string& source) { return io::open_raster(source, problem.dimensions())->shape(); });
    check_grid(file.source, shape, placed, problem);
    file.frames = shape.frames;
    if (intervals.contains(i)) file.every = intervals.at(i).parse(parse_interval);
    if (no_data.contains(i))
      file.no_data = no_data.at(i).parse([&](const std::string& text) { return parse_no_data(text, layers[i]); });
    if (file.frames > 1 && !intervals.contains(i)) {
      throw InputError(
          "{} has {} bands or frames. Give --layer-every {}=N to take the next after every N generations, "
          "or for one band of a TIFF, FILE:1",
          file.source, file.frames, name);
    }
    if (file.frames == 1 && intervals.contains(i))
      throw InputError("--layer-every {} needs a file of several frames, and {} has one", name, file.source);
    setup.spared.push_back(io::raster_file(file.source));
  }
}

}  // namespace halocell::simulation
