#include "io/record_json.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

namespace halocell {
namespace {

using Json = nlohmann::ordered_json;

Json axes(const Point& point, const Problem& problem) {
  return std::vector(point.begin(), point.begin() + problem.dimensions());
}

template <class Value>
Json or_null(const std::optional<Value>& value) {
  return value ? Json(*value) : Json();
}

Json device_times(const std::vector<PhaseTimes>& devices) {
  Json list = Json::array();
  for (const PhaseTimes& times : devices) {
    list.push_back({{"interior_seconds", times.interior_seconds},
                    {"boundary_seconds", times.boundary_seconds},
                    {"packing_seconds", times.packing_seconds},
                    {"transfer_seconds", times.transfer_seconds},
                    {"waiting_seconds", times.waiting_seconds},
                    {"timed_rounds", times.timed_rounds}});
  }
  return list;
}

}  // namespace

std::string format_checksum(std::uint64_t checksum) { return fmt::format("{:016x}", checksum); }

std::string to_json(const Record& record) {
  const Problem& problem = record.problem;
  const KernelShape& shape = record.shape;
  const Json json{
      {"format_version", kRecordFormatVersion},
      {"rule", problem.rule->name()},
      {"size", axes(problem.size, problem)},
      {"boundary", format_boundaries(problem.boundaries, problem.dimensions())},
      {"soup", record.soup ? Json(record.soup->density) : Json()},
      {"seed", record.soup ? Json(record.soup->seed) : Json()},
      {"input", or_null(record.input)},
      {"steps", problem.steps},
      {"start_generation", record.start_generation},
      {"generation", record.generation},
      {"population", record.tally.population},
      {"checksum", format_checksum(record.tally.checksum)},
      {"backend", name_of(record.device.kind)},
      {"device",
       {{"name", record.device.name}, {"target", record.device.target}, {"processors", record.device.processors}}},
      {"ranks", record.ranks},
      {"devices", Box::of_size(record.split).cells()},
      {"split", axes(record.split, problem)},
      {"halo_depth", record.halo_depth},
      {"overlap", record.overlap},
      {"transport", record.transport},
      {"kernel",
       {{"gates", or_null(record.gates)},
        {"interleave", shape.interleave},
        {"depth", shape.depth},
        {"rows", shape.rows},
        {"width", shape.width}}},
      {"bytes_per_device", record.bytes_per_device},
      {"compile_seconds", record.compile_seconds},
      {"step_seconds", record.step_seconds},
      {"stats_seconds", record.stats_seconds},
      {"output_seconds", record.output_seconds},
      {"total_seconds", record.total_seconds},
      {"cell_updates_per_second", record.cell_updates_per_second()},
      {"device_times", device_times(record.device_times)},
  };
  // A path need not be UTF-8.
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace halocell
