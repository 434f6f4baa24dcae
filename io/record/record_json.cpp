#include "io/record/record_json.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <functional>

#include "base/json_text.hpp"
#include "io/parameters_json.hpp"
#include "io/record/attempt_json.hpp"

namespace halocell::io {
namespace {

using Json = nlohmann::ordered_json;

Json axes(const Point& point, const Problem& problem) {
  return std::vector(point.begin(), point.begin() + problem.dimensions());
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

Json balance_json(const Balance& balance, const Problem& problem) {
  Json cuts = Json::array();
  for (int axis = 0; axis < problem.dimensions(); ++axis)
    cuts.push_back(axis < problem.ghost_axes() ? balance.cuts[axis] : std::vector<Index>{});
  if (problem.replicas) {
    std::vector<Index> replicas = balance.cuts[kZ];
    for (Index& cut : replicas) cut = problem.replica_at(cut);
    cuts.push_back(replicas);
  }
  return {{"moves", balance.moves}, {"seconds", balance.seconds}, {"cuts", cuts}, {"slowness", balance.slowness}};
}

/// Null where no seed matters, or the replicas differ in theirs.
Json shared_seed(const Record& record) {
  const Problem& problem = record.problem;
  if (!problem.shares_seed()) return {};
  if (record.soup) return record.soup->seed;
  return problem.rule->is_random() ? Json(problem.seed) : Json();
}

Json means_json(Index burn_in, Index samples, const std::vector<MeanEstimate>& estimates) {
  Json means{{"burn_in", burn_in}, {"samples", samples}};
  for (const MeanEstimate& estimate : estimates) {
    Json json{{"mean", estimate.mean}, {"error", or_null(estimate.error)}};
    if (estimate.power == 1) json["autocorrelation_steps"] = or_null(estimate.autocorrelation_steps);
    if (!estimate.error) json["withheld"] = reason_of(estimate.withheld);
    if (estimate.steps_needed) json["steps_needed"] = *estimate.steps_needed;
    means[key_of_mean(estimate, estimates)] = std::move(json);
  }
  return means;
}

void add_result(const Record& record, Index replica, Json& json) {
  const Result& result = record.results[replica];
  if (const std::optional<Ending>& ending = record.endings[replica]) {
    json["ended_by"] = ending->cause();
    if (ending->period > 0) json["period"] = ending->period;
    if (!ending->condition.empty()) json["condition"] = ending->condition;
  }
  if (!result.observables.empty()) json["observables"] = json_of(result.observables);
  if (record.burn_in) json["means"] = means_json(*record.burn_in, result.samples, result.means);
}

/// Only where replicas differ in them.
void add_start(const Replica& replica, Json& json) {
  if (replica.soup) json["soup"] = *replica.soup;
  if (!replica.input.empty()) json["input"] = replica.input;
}

Json schedules_json(const Problem& problem) {
  Json json = Json::object();
  for (const Schedule& schedule : problem.schedules) {
    Json points = Json::array();
    for (const Schedule::Knot& point : schedule.points) points.push_back({point.generation, point.value});
    json[schedule.parameter] = {{"points", std::move(points)}, {"whole", schedule.is_whole}};
  }
  return json;
}

Json pools_json(const Record& record) {
  Json list = Json::array();
  for (const Pool& pool : record.pools) {
    const Replica first = record.problem.replica(pool.replicas.front());
    Json json{{"parameters", json_of(record.problem.as_scheduled(first.rule->parameters(), record.generation))}};
    add_start(first, json);
    json.update(Json{{"replicas", pool.replicas}, {"means", means_json(*record.burn_in, pool.samples, pool.means)}});
    list.push_back(std::move(json));
  }
  return list;
}

Json replicas_json(const Record& record) {
  Json list = Json::array();
  for (Index z = 0; z < record.problem.replica_count(); ++z) {
    Json json{{"replica", z}};
    json.update(json_of(record.problem.replica(z)));
    json["parameters"] =
        json_of(record.problem.as_scheduled(record.problem.replica(z).rule->parameters(), record.generation));
    add_start(record.problem.replica(z), json);
    if (!record.results.empty()) {
      const Result& result = record.results[z];
      json.update(Json{{"generation", record.endings[z] ? record.endings[z]->generation : record.generation},
                       {"population", result.totals.population},
                       {"checksum", format_checksum(result.totals.checksum)}});
      add_result(record, z, json);
    }
    list.push_back(std::move(json));
  }
  return list;
}

/// The forecast comes first, as it did in time.
Json before_the_run(const Record& record) {
  const Problem& problem = record.problem;
  const Placement& placement = record.placement;
  const KernelConfig& config = record.config;
  Json json{{"format_version", kRecordFormatVersion}};
  if (const std::optional<RecordedForecast>& forecast = record.forecast) {
    json["forecast"] = {{"machine", forecast->machine},
                        {"machine_hash", forecast->machine_hash},
                        {"step_seconds", forecast->step_seconds},
                        {"low_seconds", forecast->low_seconds},
                        {"high_seconds", forecast->high_seconds},
                        {"total_seconds", forecast->total_seconds},
                        {"grade", forecast->grade}};
  }
  json.update(Json{
      {"rule", problem.rule->name()},
      {"parameters", json_of(problem.as_scheduled(problem.shared_parameters(), record.generation))},
      {"size", axes(problem.replica_size(), problem)},
      {"boundary", problem.boundary_name()},
      {"soup", record.soup && !problem.replica(0).soup ? Json(record.soup->density) : Json()},
      {"seed", shared_seed(record)},
      {"input", problem.replica(0).input.empty() ? Json(or_null(record.input)) : Json()},
      {"steps", record.steps_before + problem.steps + record.steps_left},
      {"steps_before", record.steps_before},
      {"start_generation", record.start_generation},
      {"backend", name_of(record.device.kind)},
      {"device",
       {{"name", record.device.name}, {"target", record.device.target}, {"processors", record.device.processors}}},
      {"nodes", placement.nodes()},
      {"ranks", placement.ranks},
      {"ranks_per_node", placement.ranks_per_node},
      {"devices", placement.devices()},
      {"slices", placement.slices},
      {"shares_gpus", record.shares_gpus},
      {"split", problem.along_axes(record.split)},
      {"halo_depth", record.halo_depth},
      {"overlap", record.overlap},
      {"graphs", placement.graphs},
      {"transport", record.transport},
      {"mpi_device_buffers", placement.mpi_device_buffers},
      {"kernel",
       {{"name", record.kernel},
        {"gates", or_null(record.gates)},
        {"interleave", config.words_per_thread},
        {"depth", config.fused_steps},
        {"rows", config.unroll},
        {"width", config.block_size}}},
      {"bytes_per_device", record.bytes_per_device},
  });
  if (record.soup && record.soup->box)
    json.update(Json{{"soup_box", axes(record.soup->box->size, problem)}, {"symmetry", record.soup->box->symmetry}});
  if (!problem.schedules.empty()) json["schedules"] = schedules_json(problem);
  if (config.vector_bits > 0) json["kernel"]["vector_bits"] = config.vector_bits;
  if (!problem.rule->source().empty()) json["rule_source"] = problem.rule->source();
  return json;
}

Json overheads_json(const Overheads& overheads) {
  return {{"starts_process", overheads.starts_process},
          {"compiles", overheads.compiles},
          {"stats_every", overheads.stats_every},
          {"pattern_input_bytes", overheads.pattern_input_bytes},
          {"array_cells", overheads.array_cells},
          {"pattern_output_cells", overheads.pattern_output_cells},
          {"picture_pixels", overheads.picture_pixels},
          {"snapshot_bytes", overheads.snapshot_bytes},
          {"checkpoint_every_seconds", overheads.checkpoint_every_seconds},
          {"analysed_values", overheads.analysed_values},
          {"labelled_cells", overheads.labelled_cells}};
}

}  // namespace

std::string format_checksum(std::uint64_t checksum) { return fmt::format("{:016x}", checksum); }

std::string forecast_to_json(const Record& record) { return json_text(before_the_run(record)); }

std::string key_of_mean(const MeanEstimate& estimate, const std::vector<MeanEstimate>& all) {
  if (estimate.power == 1) return estimate.name;
  const std::string usual = fmt::format("{}_{}", estimate.name, estimate.power);
  return std::ranges::count(all, usual, &MeanEstimate::name) == 0 ? usual
                                                                  : fmt::format("{}^{}", estimate.name, estimate.power);
}

std::string to_json(const Record& record) {
  Json json = before_the_run(record);
  json.update(Json{
      {"generation", record.generation},
      {"steps_left", record.steps_left},
      {"stopped_by", or_null(record.stopped_by)},
      {"population", record.totals.population},
      {"checksum", format_checksum(record.totals.checksum)},
      {"chores", overheads_json(record.overheads)},
      {"compile_seconds", record.compile_seconds},
      {"step_seconds", record.step_seconds},
      {"stats_seconds", record.stats_seconds},
      {"output_seconds", record.output_seconds},
      {"checkpoints", record.checkpoints},
      {"checkpoint_seconds", record.checkpoint_seconds},
      {"total_seconds", record.total_seconds},
      {"cell_updates_per_second", record.cell_updates_per_second()},
      {"device_times", device_times(record.device_times)},
      {"earlier_attempts", record.earlier_attempts},
  });
  if (const std::optional<LiveBox>& live = record.live) {
    json["live_box"] = {{"corner", axes(live->plane.corner, record.problem)},
                        {"size", axes(live->box.size(), record.problem)},
                        {"background", live->plane.background}};
  }
  if (record.parameters_changed_at) json["parameters_changed_at"] = *record.parameters_changed_at;
  json["computed_share"] = record.computed_share();
  if (record.following) json["grid_moves"] = record.following->moves;
  if (record.balance) json["balance"] = balance_json(*record.balance, record.problem);
  if (record.forecast) json["forecast_error"] = or_null(record.forecast_error());
  if (record.problem.replicas) {
    json["replicas"] = replicas_json(record);
    if (!record.pools.empty()) json["pooled"] = pools_json(record);
  } else if (!record.results.empty()) {
    add_result(record, 0, json);
  }
  return json_text(json);
}

}  // namespace halocell::io
