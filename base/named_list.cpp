#include "base/named_list.hpp"

#include <algorithm>
#include <cmath>
#include <regex>
#include <set>

#include "base/error.hpp"
#include "base/text.hpp"

namespace halocell {
namespace {

/// Adds the item as it is, unless it is a range. That is counted in units of its last decimal, and so is exact.
void add_values(const std::string& item, std::vector<std::string>& values) {
  static const std::regex range(R"((-?\d+(?:\.(\d+))?)\.\.(-?\d+(?:\.(\d+))?)(?::(\d+(?:\.(\d+))?))?)");
  constexpr std::size_t kLongestRange = 100;
  constexpr double kExactUnits = 1e15;
  std::smatch match;
  if (item.size() > kLongestRange || !std::regex_match(item, match, range)) return values.push_back(item);
  const auto decimals = static_cast<int>(std::max({match[2].length(), match[4].length(), match[6].length()}));
  const double scale = std::pow(10.0, decimals);
  const auto units = [&](int part) { return std::round(parse_number<double>(match[part].str()).value_or(1) * scale); };
  if (decimals > 0 && !match[5].matched) throw InputError("the range {} needs a step, as in 0.1..0.5:0.05", item);
  if (units(3) < units(1) || units(5) == 0) throw InputError("the range {} must rise, by a step over 0", item);
  if (std::max(-units(1), units(3)) > kExactUnits) throw InputError("the range {} has over 15 digits", item);
  const double count = std::floor((units(3) - units(1)) / units(5)) + 1;
  if (count + static_cast<double>(values.size()) > kMaxListedValues)
    throw InputError("a list may have at most {} values, and {} makes more", kMaxListedValues, item);
  for (int i = 0; i < static_cast<int>(count); ++i) {
    std::string value = fmt::format("{:.{}f}", (units(1) + i * units(5)) / scale, decimals);
    // So that a finer range has the cases of a coarser one.
    while (value.find('.') != std::string::npos && (value.back() == '0' || value.back() == '.')) value.pop_back();
    values.push_back(value);
  }
}

}  // namespace

NamedList parse_named_list(std::string_view flag, const std::string& text) {
  const std::size_t equals = text.find('=');
  NamedList named{trimmed(text.substr(0, equals)), {}};
  const std::string list = equals == std::string::npos ? "" : text.substr(equals + 1);
  for (const std::string& item : split(list, list.find(';') == std::string::npos ? "," : ";")) {
    if (!item.empty()) add_values(item, named.values);
  }
  if (named.name.empty() || named.values.empty()) {
    throw InputError("{} needs NAME=LIST, as in seed=1..10 or param.temperature=2,2.5, not {}", flag, in_quotes(text));
  }
  std::set<std::string> seen;
  for (const std::string& value : named.values) {
    if (!seen.insert(value).second) throw InputError("{} {} lists {} twice", flag, named.name, in_quotes(value));
  }
  return named;
}

}  // namespace halocell
