// Reads the means out of a record.
#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include <cmath>

#include "base/error.hpp"
#include "report/means.hpp"

namespace halocell::report {
namespace {

using Json = nlohmann::ordered_json;

std::string text_of_setting(const Json& value) {
  if (value.is_array()) return fmt::format("{}", fmt::join(value.get<std::vector<std::int64_t>>(), "x"));
  return value.is_string() ? value.get<std::string>() : fmt::format("{}", value.get<double>());
}

/// `own` is a pool, a replica, or the record itself. What it lacks is the same for the whole run.
MeansRow row_of_means(const Json& record, const Json& own) {
  MeansRow row;
  const auto add_settings = [&](std::initializer_list<const char*> keys) {
    for (const char* key : keys) {
      if (const Json value = own.value(key, record.value(key, Json())); !value.is_null())
        row.settings.emplace_back(key, text_of_setting(value));
    }
  };
  add_settings({"rule", "size"});
  const Json schedules = record.value("schedules", Json::object());
  for (const auto& item : own.at("parameters").items()) {
    if (!schedules.contains(item.key())) row.settings.emplace_back(item.key(), text_of_setting(item.value()));
  }
  add_settings({"soup", "soup_box", "symmetry", "input"});
  if (own.contains("replicas")) row.seeds = std::ssize(own["replicas"]);
  if (!own.contains("means")) throw InputError("the run took no means: give it --burn-in N");
  row.samples = own["means"].at("samples");
  for (const auto& item : own["means"].items()) {
    const Json& each = item.value();
    if (!each.is_object()) continue;
    row.means.push_back({item.key(), each.at("mean").is_null() ? NAN : each["mean"].get<double>(),
                         each.at("error").is_null() ? std::nullopt : std::optional(each["error"].get<double>()),
                         each.value("withheld", ""), !each.contains("autocorrelation_steps")});
  }
  return row;
}

}  // namespace

std::vector<MeansRow> means_rows(const std::string& record_json) {
  try {
    const Json record = Json::parse(record_json);
    if (!record.contains("replicas")) return {row_of_means(record, record)};
    // A pool takes the place of its first replica.
    std::vector<const Json*> sources;
    for (const Json& replica : record["replicas"]) sources.push_back(&replica);
    const Json pools = record.value("pooled", Json::array());
    for (const Json& pool : pools) {
      for (const Json& replica : pool.at("replicas")) sources.at(replica.get<std::size_t>()) = nullptr;
      sources.at(pool["replicas"].at(0).get<std::size_t>()) = &pool;
    }
    std::vector<MeansRow> rows;
    for (const Json* source : sources) {
      if (source != nullptr) rows.push_back(row_of_means(record, *source));
    }
    return rows;
  } catch (const Json::exception& cause) {
    throw InputError("the record's means are damaged: {:.200}", cause.what());
  } catch (const std::out_of_range&) {
    throw InputError("the record pools a replica that it does not have");
  }
}

}  // namespace halocell::report
