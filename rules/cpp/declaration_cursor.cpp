#include "rules/cpp/declaration_cursor.hpp"

#include <cmath>

#include "base/error.hpp"
#include "base/text.hpp"

namespace halocell::rules {
namespace {

constexpr std::size_t kLongestName = 64;

}  // namespace

DeclarationCursor::DeclarationCursor(std::string_view text, std::string file) : file_(std::move(file)) {
  program_.text = plain_text(text);
  tokens_ = cpp_tokens(program_.text);
}

std::string DeclarationCursor::spelling(Tokens tokens) {
  std::string text;
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    if (i > 0 && tokens[i - 1].kind != CppToken::kSign && tokens[i].kind != CppToken::kSign) text += ' ';
    text += tokens[i].text;
  }
  return text;
}

void DeclarationCursor::refuse(std::string_view cause) const {
  const FieldProgram::Place place = program_.place_of(line_);
  throw InputError("{}, line {}: {}", place.header.empty() ? file_ : place.header, place.line, cause);
}

std::vector<DeclarationCursor::Tokens> DeclarationCursor::arguments(std::string_view form,
                                                                    const std::set<std::size_t>& counts) {
  std::vector<Tokens> all;
  bool closed = false;
  if (next_ < tokens_.size() && tokens_[next_].text == "(") {
    int depth = 0;
    for (std::size_t first = ++next_; next_ < tokens_.size() && !closed; ++next_) {
      const std::string_view word = tokens_[next_].text;
      depth += word == "(" ? 1 : word == ")" ? -1 : 0;
      closed = depth < 0;
      if (!closed && (word != "," || depth > 0)) continue;
      if (next_ > first || !closed || !all.empty()) all.push_back(Tokens(tokens_).subspan(first, next_ - first));
      first = next_ + 1;
    }
  }
  if (!closed || !counts.contains(all.size())) refuse(fmt::format("this must be written {}", form));
  return all;
}

double DeclarationCursor::number(Tokens tokens) const {
  std::string text = spelling(tokens);
  std::erase(text, '\'');
  if (text == "true" || text == "false") return text == "true" ? 1 : 0;
  const std::size_t first = text.starts_with('+') ? 1 : 0;
  const std::optional<double> value = parse_number<double>(text.substr(first, text.find_last_not_of("fF") + 1 - first));
  if (!value || !std::isfinite(*value)) refuse(fmt::format("{} must be a plain decimal number", in_quotes(text)));
  return *value;
}

int DeclarationCursor::whole(Tokens tokens, std::string_view what, int low, int high) const {
  const std::optional<std::int64_t> value = parse_integer(spelling(tokens));
  if (!value || *value < low || *value > high) {
    refuse(
        fmt::format("{} must be a plain number from {} to {}, not {}", what, low, high, in_quotes(spelling(tokens))));
  }
  return static_cast<int>(*value);
}

FieldType DeclarationCursor::type(Tokens tokens) const {
  if (const std::optional<FieldType> found = field_type_named(spelling(tokens))) return *found;
  refuse(fmt::format("{} is not one of float, double, bool, int, unsigned, and int8_t to uint64_t",
                     in_quotes(spelling(tokens))));
}

std::string DeclarationCursor::name(Tokens tokens, std::string_view group, std::string_view taken) {
  std::string text = spelling(tokens);
  if (tokens.size() != 1 || tokens.front().kind != CppToken::kName || text.size() > kLongestName) {
    refuse(fmt::format("{} is not a name of up to {} letters, digits and _", in_quotes(text), kLongestName));
  }
  if (is_cpp_keyword(text) || is_among(text, taken) ||
      (group == "column" && is_among(lower_case(text), kFixedColumns))) {
    refuse(fmt::format("the name {} already has a meaning: take another", text));
  }
  if (!declared_.insert(fmt::format("{} {}", group, lower_case(text))).second) refuse(text + " is declared twice");
  return text;
}

void DeclarationCursor::check_count(std::size_t count, std::size_t most, std::string_view what) const {
  if (count > most) refuse(fmt::format("a rule may have at most {} {}", most, what));
}

}  // namespace halocell::rules
