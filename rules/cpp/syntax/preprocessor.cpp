// Expands a rule's macros.
#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "base/text.hpp"
#include "rules/cpp/syntax/syntax.hpp"

namespace halocell::rules::cpp {
namespace {

using TokenList = std::vector<Token>;

constexpr std::string_view kLongOperators =
    " :: ++ -- << >> <= >= == != && || += -= *= /= %= &= |= ^= <<= >>= -> .. ... ## ";

/// With `in_directive`, # is a sign.
TokenList whole_tokens(std::string_view text, bool in_directive) {
  static const std::map<std::string_view, std::string_view> spelled{
      {"and", "&&"}, {"or", "||"}, {"not", "!"}, {"xor", "^"}, {"bitand", "&"}, {"bitor", "|"}, {"not_eq", "!="}};
  const std::string code = in_directive ? replaced(text, "#", "@") : std::string(text);
  TokenList tokens;
  const char* end = nullptr;
  for (const CppToken& token : cpp_tokens(code)) {
    if (token.text == "\\") continue;
    const std::string word(in_directive && token.text == "@" ? "#" : token.text);
    if (token.text.data() == end && is_among(tokens.back().text + word, kLongOperators)) {
      tokens.back().text += word;
    } else if (spelled.contains(word)) {
      tokens.push_back({CppToken::kSign, std::string(spelled.at(word)), token.line});
    } else {
      tokens.push_back({token.kind, word, token.line});
    }
    end = token.text.data() + token.text.size();
  }
  return tokens;
}

class Preprocessor {
 public:
  TokenList run(std::string_view code) {
    TokenList pending;
    TokenList done;
    const auto flush = [&] {
      for (Token& token : expanded(std::exchange(pending, {}), 0)) done.push_back(std::move(token));
    };
    for (Token& token : whole_tokens(code, false)) {
      token.line += line_shift_;
      if (token.kind == CppToken::kDirective) {
        flush();
        follow(token);
      } else if (is_taken()) {
        pending.push_back(std::move(token));
      }
    }
    flush();
    return done;
  }

 private:
  struct Macro {
    bool takes_arguments = false;
    std::vector<std::string> parameters = {};
    TokenList body = {};
  };
  /// One #if.
  struct Choice {
    bool is_taken;
    bool was_taken;
  };

  bool is_taken() const { return std::ranges::all_of(choices_, &Choice::is_taken); }

  void follow(const Token& directive) {
    const TokenList words = whole_tokens(std::string_view(directive.text).substr(1), true);
    if (words.empty()) return;
    const std::string& verb = words[0].text;
    if (verb.starts_with("if")) choices_.push_back({false, !is_taken()});
    if (choices_.empty() && is_among(verb, " elif else endif ")) throw ir::Obstacle{directive.line, "has no #if"};
    if (verb.starts_with("if") || verb == "elif" || verb == "else") {
      Choice& choice = choices_.back();
      choice.is_taken = !choice.was_taken && (verb == "else" || holds(words, directive.line));
      choice.was_taken |= choice.is_taken;
    }
    if (verb == "endif") choices_.pop_back();
    if (words.size() < 2 || !is_taken()) return;
    if (verb == "line") line_shift_ += parse_number<short>(words[1].text).value_or(0) - directive.line - 1;
    if (verb == "undef") macros_.erase(words[1].text);
    if (verb == "define") define(words, directive.text);
  }

  /// Only the simplest conditions are understood: a name is defined, a number is not 0, or two numbers compare.
  bool holds(const TokenList& words, int line) {
    TokenList rest(words.begin() + 1, words.end());
    std::erase_if(rest, [](const Token& token) { return token.text == "(" || token.text == ")"; });
    const auto take = [&](std::string_view word) {
      if (rest.empty() || rest.front().text != word) return false;
      rest.erase(rest.begin());
      return true;
    };
    const bool negated = take("!") || words[0].text == "ifndef";
    if (take("defined") || words[0].text.ends_with("def")) {
      // A compiler's own macros differ between machines.
      if (rest.size() == 1 && !rest[0].text.starts_with('_')) return macros_.contains(rest[0].text) != negated;
    } else if (rest = expanded(rest, 0); !rest.empty()) {
      const auto a = parse_integer(rest.front().text);
      const auto b = parse_integer(rest.back().text);
      if (a && rest.size() == 1) return (*a != 0) != negated;
      if (a && b && rest.size() == 3 && !negated && is_among(rest[1].text, " == != < <= > >= "))
        return is_among(rest[1].text, *a < *b ? " != < <= " : *a > *b ? " != > >= " : " == <= >= ");
    }
    throw ir::Obstacle{line, "has an #if that depends on more than one macro of the rule's own"};
  }

  void define(const TokenList& words, std::string_view text) {
    const std::string& name = words[1].text;
    Macro macro{text.substr(text.find(name, text.find("define") + 6) + name.size()).starts_with('(')};
    auto word = words.begin() + 2;
    for (; macro.takes_arguments && word != words.end() && (word - 1)->text != ")"; ++word) {
      if (!is_among(word->text, " ( , ) "))
        macro.parameters.push_back(word->text == "..." ? "__VA_ARGS__" : word->text);
    }
    macro.body.assign(word, words.end());
    macros_[name] = std::move(macro);
  }

  /// From the opening bracket at `next`, which it leaves after the closing one.
  static std::vector<TokenList> arguments(const Macro& macro, const TokenList& tokens, std::size_t& next) {
    const int line = tokens[next].line;
    std::vector<TokenList> all(1);
    for (int depth = 0; ++next < tokens.size();) {
      const std::string& word = tokens[next].text;
      depth += word == "(" ? 1 : word == ")" ? -1 : 0;
      if (depth < 0) {
        ++next;
        all.resize(std::max(all.size(), macro.parameters.size()));
        return all;
      }
      if (depth == 0 && word == "," && all.size() < macro.parameters.size()) {
        all.emplace_back();
      } else {
        all.back().push_back(tokens[next]);
      }
    }
    throw ir::Obstacle{line, "calls a macro whose brackets do not close"};
  }

  TokenList substituted(const Macro& macro, const std::vector<TokenList>& given, int line, int depth) {
    TokenList result;
    for (std::size_t i = 0; i < macro.body.size(); ++i) {
      const Token& token = macro.body[i];
      if (token.text == "#") throw ir::Obstacle{line, "calls a macro that quotes its argument"};
      if (token.text == "##") continue;
      const bool joins = i > 0 && macro.body[i - 1].text == "##";
      const bool is_pasted = joins || (i + 1 < macro.body.size() && macro.body[i + 1].text == "##");
      const auto parameter = std::ranges::find(macro.parameters, token.text);
      TokenList piece = parameter == macro.parameters.end() ? TokenList{{token.kind, token.text, line}}
                        : is_pasted                         ? given[parameter - macro.parameters.begin()]
                                    : expanded(given[parameter - macro.parameters.begin()], depth);
      if (is_pasted && (piece.empty() || (joins && result.empty())))
        throw ir::Obstacle{line, "calls a macro that pastes nothing"};
      if (joins) result.back().text += piece.front().text;
      result.insert(result.end(), piece.begin() + (joins ? 1 : 0), piece.end());
      spend(piece.size() + (joins ? result.back().text.size() : 0), line);
    }
    return result;
  }

  TokenList expanded(const TokenList& tokens, int depth) {
    constexpr int kDeepestMacro = 64;
    TokenList result;
    for (std::size_t next = 0; next < tokens.size();) {
      const Token& token = tokens[next++];
      spend(1, token.line);
      const auto found = macros_.find(token.text);
      const bool is_called = next < tokens.size() && tokens[next].text == "(";
      if (found == macros_.end() || (found->second.takes_arguments && !is_called)) {
        result.push_back(token);
        continue;
      }
      // That also stops a macro that names itself.
      if (depth > kDeepestMacro) throw ir::Obstacle{token.line, "nests its macros too deeply"};
      const Macro& macro = found->second;
      const auto given = macro.takes_arguments ? arguments(macro, tokens, next) : std::vector<TokenList>{};
      for (Token& inner : expanded(substituted(macro, given, token.line, depth + 1), depth + 1))
        result.push_back(std::move(inner));
      if (!result.empty() && next < tokens.size() && tokens[next].text == "(" && macros_.contains(result.back().text))
        throw ir::Obstacle{token.line, "calls a macro through another"};
    }
    return result;
  }

  void spend(std::size_t tokens, int line) {
    constexpr std::size_t kMaxExpandedTokens = 2'000'000;
    spent_ += tokens;
    if (spent_ > kMaxExpandedTokens) throw ir::Obstacle{line, "expands to too much text"};
  }

  std::map<std::string, Macro> macros_{{"UNROLL", {}},
                                       {"_Pragma", {true, {"text"}}},
                                       {"M_PI", {.body = {{CppToken::kNumber, "3.14159265358979323846"}}}}};
  std::vector<Choice> choices_;
  int line_shift_ = 0;
  std::size_t spent_ = 0;
};

}  // namespace

std::vector<Token> preprocessed(std::string_view code) { return Preprocessor().run(code); }

}  // namespace halocell::rules::cpp
