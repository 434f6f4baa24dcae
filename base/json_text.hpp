// JSON as halocell prints and saves it.
#pragma once

#include <nlohmann/json.hpp>

#include <optional>
#include <string>

namespace halocell {

/// Indented, and ending in a newline. Paths and names need not be UTF-8, so a bad byte is replaced and not refused.
template <class Json>
std::string json_text(const Json& json) {
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

template <class Value>
nlohmann::ordered_json or_null(const std::optional<Value>& value) {
  return value ? nlohmann::ordered_json(*value) : nlohmann::ordered_json();
}

}  // namespace halocell
