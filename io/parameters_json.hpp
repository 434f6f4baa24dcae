// A rule's parameters, and a replica, as records and checkpoints hold them: one JSON object each.
#pragma once

#include <nlohmann/json.hpp>

#include "plan/problem.hpp"

namespace halocell::io {

inline nlohmann::ordered_json json_of(const Parameters& parameters) {
  nlohmann::ordered_json json = nlohmann::ordered_json::object();
  for (const Parameter& parameter : parameters) json[parameter.name] = parameter.value;
  return json;
}

/// With the values that the problem's schedules have at this generation.
inline Parameters as_scheduled(Parameters parameters, const Problem& problem, Index generation) {
  for (const Parameter& now : problem.scheduled(generation)) {
    const auto found = std::ranges::find(parameters, now.name, &Parameter::name);
    if (found != parameters.end()) *found = now;
  }
  return parameters;
}

inline nlohmann::ordered_json json_of(const Replica& replica) {
  nlohmann::ordered_json json{{"seed", replica.seed}, {"parameters", json_of(replica.rule->parameters())}};
  if (replica.soup) json["soup"] = *replica.soup;
  return json;
}

}  // namespace halocell::io
