// The types of options' values.
#include <fmt/ranges.h>

#include "simulation/options/option.hpp"

namespace halocell::api {
namespace {

std::string with_commas(const std::vector<Index>& values) { return fmt::format("{}", fmt::join(values, ",")); }
std::string shortest(double value) { return fmt::format("{}", value); }

}  // namespace

ValueType<bool> on_or_off() {
  const auto word = one_of<int>({"on", "off", "true", "false", "yes", "no", "1", "0"});
  return {word.wanted,
          [word](const std::string& text) {
            const std::optional<int> place = word.parse(text);
            return place ? std::optional(*place % 2 == 0) : std::nullopt;
          },
          [](bool on) { return on ? "on" : "off"; }};
}

ValueType<std::string> any_text() { return {"", std::identity(), std::identity()}; }

ValueType<std::filesystem::path> file_name(unsigned traits) {
  return {"", [](const std::string& text) { return std::filesystem::path(text); }, std::identity(), traits};
}

ValueType<std::uint64_t> seed_number() {
  ValueType<std::uint64_t> type = whole<std::uint64_t>(0, UINT64_MAX);
  type.wanted = "a whole number from 0 to 2^64 - 1";
  return type;
}

ValueType<double> number(double low, double high) {
  return {fmt::format("a number from {} to {}", low, high),
          [=](const std::string& text) {
            const auto value = parse_number<double>(text);
            return value && *value >= low && *value <= high ? value : std::nullopt;
          },
          shortest, Option::kNumber};
}

ValueType<double> duration() {
  return {"a time like 90s, 45m, 1.5h, 2d or D-HH:MM:SS", parse_duration, [](double seconds) {
            const std::string digits = fmt::format("{:.9f}", seconds);
            const std::size_t last = digits.find_last_not_of('0');
            return digits.substr(0, digits[last] == '.' ? last : last + 1) + "s";
          }};
}

ValueType<std::vector<Index>> wholes(Index low, Index high) {
  const auto parse = [each = whole(low, high)](const std::string& text) -> std::optional<std::vector<Index>> {
    std::vector<Index> values;
    for (const std::string& part : split(text, ",")) {
      const std::optional<Index> value = each.parse(part);
      if (!value) return std::nullopt;
      values.push_back(*value);
    }
    return values;
  };
  return {fmt::format("whole numbers from {} to {}, parted by commas", low, high), parse, with_commas};
}

ValueType<std::vector<Index>> counts(Index most) {
  constexpr std::size_t kLongestList = 256;
  const auto parse = [most](const std::string& text) -> std::optional<std::vector<Index>> {
    std::vector<Index> values;
    for (const std::string& item : split(text, ",")) {
      const std::size_t dots = item.find("..");
      const Index first = parse_integer(item.substr(0, dots)).value_or(0);
      const Index last = dots == std::string::npos ? first : parse_integer(item.substr(dots + 2)).value_or(0);
      if (first < 1 || last < first || last > most) return std::nullopt;
      for (Index count = first; count < last; count *= 2) values.push_back(count);
      values.push_back(last);
      if (values.size() > kLongestList) return std::nullopt;
    }
    return values;
  };
  return {fmt::format("like 1,2,6 or 1..64, with at most {} counts from 1 to {}", kLongestList, most), parse,
          with_commas};
}

}  // namespace halocell::api
