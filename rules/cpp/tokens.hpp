// C++ text cut into tokens, as far as it takes to find a rule's declarations without a compiler.
#pragma once

#include <string_view>
#include <vector>

namespace halocell::rules {

struct CppToken {
  /// A directive is a whole line that starts with #. A sign is any other single byte.
  enum Kind { kName, kNumber, kString, kDirective, kSign };

  Kind kind = kSign;
  std::string_view text;
  int line = 0;
};

/// Leaves out comments. Lines end in LF. It refuses nothing: what is wrong with the text is the compiler's to say.
std::vector<CppToken> cpp_tokens(std::string_view text);

/// `spaced_words` has a space before and after each.
bool is_among(std::string_view word, std::string_view spaced_words);
bool is_cpp_keyword(std::string_view word);

}  // namespace halocell::rules
