// The three notations of Larger than Life and HROT rules.
#include <algorithm>
#include <array>

#include "base/error.hpp"
#include "base/text.hpp"
#include "rules/strings/larger_than_life.hpp"
#include "rules/strings/string_cursor.hpp"

namespace halocell::rules {
namespace {

using Intervals = LargerThanLife::Intervals;

/// A rule as it is written, before its values are checked.
struct WideRuleText {
  int radius = 0;
  int states = 0;
  std::optional<int> middle = {};
  Intervals survival = {};
  Intervals birth = {};
  std::string neighbourhood = "M";
};

/// The radius, the interval of birth, and that of survival.
std::optional<WideRuleText> read_five_numbers(StringCursor cursor) {
  std::array<int, 5> numbers{};
  for (int& each : numbers) {
    const std::optional<int> number = cursor.take_number();
    if (!number || !(&each == &numbers.back() ? cursor.is_at_end() : cursor.take(","))) return std::nullopt;
    each = *number;
  }
  return WideRuleText{numbers[0], 2, 1, {{numbers[3], numbers[4]}}, {{numbers[1], numbers[2]}}};
}

class LetteredReader {
 public:
  explicit LetteredReader(StringCursor cursor) : cursor_(cursor) {}

  std::optional<WideRuleText> read() {
    const std::optional<int> radius = cursor_.take("R") ? cursor_.take_number() : std::nullopt;
    if (!radius || !cursor_.take(",")) return std::nullopt;
    WideRuleText rule{*radius, number_after("C")};
    expect(",");
    if (cursor_.take("M")) {
      rule.middle = number_after("");
      expect(",");
    }
    rule.survival = rule.middle ? interval_after("S") : list_after("S");
    rule.birth = rule.middle ? interval_after("B") : list_after("B");
    if (!rule.middle && cursor_.is_at_end()) return rule;
    expect("N");
    rule.neighbourhood = cursor_.take_rest();
    return rule;
  }

 private:
  [[noreturn]] void refuse(std::string_view wanted) {
    throw InputError(
        "{} is missing {}. Larger than Life is written like R5,C0,M1,S34..58,B34..45,NM, and HROT like "
        "R2,C0,S6-9,11,B7-8,NM",
        wanted, cursor_.is_at_end() ? "at the end" : "before " + in_quotes(cursor_.take_rest()));
  }

  void expect(std::string_view word) {
    if (!cursor_.take(word)) refuse(in_quotes(word));
  }

  int number_after(std::string_view word) {
    expect(word);
    const std::optional<int> number = cursor_.take_number();
    if (!number) refuse("a number");
    return *number;
  }

  /// With the comma that ends it, as for a list.
  Intervals interval_after(std::string_view letter) {
    const int least = number_after(letter);
    const int most = number_after("..");
    expect(",");
    return {{least, most}};
  }

  Intervals list_after(std::string_view letter) {
    expect(letter);
    Intervals list;
    while (const std::optional<int> least = cursor_.take_number()) {
      list.push_back({*least, cursor_.take("-") ? number_after("") : *least});
      if (!cursor_.is_at_end()) expect(",");
    }
    if (list.empty() && !cursor_.is_at_end()) expect(",");
    return list;
  }

  StringCursor cursor_;
};

Intervals checked_and_merged(Intervals intervals, int largest_count) {
  std::ranges::sort(intervals, {}, &LargerThanLife::Interval::least);
  Intervals merged;
  for (const auto& [least, most] : intervals) {
    if (least > most) throw InputError("an interval must start with its lower end");
    if (most > largest_count) throw InputError("a count can be at most {}", largest_count);
    if (merged.empty() || least > merged.back().most + 1) merged.push_back({least, most});
    merged.back().most = std::max(merged.back().most, most);
  }
  return merged;
}

LargerThanLife checked_rule(const WideRuleText& text) {
  if (text.states > 256) throw InputError("there can be at most 256 states");
  if (text.middle > 1) throw InputError("M must be 0 or 1");
  const int states = std::max(text.states, 2);
  WideNeighbourhood neighbourhood(text.neighbourhood, text.radius, states);
  // Published rules with an M name a count that includes the middle, even where it cannot occur.
  const int largest_count = neighbourhood.largest_count() + (text.middle ? 1 : 0);
  return LargerThanLife({std::move(neighbourhood), states, text.middle ? std::optional(text.middle == 1) : std::nullopt,
                         checked_and_merged(text.survival, largest_count),
                         checked_and_merged(text.birth, largest_count)});
}

}  // namespace

std::optional<LargerThanLife> parse_larger_than_life(std::string_view text) {
  try {
    std::optional<WideRuleText> read = read_five_numbers(StringCursor(text));
    if (!read) read = LetteredReader(StringCursor(text)).read();
    return read ? std::optional(checked_rule(*read)) : std::nullopt;
  } catch (const InputError& error) {
    throw InputError("rule {}: {}", in_quotes(text), error.what());
  }
}

}  // namespace halocell::rules
