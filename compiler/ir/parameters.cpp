#include "compiler/ir/parameters.hpp"

#include <algorithm>
#include <cmath>

#include "base/error.hpp"
#include "base/text.hpp"

namespace halocell {
namespace {

std::string list_of(std::span<const ParameterRange> ranges) {
  std::string list = ranges.empty() ? "It has none" : "It has:";
  for (const ParameterRange& range : ranges) {
    list += fmt::format("\n  {} ({}){}{}", range.name, format_range(range), range.meaning.empty() ? "" : ": ",
                        range.meaning);
  }
  return list;
}

}  // namespace

Parameter parse_parameter(std::string_view text) {
  const std::vector<std::string> parts = split(text, "=");
  const std::optional<double> value = parse_number<double>(parts.back());
  if (parts.size() != 2 || parts.front().empty() || !value || !std::isfinite(*value)) {
    throw InputError("parameter {} must be a name and a number, like temperature=2.5", in_quotes(text));
  }
  return {parts.front(), *value + 0.0};  // The sum turns -0 into 0.
}

const Parameter* find_parameter(const Parameters& parameters, std::string_view name) {
  const auto found =
      std::ranges::find(parameters, lower_case(name), [](const Parameter& each) { return lower_case(each.name); });
  return found != parameters.end() ? &*found : nullptr;
}

std::string format_parameters(const Parameters& parameters) {
  std::string text;
  for (const Parameter& parameter : parameters) {
    text += fmt::format("{}{}={}", text.empty() ? "" : ",", parameter.name, parameter.value);
  }
  return text;
}

std::string format_range(const ParameterRange& range) {
  return fmt::format("from {} to {}, default {}", range.low, range.high, range.default_value);
}

Parameters settle_parameters(std::string_view rule, std::span<const ParameterRange> ranges, const Parameters& given) {
  Parameters settled;
  settled.reserve(ranges.size());
  for (const ParameterRange& range : ranges) settled.push_back({std::string(range.name), range.default_value});
  for (const Parameter& parameter : given) {
    const auto range = std::ranges::find(ranges, lower_case(parameter.name),
                                         [](const ParameterRange& each) { return lower_case(each.name); });
    if (range == ranges.end()) {
      throw InputError("rule {} has no parameter {}. {}", in_quotes(rule), in_quotes(parameter.name), list_of(ranges));
    }
    if (!(parameter.value >= range->low && parameter.value <= range->high)) {
      throw InputError("{}={} is out of range for rule {}. {}", parameter.name, parameter.value, in_quotes(rule),
                       list_of(ranges));
    }
    settled[range - ranges.begin()].value = parameter.value;
  }
  return settled;
}

}  // namespace halocell
