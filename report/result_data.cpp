// Forecasts and validations as JSON and CSV, for programs.
#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include "base/csv.hpp"
#include "base/json_text.hpp"
#include "report/report.hpp"

namespace halocell::report {
namespace {

using Json = nlohmann::ordered_json;

Json job_json(const model::Job& job) {
  const Problem& problem = job.problem;
  const Placement& placement = job.placement;
  const auto axes = [&](const Point& point) {
    return std::vector(point.begin(), point.begin() + problem.dimensions());
  };
  return {{"nodes", placement.nodes()},
          {"ranks", placement.ranks},
          {"devices", placement.devices()},
          {"processors", placement.processors},
          {"rule", problem.rule->name()},
          {"size", axes(problem.replica_size())},
          {"boundary", problem.boundary_name()},
          {"steps", problem.steps},
          {"split", problem.along_axes(*job.layout.split)},
          {"halo_depth", *job.layout.halo_depth},
          {"overlap", *job.layout.overlap},
          {"transport", placement.devices() == 1 ? "none" : name_of(placement.between_ranks)}};
}

Json forecast_json(const model::Forecast& row) {
  Json json = job_json(row.job);
  json.update(Json{{"grade", name_of(row.grade)},
                   {"step_seconds", row.step_seconds},
                   {"low_seconds", row.low_seconds},
                   {"high_seconds", row.high_seconds},
                   {"likely_step_seconds", or_null(row.likely_step_seconds)},
                   {"total_seconds", row.total_seconds},
                   {"low_total_seconds", row.low_total_seconds},
                   {"high_total_seconds", row.high_total_seconds},
                   {"own_misses", row.own_misses},
                   {"round_seconds", row.round_seconds},
                   {"bytes_per_device", row.bytes_per_device},
                   {"fits", row.fits},
                   {"efficiency", row.efficiency()},
                   {"gpu_hours", row.gpu_hours},
                   {"node_hours", row.node_hours},
                   {"bottleneck", row.bottleneck},
                   {"unmeasured", row.unmeasured},
                   {"exchange_seconds", row.exchange_seconds},
                   {"checkpoint_seconds", row.checkpoint_seconds},
                   {"half_bandwidth_seconds", or_null(row.half_bandwidth_seconds)},
                   {"double_bandwidth_seconds", or_null(row.double_bandwidth_seconds)}});
  for (const model::TimeParts::Name& name : model::TimeParts::kNames)
    json["parts"][std::string(name.key)] = row.parts.*name.member;
  return json;
}

Json case_json(const model::Case& each) {
  const model::Forecast& forecast = each.forecast;
  Json json{{"record", each.source}};
  json.update(job_json(forecast.job));
  json.update(Json{{"measured_step_seconds", each.step_seconds},
                   {"step_seconds", forecast.step_seconds},
                   {"low_seconds", forecast.low_seconds},
                   {"high_seconds", forecast.high_seconds},
                   {"error", each.step_error()},
                   {"in_range", each.in_range()},
                   {"measured_total_seconds", each.total_seconds},
                   {"total_seconds", forecast.total_seconds},
                   {"total_error", each.total_error()},
                   {"measured_communication_seconds", each.communication_seconds},
                   {"communication_seconds", forecast.parts.communication_seconds()},
                   {"communication_error", or_null(each.communication_error())},
                   {"ideal_error", or_null(each.ideal_error())},
                   {"bound_by_communication", each.bound_by_communication()},
                   {"bottleneck", forecast.bottleneck},
                   {"grade", name_of(forecast.grade)},
                   {"round_seconds", forecast.round_seconds}});
  return json;
}

Json set_aside_json(const model::Case& each) {
  Json json = case_json(each);
  json["reason"] = each.departure.value_or("");
  return json;
}

template <class Item>
Json list_of(const std::vector<Item>& items, Json (*convert)(const Item&)) {
  Json list = Json::array();
  for (const Item& item : items) list.push_back(convert(item));
  return list;
}

std::string csv_cell(const Json& value) {
  if (value.is_null()) return {};
  if (value.is_string()) return csv_text(value.get<std::string>());
  if (!value.is_array()) return value.dump();
  if (value.empty() || value.front().is_string()) {
    return csv_text(fmt::format("{}", fmt::join(value.get<std::vector<std::string>>(), "; ")));
  }
  return fmt::format("{}", fmt::join(value.get<std::vector<Index>>(), "x"));
}

/// The same keys as the JSON, with those of an inner object as further columns.
std::string csv_of(const Json& list) {
  std::string text;
  for (Json row : list) {
    if (row.contains("parts")) row.update(Json(row["parts"]));
    row.erase("parts");
    std::vector<std::string> keys;
    std::vector<std::string> cells;
    for (const auto& item : row.items()) {
      keys.push_back(item.key());
      cells.push_back(csv_cell(item.value()));
    }
    if (text.empty()) text = fmt::format("{}\n", fmt::join(keys, ","));
    text += fmt::format("{}\n", fmt::join(cells, ","));
  }
  return text;
}

}  // namespace

std::string to_json(const std::vector<model::Forecast>& rows) { return json_text(list_of(rows, forecast_json)); }
std::string to_csv(const std::vector<model::Forecast>& rows) { return csv_of(list_of(rows, forecast_json)); }
std::string to_csv(const model::Validation& validation) { return csv_of(list_of(validation.cases, case_json)); }

std::string to_json(const model::Validation& validation) {
  const auto errors = [](const model::Errors& of) {
    if (of.count == 0) return Json();
    return Json{
        {"case_count", of.count}, {"median_error", of.median}, {"p90_error", of.p90}, {"worst_error", of.worst}};
  };
  Json json{{"format_version", 1}, {"case_count", 0}};
  if (!validation.cases.empty()) json.update(errors(validation.step));
  json.update(Json{{"share_in_range", validation.share_in_range},
                   {"whole_run", errors(validation.total)},
                   {"communication", errors(validation.communication)},
                   {"ideal_scaling", errors(validation.ideal)},
                   {"cases", list_of(validation.cases, case_json)},
                   {"set_aside", list_of(validation.set_aside, set_aside_json)}});
  return json_text(json);
}

}  // namespace halocell::report
