// Reads a rule string of words and numbers from left to right.
#pragma once

#include <algorithm>
#include <cctype>
#include <optional>
#include <string>
#include <string_view>

namespace halocell::rules {

/// Case does not matter, and nor do spaces outside a word or a number.
class StringCursor {
 public:
  explicit StringCursor(std::string_view text) : rest_(text) { skip(0); }

  bool is_at_end() const { return rest_.empty(); }

  /// Moves past `word`, which is in capitals, if that comes next.
  bool take(std::string_view word) {
    const bool is_next = std::ranges::equal(rest_.substr(0, word.size()), word, {}, capital);
    if (is_next) skip(word.size());
    return is_next;
  }

  /// A very large one comes back smaller, but still past every limit.
  std::optional<int> take_number() {
    constexpr int kPastEveryLimit = 100'000'000;
    const std::string_view digits = rest_.substr(0, rest_.find_first_not_of("0123456789"));
    if (digits.empty()) return std::nullopt;
    int number = 0;
    for (const char digit : digits) number = std::min(10 * number + (digit - '0'), kPastEveryLimit);
    skip(digits.size());
    return number;
  }

  /// In capitals and without spaces.
  std::string take_rest() {
    std::string text;
    for (; !is_at_end(); skip(1)) text += capital(rest_.front());
    return text;
  }

 private:
  static char capital(char c) { return static_cast<char>(std::toupper(static_cast<unsigned char>(c))); }

  void skip(std::size_t length) { rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t", length), rest_.size())); }

  std::string_view rest_;
};

}  // namespace halocell::rules
