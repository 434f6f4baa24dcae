// An attempt as JSON, the same in a record and in a checkpoint. The JSON library looks for these beside the type.
#pragma once

#include <nlohmann/json.hpp>

#include "plan/record.hpp"

namespace halocell {

inline void to_json(nlohmann::ordered_json& json, const Attempt& attempt) {
  json = {{"start_generation", attempt.start_generation},
          {"generation", attempt.generation},
          {"backend", attempt.backend},
          {"ranks", attempt.ranks},
          {"devices", attempt.devices},
          {"step_seconds", attempt.step_seconds},
          {"total_seconds", attempt.total_seconds}};
}

inline void from_json(const nlohmann::ordered_json& json, Attempt& attempt) {
  attempt = {json.at("start_generation"), json.at("generation"),   json.at("backend"),      json.at("ranks"),
             json.at("devices"),          json.at("step_seconds"), json.at("total_seconds")};
}

}  // namespace halocell
