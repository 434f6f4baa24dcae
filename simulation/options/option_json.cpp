// Flags as JSON, and back.
#include <nlohmann/json.hpp>

#include "simulation/options/option.hpp"

namespace halocell::api {
namespace {

using Json = nlohmann::ordered_json;
constexpr int kSpecFormatVersion = 1;

Json typed_value(const Option& option, const std::string& text) {
  if (option.value.empty()) return *on_or_off().parse(text);
  return option.is(Option::kNumber) ? Json::parse(option.normalise(text)) : Json(text);
}

Flag flag_from(const std::string& key, const Json& value) {
  if (value.is_structured() || value.is_null())
    throw InputError("{} must be spelled as its flag is, like \"64x64\", or be a list of such, like [\"p=1\"]",
                     in_quotes(key));
  return {replaced(key, "_", "-"), value.is_string() ? value.get<std::string>() : value.dump()};
}

}  // namespace

std::string flags_to_json(const Options& options, const Flags& flags) {
  Json json{{"format_version", kSpecFormatVersion}};
  for (const Flag& flag : flags) {
    const Option& option = *find_option(options, flag.name);
    if (!option.get) continue;
    Json& place = json[replaced(flag.name, "-", "_")];
    (option.is(Option::kRepeatable) ? place.emplace_back() : place) = typed_value(option, flag.text);
  }
  try {
    return json.dump(2) + "\n";
  } catch (const Json::type_error&) {
    throw InputError("the run has a name that is not UTF-8, which JSON cannot hold");
  }
}

Flags flags_from_json(const Options& options, std::string_view json) {
  const auto is_flat = [](int depth, Json::parse_event_t /*event*/, Json& /*value*/) {
    return depth <= 2 ? true : throw InputError("a run's JSON has only values and lists of them");
  };
  const Json object = Json::parse(json, is_flat, false);
  if (!object.is_object()) throw InputError("a run's JSON must be one whole object");
  Flags flags;
  for (const auto& [key, value] : object.items()) {
    if (key == "format_version") {
      if (value != kSpecFormatVersion)
        throw InputError("this halocell reads a run's JSON only of format_version {}", kSpecFormatVersion);
    } else if (key == "config") {
      throw InputError("a run's JSON cannot name a config file");
    } else {
      const Option* option = find_option(options, replaced(key, "_", "-"));
      const bool is_list = value.is_array() && (option == nullptr || option->is(Option::kRepeatable));
      for (const Json& item : is_list ? value : Json::array({value})) flags.push_back(flag_from(key, item));
    }
  }
  return flags;
}

}  // namespace halocell::api
