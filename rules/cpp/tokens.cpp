#include "rules/cpp/tokens.hpp"

#include <algorithm>
#include <cctype>

namespace halocell::rules {
namespace {

bool is_decimal(char c) { return c >= '0' && c <= '9'; }
bool is_in_name(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_'; }

std::size_t length_through(std::string_view text, std::string_view end, std::size_t from) {
  const std::size_t found = text.find(end, from);
  return found == std::string_view::npos ? text.size() : found + end.size();
}

/// A backslash carries it on to the next.
std::size_t line_length(std::string_view text) {
  std::size_t length = 0;
  while (length < text.size() && text[length] != '\n') length += text[length] == '\\' ? 2 : 1;
  return std::min(length, text.size());
}

/// Up to any comment.
std::size_t directive_length(std::string_view text) {
  std::size_t length = 0;
  while (length < text.size() && text[length] != '\n' && text.substr(length, 2) != "/*" &&
         text.substr(length, 2) != "//") {
    length += text[length] == '\\' ? 2 : 1;
  }
  return std::min(length, text.size());
}

std::size_t quoted_length(std::string_view text) {
  std::size_t length = 1;
  while (length < text.size() && text[length] != text.front() && text[length] != '\n') {
    length += text[length] == '\\' ? 2 : 1;
  }
  return std::min(length + 1, text.size());
}

std::size_t number_length(std::string_view text) {
  std::size_t length = 1;
  for (; length < text.size(); ++length) {
    const char c = text[length];
    const bool in_exponent = (c == '-' || c == '+') && (text[length - 1] == 'e' || text[length - 1] == 'E');
    if (!is_in_name(c) && c != '.' && c != '\'' && !in_exponent) break;
  }
  return length;
}

CppToken first_token(std::string_view text) {
  const char c = text.front();
  if (c == '#') return {CppToken::kDirective, text.substr(0, directive_length(text))};
  if (c == '"' || c == '\'') return {CppToken::kString, text.substr(0, quoted_length(text))};
  if (is_decimal(c) || (c == '.' && text.size() > 1 && is_decimal(text[1]))) {
    return {CppToken::kNumber, text.substr(0, number_length(text))};
  }
  if (is_in_name(c))
    return {CppToken::kName, text.substr(0, std::ranges::find_if_not(text, is_in_name) - text.begin())};
  return {CppToken::kSign, text.substr(0, 1)};
}

std::size_t blank_length(std::string_view text) {
  if (text.starts_with("//")) return line_length(text);
  if (text.starts_with("/*")) return length_through(text, "*/", 2);
  return std::isspace(static_cast<unsigned char>(text.front())) != 0 ? 1 : 0;
}

}  // namespace

bool is_among(std::string_view word, std::string_view spaced_words) {
  for (std::size_t at = 0; !word.empty() && (at = spaced_words.find(word, at + 1)) != std::string_view::npos;) {
    if (spaced_words[at - 1] == ' ' && spaced_words.substr(at + word.size()).starts_with(' ')) return true;
  }
  return false;
}

bool is_cpp_keyword(std::string_view word) {
  return is_among(
      word,
      " alignas alignof and auto bitand bitor bool break case catch char class compl concept const consteval constexpr"
      " constinit continue decltype default delete do double else enum explicit export extern false float for friend"
      " goto if inline int long mutable namespace new noexcept not operator or private protected public register"
      " requires return short signed sizeof static struct switch template this thread_local throw true try typedef"
      " typename union unsigned using virtual void volatile while xor ");
}

std::vector<CppToken> cpp_tokens(std::string_view text) {
  std::vector<CppToken> tokens;
  for (int line = 1; !text.empty();) {
    std::size_t length = blank_length(text);
    if (length == 0) {
      tokens.push_back(first_token(text));
      tokens.back().line = line;
      length = tokens.back().text.size();
    }
    line += static_cast<int>(std::ranges::count(text.substr(0, length), '\n'));
    text.remove_prefix(length);
  }
  return tokens;
}

}  // namespace halocell::rules
