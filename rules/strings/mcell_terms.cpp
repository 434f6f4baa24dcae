#include "rules/strings/mcell_terms.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"

namespace halocell::rules {
namespace {

std::string in_capitals_without_blanks(std::string_view text) {
  std::string capitals;
  for (const char c : text) {
    if (c != ' ' && c != '\t') capitals += c >= 'a' && c <= 'z' ? static_cast<char>(c - 'a' + 'A') : c;
  }
  return capitals;
}

std::size_t key_length(std::string_view term) {
  return std::min(term.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ"), term.size());
}

}  // namespace

bool McellTerms::starts_with(std::string_view rule, std::initializer_list<std::string_view> keys) {
  const std::string text = in_capitals_without_blanks(rule.substr(0, rule.find_first_of(",/")));
  const std::size_t length = key_length(text);
  return std::ranges::count(keys, text.substr(0, length)) > 0 && parse_integer(text.substr(length));
}

McellTerms::McellTerms(std::string_view rule, char separator, std::string_view example)
    : rule_(rule), example_(example) {
  for (const std::string& term : split(in_capitals_without_blanks(rule), {&separator, 1})) {
    if (term.empty()) continue;
    const std::size_t length = key_length(term);
    if (length == 0) fail(fmt::format("{} has no letters before it, as all have in {}", in_quotes(term), example_));
    std::vector<std::string>& numbers = numbers_[term.substr(0, length)];
    for (std::string& number : split(term.substr(length), ";")) {
      if (!number.empty()) numbers.push_back(std::move(number));
    }
  }
}

bool McellTerms::take_flag(const std::string& key) {
  const auto term = numbers_.extract(key);
  if (term && !term.mapped().empty()) fail(fmt::format("{} takes no number", key));
  return !term.empty();
}

int McellTerms::take_number(const std::string& key, int low, int high, std::optional<int> otherwise) {
  const std::optional<std::vector<int>> numbers = take_list(key, low, high);
  if (!numbers && otherwise) return *otherwise;
  if (!numbers || numbers->size() != 1) fail(fmt::format("it needs one {} with a number, as in {}", key, example_));
  return numbers->front();
}

std::optional<std::vector<int>> McellTerms::take_list(const std::string& key, int low, int high) {
  const auto term = numbers_.extract(key);
  if (!term) return std::nullopt;
  std::vector<int> values;
  for (const std::string& text : term.mapped()) {
    const std::optional<int> value = parse_number<int>(text);
    if (!value || *value < low || *value > high)
      fail(fmt::format("{} takes whole numbers from {} to {}, not {}", key, low, high, in_quotes(text)));
    values.push_back(*value);
  }
  return values;
}

void McellTerms::finish() const {
  if (!numbers_.empty())
    fail(fmt::format("{} has no meaning in a rule like {}", in_quotes(numbers_.begin()->first), example_));
}

void McellTerms::fail(std::string_view cause) const { throw InputError("rule {}: {}", in_quotes(rule_), cause); }

}  // namespace halocell::rules
