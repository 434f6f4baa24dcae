#include "jobs/manifest.hpp"

#include <nlohmann/json.hpp>

#include <array>
#include <set>

#include "base/error.hpp"
#include "base/json_reader.hpp"
#include "base/json_text.hpp"

namespace halocell::jobs {
namespace {

using Json = nlohmann::ordered_json;

constexpr std::array<std::string_view, 5> kKindNames{"run", "calibration", "scaling study", "sweep", "check"};

std::vector<std::string> read_texts(const JsonReader& json) {
  std::vector<std::string> texts;
  for (const JsonReader& item : json.items()) texts.push_back(item.text());
  return texts;
}

Worker read_worker(const JsonReader& json, Index cases) {
  Worker worker{.label = json["label"].text(), .name = json["name"].text(), .id = json["id"].text()};
  if (json.has("task")) worker.task = json["task"].integer(0, INT32_MAX);
  for (const JsonReader& place : json["cases"].items()) worker.cases.push_back(place.integer(0, cases - 1));
  return worker;
}

}  // namespace

std::string_view name_of(Kind kind) { return kKindNames[static_cast<std::size_t>(kind)]; }

std::vector<std::string> Manifest::job_names() const {
  std::set<std::string> names;
  for (const Worker& worker : workers) names.insert(worker.name);
  return {names.begin(), names.end()};
}

std::string to_json(const Manifest& manifest) {
  Json json{{"format_version", kManifestFormatVersion},
            {"kind", name_of(manifest.kind)},
            {"problem", manifest.problem},
            {"axes", manifest.axes},
            {"cases", Json::array()},
            {"jobs", Json::array()}};
  for (const Case& each : manifest.cases) {
    json["cases"].push_back({{"result", each.result.string()},
                             {"checkpoint", each.checkpoint.string()},
                             {"steps", each.steps},
                             {"forecast_seconds", each.forecast_seconds},
                             {"values", each.values}});
  }
  for (const Worker& worker : manifest.workers) {
    json["jobs"].push_back({{"label", worker.label},
                            {"name", worker.name},
                            {"id", worker.id},
                            {"task", worker.task ? Json(*worker.task) : Json()},
                            {"cases", worker.cases}});
  }
  if (!manifest.host.empty()) json["host"] = manifest.host;
  // A path need not be UTF-8.
  return json_text(json);
}

Manifest read_manifest(const std::filesystem::path& folder) {
  if (std::error_code error; !std::filesystem::exists(folder / kManifestName, error) && !error) {
    throw InputError("{} is not a job folder: it has no {}", folder.string(), kManifestName);
  }
  const JsonReader json = JsonReader::open(folder / kManifestName, "job manifest", kManifestFormatVersion);
  Manifest manifest{static_cast<Kind>(json["kind"].choice({kKindNames.begin(), kKindNames.end()})),
                    json["problem"].text(), read_texts(json["axes"])};
  for (const JsonReader& each : json["cases"].items()) {
    manifest.cases.push_back({each["result"].text(), each["checkpoint"].text(), each["steps"].integer(0, INT64_MAX),
                              each["forecast_seconds"].number(), read_texts(each["values"])});
    const Case& added = manifest.cases.back();
    if (!added.checkpoint.empty() && added.values.size() != manifest.axes.size())
      each["values"].refuse("one for each axis");
  }
  for (const JsonReader& job : json["jobs"].items())
    manifest.workers.push_back(read_worker(job, std::ssize(manifest.cases)));
  if (json.has("host")) manifest.host = json["host"].text();
  return manifest;
}

}  // namespace halocell::jobs
