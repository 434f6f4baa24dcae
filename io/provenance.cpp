#include "io/provenance.hpp"

#include "base/digest.hpp"
#include "base/error.hpp"
#include "compiler/ir/field_rule.hpp"
#include "io/parameters_json.hpp"
#include "io/pattern.hpp"
#include "rules/catalogue.hpp"

namespace halocell::io {
namespace {

using Json = nlohmann::ordered_json;

Index whole_within(const Json& json, Index low, Index high) {
  if (!json.is_number_integer() || json.get<Index>() < low || json.get<Index>() > high) {
    throw InputError("halocell's comment has {:.40} in place of a number from {} to {}", json.dump(), low, high);
  }
  return json.get<Index>();
}

Parameters parameters_at(const Json& json, const char* key) {
  Parameters values;
  const Json found = json.value(key, Json::object());
  for (const auto& item : found.items()) values.push_back({item.key(), item.value().get<double>()});
  return values;
}

Provenance provenance_from(const Json& json) {
  Provenance provenance{.rule = {json.at("rule"), json.value("digest", ""), parameters_at(json, "parameters"),
                                 parameters_at(json, "defaults")},
                        .generation = whole_within(json.at("generation"), 0, 2 * kMaxGenerations),
                        .boundary = json.value("boundary", ""),
                        .field = json.value("field", ""),
                        .replicas = json.value("replicas", false)};
  if (json.contains("seed")) provenance.seed = json["seed"].get<std::uint64_t>();
  if (json.contains("population")) provenance.population = whole_within(json["population"], 0, kMaxCells);
  if (!is_unbounded(provenance.boundary)) return provenance;
  Plane& plane = provenance.plane.emplace(Plane{{}, static_cast<State>(whole_within(json.at("background"), 0, 255))});
  for (int axis = 0; axis < kAxes; ++axis)
    plane.corner[axis] = whole_within(json.at("corner").at(axis), -kFarthest, kFarthest);
  plane.rim = parse_rim(provenance.boundary, 2);
  return provenance;
}

}  // namespace

StoredRule stored_rule_of(const Rule& rule) {
  StoredRule stored{rule.name(), rule.source().empty() ? "" : digest(rule.source()), rule.parameters(),
                    rules::default_parameters(rule)};
  std::erase_if(stored.defaults,
                [&](const Parameter& each) { return std::ranges::count(stored.parameters, each) > 0; });
  return stored;
}

Provenance provenance_of(const Problem& problem, Index generation, const Box& window) {
  const Replica replica = problem.replicas_at(generation)[problem.replicas ? problem.replica_at(window.low[kZ]) : 0];
  Provenance provenance{.rule = stored_rule_of(*replica.rule),
                        .generation = generation,
                        .plane = problem.plane,
                        .replicas = problem.replicas && window.extent(kZ) > problem.replica_depth()};
  if (const Fields fields = fields_of(*problem.rule); fields.size() == 1) provenance.field = fields.front().name;
  if (replica.rule->is_random()) provenance.seed = replica.seed;
  if (problem.plane) provenance.plane->corner = problem.plane->corner + window.low;
  if (problem.plane || window == problem.grid() || (problem.replicas && window.slice(0) == problem.grid().slice(0))) {
    provenance.boundary = problem.boundary_name();
  }
  return provenance;
}

std::string to_comment(const Provenance& provenance) {
  const StoredRule& rule = provenance.rule;
  Json json{{"rule", rule.name}, {"generation", provenance.generation}};
  if (!rule.digest.empty()) json["digest"] = rule.digest;
  if (!rule.parameters.empty()) json["parameters"] = json_of(rule.parameters);
  if (!rule.defaults.empty()) json["defaults"] = json_of(rule.defaults);
  if (provenance.seed) json["seed"] = *provenance.seed;
  if (!provenance.boundary.empty()) json["boundary"] = provenance.boundary;
  if (provenance.plane)
    json.update(Json{{"corner", provenance.plane->corner}, {"background", provenance.plane->background}});
  if (!provenance.field.empty()) json["field"] = provenance.field;
  if (provenance.replicas) json["replicas"] = true;
  if (provenance.population) json["population"] = *provenance.population;
  return std::string(kProvenanceMark) + json.dump(-1, ' ', true, Json::error_handler_t::replace).substr(1);
}

Provenance parse_provenance(std::string_view comment) {
  try {
    return provenance_from(
        Json::parse(comment.substr(kProvenanceMark.size() - 1), [](int depth, auto /*event*/, Json& /*part*/) {
          if (depth > 3) throw InputError("halocell's comment is nested too deeply");
          return true;
        }));
  } catch (const Json::exception& cause) {
    throw InputError("halocell's comment is damaged: {:.200}", cause.what());
  }
}

}  // namespace halocell::io
