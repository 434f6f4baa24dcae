#include "simulation/checkpoint/snapshot.hpp"

#include <fmt/format.h>

#include "base/digest.hpp"
#include "base/text.hpp"
#include "io/rasters/raster.hpp"
#include "io/record/record_json.hpp"
#include "simulation/setup/boxed_soup.hpp"

namespace halocell::simulation {
namespace {

std::string describe_file(const std::string& source) {
  const io::FileMark mark = io::mark_of(io::raster_file(source));
  const std::string part = io::raster_part(source);
  return fmt::format("{} and CRC-32 {:08x}{}", counted(mark.bytes, "byte"), mark.crc,
                     part.empty() ? "" : ", part " + part);
}

std::string describe_layer(const LayerFile& file) {
  return fmt::format("a file with {}{}{}", describe_file(file.source),
                     file.frames > 1 ? fmt::format(", changing every {}", file.every) : "",
                     file.no_data ? fmt::format(", and {} for no data", *file.no_data) : "");
}

std::string describe_inputs(const Setup& setup) {
  if (const io::CheckpointReader* checkpoint = input_checkpoint(setup))
    return "checksum " + io::format_checksum(checkpoint->header().totals.checksum);
  if (!setup.from_input) return describe_file(*setup.input);
  std::map<std::string, std::string> files;
  std::string all;
  for (const Replica& replica : *setup.problem.replicas) {
    if (!files.contains(replica.input)) files[replica.input] = describe_file(replica.input);
    all += files[replica.input];
  }
  return "a file for each replica, with digest " + digest(all);
}

}  // namespace

io::RunIdentity identity_of(const Setup& setup, const comm::World& world) {
  const auto on_root = [&](const std::function<std::string()>& describe) {
    std::string text;
    world.without_deadline([&] {
      if (world.is_root()) text = describe();
    });
    return world.broadcast(text);
  };
  io::RunIdentity run = io::identity_of(setup.problem);
  run.start_generation = setup.start_generation;
  if (setup.soup) std::tie(run.soup, run.seed) = std::tie(setup.soup->density, setup.soup->seed);
  const Point place = run.plane ? run.plane->corner + setup.offset : setup.offset;
  if (setup.has_boxed_soup())
    run.data["soup's box"] = input_at(format_soup_box(*setup.soup->box, run.dimensions), place, run.dimensions);
  for (const LayerFile& file : setup.layers)
    run.data["layer " + as_field_rule(*setup.problem.rule)->program().layers[file.layer].name] =
        on_root([&] { return describe_layer(file); });
  if (setup.input)
    run.input = input_at("with " + on_root([&] { return describe_inputs(setup); }), place, run.dimensions);
  return run;
}

std::string input_at(const std::string& input, const Point& place, int dimensions) {
  return fmt::format("{} at ({})", input.substr(0, input.find(" at (")), format_point(place, dimensions));
}

io::CheckpointHeader header_of(const io::RunIdentity& run, const Record& record) {
  io::CheckpointHeader header{.run = run,
                              .generation = record.generation,
                              .steps = record.steps_before + record.problem.steps + record.steps_left,
                              .totals = record.totals,
                              .attempts = record.earlier_attempts};
  if (record.live) {
    header.run.grid.size = record.live->box.size();
    header.run.plane = record.live->plane;
  }
  header.attempts.push_back({record.start_generation, record.generation, std::string(name_of(record.device.kind)),
                             record.placement.ranks, record.placement.devices(), record.step_seconds,
                             record.total_seconds});
  return header;
}

}  // namespace halocell::simulation
