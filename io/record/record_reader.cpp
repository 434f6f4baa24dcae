#include <cfloat>

#include "base/json_reader.hpp"
#include "base/sourced.hpp"
#include "base/text.hpp"
#include "io/record/record_json.hpp"
#include "plan/layout.hpp"
#include "rules/catalogue.hpp"

namespace halocell::io {
namespace {

template <class Parser>
auto parsed(const JsonReader& json, const Parser& parser) {
  return Sourced{json.text(), json.place()}.parse(parser);
}

Point read_axes(const JsonReader& json, int dimensions) {
  const std::vector<JsonReader> items = json.items();
  if (std::ssize(items) != dimensions) json.refuse("a list of " + counted(dimensions, "number"));
  Point point{1, 1, 1};
  for (int axis = 0; axis < dimensions; ++axis) point[axis] = items[axis].integer(1, kLongestSide);
  return point;
}

Parameters read_parameters(const JsonReader& json) {
  Parameters parameters;
  for (const std::string& name : json.has("parameters") ? json["parameters"].keys() : std::vector<std::string>{}) {
    parameters.push_back({name, json["parameters"][name].number(-DBL_MAX, DBL_MAX)});
  }
  return parameters;
}

/// Their seeds make no difference to a forecast.
std::vector<Replica> read_replicas(const JsonReader& json, const RulePointer& rule) {
  const std::vector<JsonReader> items = json.items();
  if (items.empty() || std::ssize(items) > kMaxReplicas) json.refuse(fmt::format("a list of 1 to {}", kMaxReplicas));
  std::vector<Replica> replicas;
  replicas.reserve(items.size());
  for (const JsonReader& item : items) {
    const Parameters parameters = read_parameters(item);
    replicas.push_back({with_origin(item.place(), [&] { return rules::with_parameters(rule, parameters); })});
    if (item.has("soup")) replicas.back().soup = item["soup"].number(0, 1);
    if (item.has("input")) replicas.back().input = item["input"].text();
  }
  return replicas;
}

Schedule read_schedule(const std::string& name, const JsonReader& json, const Rule& rule) {
  const Parameters parameters = rule.parameters();
  if (std::ranges::count(parameters, name, &Parameter::name) == 0)
    json.refuse("left out, as the rule has no such parameter");
  Schedule schedule{name, {}, json["whole"].boolean()};
  for (const JsonReader& point : json["points"].items()) {
    const std::vector<JsonReader> pair = point.items();
    if (pair.size() != 2) point.refuse("a generation and a value");
    const Index earliest = schedule.points.empty() ? -kMaxGenerations : schedule.points.back().generation + 1;
    schedule.points.push_back({pair[0].integer(earliest, 2 * kMaxGenerations), pair[1].number(-DBL_MAX, DBL_MAX)});
  }
  if (schedule.points.empty()) json["points"].refuse("a list of one point or more");
  return schedule;
}

void read_schedules(const JsonReader& json, Problem& problem) {
  std::vector<Schedule> schedules;
  problem.with_parameters = rules::with_parameters;
  for (const std::string& name : json.keys()) schedules.push_back(read_schedule(name, json[name], *problem.rule));
  with_origin(json.place(), [&] { problem.set_schedules(schedules); });
}

Point read_split(const JsonReader& json, const Problem& problem) {
  if (!problem.replicas) return read_axes(json, problem.dimensions());
  std::vector<Index> numbers;
  for (const JsonReader& item : json.items()) numbers.push_back(item.integer(1, kLongestSide));
  if (std::ssize(numbers) != problem.dimensions() + 1) json.refuse("a number for each axis, and one for the replicas");
  return problem.split_of(numbers);
}

RulePointer read_rule(const JsonReader& json) {
  const Parameters parameters = read_parameters(json);
  const std::string source = json.has("rule_source") ? json["rule_source"].text() : "";
  return parsed(json["rule"], [&](const std::string& name) { return rules::restore_rule(name, source, parameters); });
}

Problem read_problem(const JsonReader& json) {
  Problem problem{read_rule(json)};
  problem.size = read_axes(json["size"], problem.dimensions());
  if (!is_unbounded(json["boundary"].text()))
    problem.boundaries =
        parsed(json["boundary"], [&](const std::string& text) { return parse_boundaries(text, problem.dimensions()); });
  problem.steps = json["steps"].integer(0, kMaxGenerations);
  if (json.has("replicas")) problem.set_replicas(read_replicas(json["replicas"], problem.rule));
  if (json.has("schedules")) read_schedules(json["schedules"], problem);
  return problem;
}

Placement read_placement(const JsonReader& json) {
  using enum TransportKind;
  Placement placement{.ranks = json["ranks"].integer(1, kMaxDevices)};
  placement.ranks_per_node = json["ranks_per_node"].integer(1, placement.ranks);
  placement.devices_per_rank = json["devices"].integer(placement.ranks, kMaxDevices) / placement.ranks;
  placement.slices = json["slices"].integer(1, placement.devices_per_rank);
  placement.processors = static_cast<int>(json["device"]["processors"].integer(1, 1 << 16));
  // With one rank there is nothing between ranks, and with several a peer copy cannot be all.
  const std::vector<std::string_view> names{"mpi", "nccl", "peer+mpi", "peer+nccl", "peer", "none"};
  const std::size_t transport = json["transport"].choice({names.begin(), names.end() - (placement.ranks > 1 ? 2 : 0)});
  placement.between_ranks = transport >= 4 ? kPeer : transport % 2 == 0 ? kMpi : kNccl;
  placement.within_rank = transport >= 2 ? kPeer : placement.between_ranks;
  if (placement.between_ranks == kNccl && json["backend"].text() != "cuda")
    json["transport"].refuse("one that a CPU has");
  placement.mpi_device_buffers = json["mpi_device_buffers"].boolean();
  placement.graphs = json["graphs"].boolean();
  return placement;
}

Overheads read_overheads(const JsonReader& json) {
  const auto count = [&](const char* key) { return json[key].integer(0, INT64_MAX); };
  const auto count_if_any = [&](const char* key) { return json.has(key) ? count(key) : 0; };
  return {json["starts_process"].boolean(), json["compiles"].boolean(),    count("stats_every"),
          count("pattern_input_bytes"),     count("array_cells"),          count("pattern_output_cells"),
          count("picture_pixels"),          count("snapshot_bytes"),       json["checkpoint_every_seconds"].number(),
          count_if_any("analysed_values"),  count_if_any("labelled_cells")};
}

Balance read_balance(const JsonReader& json) {
  Balance balance{.moves = json["moves"].integer(1, INT64_MAX), .seconds = json["seconds"].number()};
  for (const JsonReader& each : json["slowness"].items()) balance.slowness.push_back(each.number());
  return balance;
}

}  // namespace

Record read_record(const std::filesystem::path& path) {
  const JsonReader json = JsonReader::open(path, "record", kRecordFormatVersion, kMaxRecordBytes);
  Record record{
      .problem = read_problem(json), .placement = read_placement(json), .overheads = read_overheads(json["chores"])};
  const auto take_steps = [&](const char* key) {
    const Index steps = json.has(key) ? json[key].integer(0, record.problem.steps) : 0;
    record.problem.steps -= steps;
    return steps;
  };
  record.steps_before = take_steps("steps_before");
  record.steps_left = take_steps("steps_left");
  record.start_generation = json["start_generation"].integer(0, INT64_MAX);
  record.generation = json["generation"].integer(record.start_generation, INT64_MAX);
  record.totals = {static_cast<std::uint64_t>(json["population"].integer(0, kMaxCells)), 0};
  record.device = {.kind = static_cast<DeviceKind>(json["backend"].choice({"cuda", "cpu", "reference"})),
                   .name = json["device"]["name"].text(),
                   .target = json["device"]["target"].text(),
                   .processors = record.placement.processors};
  record.shares_gpus = json["shares_gpus"].boolean();
  record.split = read_split(json["split"], record.problem);
  record.halo_depth = json["halo_depth"].integer(1, kDeepestHalo);
  record.overlap = json["overlap"].boolean();
  record.transport = json["transport"].text();
  if (json["kernel"].has("name")) record.kernel = json["kernel"]["name"].text();
  const auto config = [&](const char* key) { return static_cast<int>(json["kernel"][key].integer(1, 4096)); };
  record.config = {config("interleave"), config("depth"), config("rows"), config("width"),
                   json["kernel"].has("vector_bits") ? config("vector_bits") : 0};
  record.step_seconds = json["step_seconds"].number();
  record.total_seconds = json["total_seconds"].number(record.step_seconds);
  for (const JsonReader& times : json["device_times"].items()) {
    record.device_times.push_back({times["interior_seconds"].number(), times["boundary_seconds"].number(),
                                   times["packing_seconds"].number(), times["transfer_seconds"].number(),
                                   times["waiting_seconds"].number(), times["timed_rounds"].integer(0, INT64_MAX)});
  }
  if (json.has("computed_share"))
    record.skipped_updates = (1 - json["computed_share"].number()) * record.cell_updates();
  if (json.has("grid_moves")) record.following = {json["grid_moves"].integer(0, INT64_MAX)};
  if (json.has("balance")) record.balance = read_balance(json["balance"]);
  return record;
}

}  // namespace halocell::io
