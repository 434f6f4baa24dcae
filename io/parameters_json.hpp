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

inline nlohmann::ordered_json json_of(const Replica& replica) {
  nlohmann::ordered_json json{{"seed", replica.seed}, {"parameters", json_of(replica.rule->parameters())}};
  if (replica.soup) json["soup"] = *replica.soup;
  return json;
}

}  // namespace halocell::io
