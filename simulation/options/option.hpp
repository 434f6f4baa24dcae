// Builds the rows of a table of options: a member, and the type that turns it into text and back.
#pragma once

#include <fmt/ranges.h>
#include <halocell/options.hpp>

#include <algorithm>
#include <filesystem>

#include "base/box.hpp"
#include "base/error.hpp"
#include "base/sourced.hpp"
#include "base/text.hpp"

namespace halocell::api {

template <class Value>
struct ValueType {
  /// Ends "--name must be".
  std::string wanted;
  /// Gives nothing for what is not that, or throws InputError with more to say.
  std::function<std::optional<Value>(const std::string&)> parse;
  std::function<std::string(const Value&)> format;
  unsigned traits = 0;
};

template <class Number = Index>
ValueType<Number> whole(Number low, Number high) {
  return {fmt::format("a whole number from {} to {}", low, high),
          [=](const std::string& text) {
            const auto value = parse_number<Number>(trimmed(text));
            return value && *value >= low && *value <= high ? value : std::nullopt;
          },
          [](Number value) { return std::to_string(value); }, Option::kNumber};
}

/// The names are in the order of the values.
template <class Enum>
ValueType<Enum> one_of(const std::vector<std::string_view>& names) {
  return {fmt::format("one of {}", fmt::join(names, ", ")),
          [=](const std::string& text) {
            const auto found = std::ranges::find(names, lower_case(text));
            return found != names.end() ? std::optional(static_cast<Enum>(found - names.begin())) : std::nullopt;
          },
          [=](Enum value) { return std::string(names.at(static_cast<std::size_t>(value))); }};
}

ValueType<bool> on_or_off();
ValueType<std::string> any_text();
ValueType<std::filesystem::path> file_name(unsigned traits = 0);
ValueType<std::uint64_t> seed_number();
ValueType<double> number(double low, double high);
/// In seconds.
ValueType<double> duration();
/// Parted by commas.
ValueType<std::vector<Index>> wholes(Index low, Index high);
/// Like 1,2,6, or 1..64 for doublings.
ValueType<std::vector<Index>> counts(Index most);

/// The member is a Value, an optional one, or for a repeatable option a vector of them. `head` has the row's words and
/// traits.
template <class Member, class Value>
Option row(Option head, Member& member, const ValueType<Value>& type) {
  constexpr bool kMany = std::is_same_v<Member, std::vector<Value>>;
  const auto parse = [name = head.name, type](const std::string& text) {
    if (auto value = type.parse(text)) return *std::move(value);
    throw InputError("--{} must be {}, not {}", name, type.wanted, in_quotes(text));
  };
  head.traits |= type.traits | (kMany ? Option::kRepeatable : 0U);
  head.normalise = [parse, format = type.format](const std::string& text) { return format(parse(text)); };
  head.set = [parse, &member](const std::string& text) {
    if constexpr (kMany) {
      member.push_back(parse(text));
    } else {
      member = parse(text);
    }
  };
  head.get = [&member, format = type.format] {
    std::vector<std::string> texts;
    if constexpr (kMany) {
      std::ranges::transform(member, std::back_inserter(texts), format);
    } else if constexpr (std::is_same_v<Member, Value>) {
      if (std::string text = format(member); !text.empty()) texts.push_back(std::move(text));
    } else if (member) {
      texts.push_back(format(*member));
    }
    return texts;
  };
  return head;
}

/// One that has no member, for is_on().
Option bare_switch(const std::string& name, const std::string& help);

/// Null if there is none of that name.
const Option* find_option(const Options& options, std::string_view name);
/// Throws InputError for an unknown option, an empty value, or a second one of an option that takes one.
void add_flag(const Options& options, Flag flag, Flags& flags);
/// A file of lines like "name = value".
Flags read_config(const Options& options, const std::filesystem::path& path);

/// An object with a key for each option that has a member.
std::string flags_to_json(const Options& options, const Flags& flags);
Flags flags_from_json(const Options& options, std::string_view json);

/// Given, and not by a config file, which may hold what only other commands use.
bool is_flag(const Flags& flags, std::string_view name);
/// The values of an option, with their origins.
std::vector<Sourced> values_of(const Flags& flags, std::string_view name);
std::optional<Sourced> value_of(const Flags& flags, std::string_view name);
/// Those of these options' values that name files that are there, as a preset's name does not.
std::vector<std::filesystem::path> existing(const Flags& flags, std::initializer_list<const char*> names);

}  // namespace halocell::api
