#include "io/rasters/geo_keys.hpp"

#include <nlohmann/json.hpp>

#include "base/text.hpp"

namespace halocell::io {

GeoKeys GeoKeys::from_text(const std::string& text) {
  const nlohmann::json object = nlohmann::json::parse(text, nullptr, false);
  GeoKeys keys;
  if (!object.is_object()) return keys;
  for (const auto& [name, value] : object.items()) {
    const std::optional<std::uint16_t> key = parse_number<std::uint16_t>(name);
    if (!key) continue;
    if (value.is_number_unsigned()) keys.values[*key] = value.get<std::uint16_t>();
    if (value.is_string()) keys.values[*key] = value.get<std::string>();
    if (value.is_array() && std::all_of(value.begin(), value.end(), [](const auto& each) { return each.is_number(); }))
      keys.values[*key] = value.get<std::vector<double>>();
  }
  return keys;
}

std::string GeoKeys::text() const {
  if (values.empty()) return {};
  nlohmann::json object;
  for (const auto& entry : values)
    std::visit([&](const auto& value) { object[std::to_string(entry.first)] = value; }, entry.second);
  return object.dump(-1, ' ', true, nlohmann::json::error_handler_t::replace);
}

int GeoKeys::code(std::uint16_t key) const {
  const auto found = values.find(key);
  const std::uint16_t* number = found != values.end() ? std::get_if<std::uint16_t>(&found->second) : nullptr;
  return number != nullptr ? *number : 0;
}

int GeoKeys::epsg() const {
  const int number = code(code(kModel) == kGeographic ? kGeographicSystem : kProjectedSystem);
  return number == kUserDefined ? 0 : number;
}

}  // namespace halocell::io
