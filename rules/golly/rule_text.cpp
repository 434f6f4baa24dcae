#include "rules/golly/rule_text.hpp"

#include <algorithm>

#include "base/file_kind.hpp"
#include "base/text.hpp"

namespace halocell::rules {
namespace {

constexpr std::uintmax_t kMaxBytes = 16'000'000;
constexpr int kMaxLines = 1'000'000;
constexpr std::size_t kLongestLine = 65'536;

std::string_view take_line(std::string_view& text) {
  const std::string_view line = text.substr(0, text.find('\n'));
  text.remove_prefix(std::min(line.size() + 1, text.size()));
  return line;
}

std::string cleaned(std::string_view line) {
  std::string text;
  for (std::size_t i = 0; i < line.size() && line[i] != '#' && text.size() <= kLongestLine; ++i) {
    const auto c = static_cast<unsigned char>(line[i]);
    if (c <= ' ') {
      if (!text.empty() && text.back() != ' ') text += ' ';
    } else if (c > '~') {
      text += fmt::format("\\x{:02x}", c);
    } else {
      text += line[i];
    }
  }
  if (text.ends_with(' ')) text.pop_back();
  return text;
}

/// Where the lines after a heading go. Null for a section that is skipped, as all but the first of a kind are.
RuleSection* open_section(const std::string& heading, RuleText& file) {
  using enum RuleText::Form;
  const std::string word = lower_case(heading);
  if (word.starts_with("@rule ") && file.name.empty()) file.name = words_in(heading, " ")[1];
  if ((word == "@colors" || word == "@colours") && file.colours.lines.empty()) return &file.colours;
  if ((word != "@table" && word != "@tree") || file.form != kNone) return nullptr;
  file.form = word == "@table" ? kTable : kTree;
  return &file.body;
}

}  // namespace

std::string RuleText::essence() const {
  std::string text = form == Form::kTable ? "@TABLE\n" : "@TREE\n";
  for (const RuleLine& line : body.lines) text += line.text + "\n";
  if (!colours.lines.empty()) text += "@COLORS\n";
  for (const RuleLine& line : colours.lines) text += line.text + "\n";
  return text;
}

void check_rule_file_size(std::uintmax_t bytes, const std::string& origin) {
  if (bytes > kMaxBytes) throw InputError("{} is past the limit of 16 MB for a rule file", origin);
}

RuleText part_rule_text(std::string_view text, const std::string& origin, RuleText::Form bare) {
  check_rule_file_size(text.size(), origin);
  check_is_text(text, origin);
  const std::string plain = plain_text(text);
  text = plain;
  RuleText file{.form = bare, .body = {origin, {}}, .colours = {origin, {}}};
  RuleSection* section = bare != RuleText::Form::kNone ? &file.body : nullptr;
  for (int number = 1; !text.empty(); ++number) {
    if (number > kMaxLines) throw InputError("{} is past the limit of {} lines for a rule file", origin, kMaxLines);
    std::string line = cleaned(take_line(text));
    if (line.starts_with('@')) {
      // One that was only renamed has its headings after all.
      if (bare != RuleText::Form::kNone && file.body.lines.empty()) file.form = RuleText::Form::kNone;
      section = open_section(line, file);
    } else if (section != nullptr && !line.empty()) {
      if (line.size() > kLongestLine) {
        throw InputError("{}:{}: the line is over {} characters long", origin, number, kLongestLine);
      }
      section->lines.push_back({std::move(line), number});
    }
  }
  return file;
}

std::vector<std::string_view> words_in(std::string_view line, std::string_view separators) {
  std::vector<std::string_view> words;
  for (std::size_t start = line.find_first_not_of(separators); start != std::string_view::npos;) {
    const std::size_t end = line.find_first_of(separators, start);
    words.push_back(line.substr(start, end - start));
    start = line.find_first_not_of(separators, end);
  }
  return words;
}

RuleSetting::RuleSetting(std::string_view line) {
  const std::size_t sign = line.find_first_of(":=");
  if (sign == std::string_view::npos) return;
  key = lower_case(trimmed(line.substr(0, sign)));
  value = trimmed(line.substr(sign + 1));
}

int RuleSetting::integer(int low, int high) const {
  const std::optional<int> number = parse_number<int>(value.substr(0, value.find(' ')));
  if (!number || *number < low || *number > high) {
    throw InputError("{} must be a whole number from {} to {}, not {}", key, low, high, in_quotes(value));
  }
  return *number;
}

}  // namespace halocell::rules
