// The options that bring data into a problem: layers, tables and schedules.
#include <fmt/ranges.h>

#include "io/rasters/raster.hpp"
#include "simulation/options/run_options.hpp"
#include "simulation/setup/stages.hpp"

namespace halocell::api {
namespace {

std::string with_named_file(const std::string& value, const Option::FileChange& change) {
  const auto [name, source] = simulation::split_named(value);
  return name + "=" + with_source_file(source, change);
}

std::string with_schedule_file(const std::string& value, const Option::FileChange& change) {
  const simulation::ScheduleFile found = simulation::schedule_file(value);
  return found.file.empty() ? value : value.substr(0, value.rfind(found.file)) + change(found.file) + found.part;
}

std::string with_input_files(const std::string& value, const Option::FileChange& change) {
  std::vector<std::string> files = simulation::replica_inputs(value);
  if (files.empty()) return value;
  for (std::string& file : files) file = with_source_file(file, change);
  return fmt::format("input={};", fmt::join(files, ";"));
}

Option reading(Option option, decltype(Option::with_files) with_files) {
  option.traits |= Option::kRead;
  option.with_files = std::move(with_files);
  return option;
}

/// NAME=VALUE.
ValueType<std::string> named(const char* wanted) {
  return {wanted,
          [](const std::string& text) {
            const auto [name, value] = simulation::split_named(text);
            return name.empty() || value.empty() ? std::nullopt : std::optional(name + "=" + value);
          },
          std::identity{}, Option::kKeyed};
}

}  // namespace

std::string with_source_file(const std::string& source, const Option::FileChange& change) {
  const std::string file = io::raster_file(source).string();
  return change(file) + source.substr(file.size());
}

std::vector<Option> study_options(Problem& problem) {
  return {
      reading(
          row({"replicas", "NAME=LIST",
               "Runs side by side: seed=1..100, param.temperature=2.2..2.3:0.01, soup=0.3,0.5 or input=a.png,b.png. "
               "Repeat it to combine them.",
               Option::kKeyed},
              problem.replicas, any_text()),
          with_input_files),
      reading(row({"layer", "NAME=FILE",
                   "Fill a C++ rule's LAYER from a .npy, PNG, GeoTIFF or NetCDF file, or FILE:VARIABLE. Repeatable."},
                  problem.layers, named("NAME=FILE, like fuel=fuel.tif")),
              with_named_file),
      row({"layer-every", "NAME=N", "That layer takes its file's next frame after every N generations."},
          problem.layer_intervals, named("NAME=N, like wind=60")),
      row({"no-data", "NAME=VALUE", "What that layer holds where its file has no data. Default: an error."},
          problem.no_data, named("NAME=VALUE, like fuel=0")),
      reading(row({"table", "NAME=FILE", "Fill a C++ rule's TABLE from a CSV or .npy file. Repeatable."},
                  problem.tables, named("NAME=FILE, like weights=weights.csv")),
              with_named_file),
      reading(row({"schedule", "NAME=G:V,...",
                   "A parameter's values at generations, linear between them; or a CSV with a generation column. "
                   "Repeatable.",
                   Option::kKeyed},
                  problem.schedules, any_text()),
              with_schedule_file)};
}

}  // namespace halocell::api
