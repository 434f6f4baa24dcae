#include "jobs/campaign/gather.hpp"

#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <map>
#include <set>

#include "base/csv.hpp"
#include "base/digest.hpp"
#include "base/error.hpp"
#include "base/json_reader.hpp"
#include "base/sourced.hpp"
#include "base/text.hpp"
#include "io/record/record_json.hpp"

namespace halocell::jobs {
namespace {

using Json = nlohmann::ordered_json;

/// Columns come in the order in which they are first met.
class Sheet {
 public:
  void add_row() { rows_.emplace_back(); }

  /// A cell keeps the first value that it is given.
  void set(const std::string& column, const std::string& cell) {
    const std::size_t place = places_.emplace(column, heading_.size()).first->second;
    if (place == heading_.size()) heading_.push_back(csv_heading(column));
    rows_.back().resize(heading_.size());
    if (rows_.back()[place].empty()) rows_.back()[place] = cell;
  }

  std::string csv() {
    std::string text = fmt::format("{}\n", fmt::join(heading_, ","));
    for (std::vector<std::string>& row : rows_) {
      row.resize(heading_.size());
      text += fmt::format("{}\n", fmt::join(row, ","));
    }
    return text;
  }

 private:
  std::vector<std::string> heading_{"case"};
  std::map<std::string, std::size_t> places_{{"case", 0}};
  std::vector<std::vector<std::string>> rows_;
};

/// Lists of objects, such as each device's times, have no place in a row.
void add_value(const std::string& column, const Json& json, Sheet& sheet) {
  if (json.is_object()) {
    for (const auto& item : json.items())
      add_value(column.empty() ? item.key() : column + "." + item.key(), item.value(), sheet);
  } else if (json.is_string()) {
    sheet.set(column, csv_text(json.get<std::string>()));
  } else if (!json.is_array()) {
    sheet.set(column, json.is_null() ? "" : json.dump());
  } else if (column == "size" || column == "soup_box" || column == "split") {
    std::string extents;
    for (const Json& side : json) extents.append(extents.empty() ? "" : "x").append(side.dump());
    sheet.set(column, csv_text(extents));
  } else {
    for (std::size_t i = 0; i < json.size() && json[i].is_primitive(); ++i)
      add_value(fmt::format("{}.{}", column, i), json[i], sheet);
  }
}

/// Some columns that come first, and their cells.
using Labels = std::vector<std::pair<std::string, std::string>>;

std::string checked_record_text(const std::filesystem::path& path) {
  const JsonReader file = JsonReader::open(path, "record", io::kRecordFormatVersion, io::kMaxRecordBytes);
  file["checksum"].text();  // Profiles, manifests and forecasts have a format_version too.
  return file.source();
}

/// A replica's row has its own values in place of the whole run's.
void add_record(const std::string& text, const Labels& labels, Sheet& sheet) {
  Json record = Json::parse(text);
  if (const Json source = record.value("rule_source", Json()); source.is_string())
    record["rule_digest"] = digest(source.get<std::string>());
  record.erase("rule_source");
  Json alone = Json::array({Json::object()});
  for (const Json& replica : record.contains("replicas") ? record["replicas"] : alone) {
    sheet.add_row();
    for (const auto& [column, cell] : labels) sheet.set(column, cell);
    add_value("", replica, sheet);
    add_value("", record, sheet);
  }
}

/// A sweep may vary more than a record's settings, such as the seed or the boundary.
void add_means(const std::string& text, const Labels& varied, Gathered& gathered) {
  for (report::MeansRow& row : with_origin(gathered.sources.back(), [&] { return report::means_rows(text); })) {
    for (const auto& [axis, value] : varied) {
      const std::string name = replaced(lower_case(axis), "param.", "");
      if (std::ranges::none_of(row.settings, [&](const auto& setting) { return lower_case(setting.first) == name; }))
        row.settings.emplace_back(name, value);
    }
    gathered.means.push_back(std::move(row));
  }
}

}  // namespace

Gathered gather(const std::filesystem::path& folder, bool with_means) {
  const Manifest manifest = read_manifest(folder);
  if (manifest.kind == Kind::kCalibration || manifest.kind == Kind::kCheck)
    throw InputError("{} holds a {}, and no runs", folder.string(), name_of(manifest.kind));
  Gathered gathered{.sources = {folder / kManifestName}};
  Sheet sheet;
  std::set<std::vector<std::string>> labelled;
  for (const Case& each : manifest.cases) {
    // A folder of the first release may list a case again, last, as it ran before its rule's file was edited.
    if (each.checkpoint.empty() || (!each.values.empty() && !labelled.insert(each.values).second)) continue;
    ++gathered.cases;
    if (!std::filesystem::exists(folder / each.result)) continue;
    ++gathered.finished;
    Labels labels{{"case", csv_text(each.result.parent_path().string())}};
    Labels varied;
    for (std::size_t i = 0; i < each.values.size(); ++i) {
      varied.emplace_back(manifest.axes[i], each.values[i]);
      labels.emplace_back(manifest.axes[i],
                          parse_number<double>(each.values[i]) ? each.values[i] : csv_text(each.values[i]));
    }
    const std::string text = checked_record_text(gathered.sources.emplace_back(folder / each.result));
    add_record(text, labels, sheet);
    if (with_means) add_means(text, varied, gathered);
  }
  gathered.csv = sheet.csv();
  return gathered;
}

Gathered gather_records(const std::vector<std::filesystem::path>& records, bool with_means) {
  Gathered gathered{.finished = records.size(), .cases = records.size()};
  Sheet sheet;
  for (const std::filesystem::path& path : records) {
    const std::string text = checked_record_text(gathered.sources.emplace_back(path));
    add_record(text, {{"case", csv_text(path.string())}}, sheet);
    if (with_means) add_means(text, {}, gathered);
  }
  gathered.csv = sheet.csv();
  return gathered;
}

}  // namespace halocell::jobs
