#include "rules/cpp/outline.hpp"

#include <algorithm>

namespace halocell::rules {
namespace {

using Home = CppVariable::Home;

constexpr std::string_view kBasicTypes = " auto bool char double float int long short signed unsigned void ";
constexpr std::string_view kWordsBeforeAType =
    " const constexpr constinit inline mutable static thread_local volatile ";
/// Nothing is looked for farther ahead, so that the time stays in step with the text's length.
constexpr std::size_t kLookAhead = 256;

}  // namespace

std::set<std::string_view> type_names(std::span<const CppToken> tokens) {
  std::set<std::string_view> names{"auto",     "bool",    "char",    "double",   "float",    "int",
                                   "long",     "short",   "signed",  "unsigned", "void",     "int8_t",
                                   "int16_t",  "int32_t", "int64_t", "uint8_t",  "uint16_t", "uint32_t",
                                   "uint64_t", "size_t",  "Cell",    "Neighbour"};
  for (std::size_t at = 1; at < tokens.size(); ++at) {
    const bool follows = is_among(tokens[at - 1].text, " struct class union enum typename using ");
    if (follows && tokens[at].kind == CppToken::kName && !is_cpp_keyword(tokens[at].text))
      names.insert(tokens[at].text);
  }
  return names;
}

CppOutline::CppOutline(std::span<const CppToken> tokens, const std::set<std::string_view>& types, Home home)
    : tokens_(tokens), types_(types), partners_(tokens.size()) {
  match_brackets();
  std::vector<Scope> scopes{{home}};
  for (std::size_t at = 0, statement = 0; at < tokens.size(); ++at) {
    const bool after_label = word(at - 1) == ":" && word(at - 2) != ":" && word(at) != ":";
    if (word(at - 2) == "for" && word(at - 1) == "(") {
      read_statement(at, {Home::kFunction});
    } else if (at == statement || after_label) {
      read_statement(at, scopes.back());
    }
    if (word(at) == "{") scopes.emplace_back(scope_of(statement, at)).brace = at;
    if (word(at) == "}" && scopes.size() > 1) {
      const bool defines_type = scopes.back().defines_type;
      scopes.pop_back();
      if (defines_type)
        read_declarators(
            at + 1,
            {.home = scopes.back().home == Home::kSwitch ? Home::kFunction : scopes.back().home, .statement = at + 1},
            true);
    }
    if (is_among(word(at), " ; { } ")) statement = at + 1;
  }
}

bool CppOutline::is_name(std::size_t at) const {
  return at < tokens_.size() && tokens_[at].kind == CppToken::kName && !is_cpp_keyword(word(at));
}

std::string CppOutline::spelling(std::size_t first, std::size_t end) const {
  std::string text;
  for (std::size_t at = first; at < end; ++at) {
    if (at > first && word(at - 1).end() != word(at).begin()) text += ' ';
    text += word(at);
  }
  std::ranges::replace(text, '\n', ' ');
  return text;
}

void CppOutline::match_brackets() {
  std::vector<std::size_t> open;
  for (std::size_t at = 0; at < tokens_.size(); ++at) {
    if (is_among(word(at), " ( [ { ")) open.push_back(at);
    if (!is_among(word(at), " ) ] } ") || open.empty()) continue;
    partners_[at] = open.back();
    partners_[open.back()] = at;
    open.pop_back();
  }
}

CppOutline::Scope CppOutline::scope_of(std::size_t statement, std::size_t brace) {
  if (word(brace - 1) == ")" && word(partner(brace - 1).value_or(0) - 1) == "switch") return {Home::kSwitch};
  std::optional<std::size_t> key;
  bool is_plain = true;
  for (std::size_t at = statement; at < brace; ++at) {
    if (word(at) == "namespace") return {Home::kNamespace};
    if (word(at) == "(" && word(at - 1) != "alignas") return {Home::kFunction};
    if (is_among(word(at), " struct class union enum ")) key = at;
    is_plain = is_plain && !is_among(word(at), " typedef const constexpr ");
  }
  if (!key) return {Home::kFunction};
  bool constructed = false;
  for (std::size_t at = brace; at < std::min(partner(brace).value_or(0), brace + 16 * kLookAhead); ++at) {
    constructed = constructed || (is_name(at) && word(at) == word(*key + 1) && word(at + 1) == "(");
  }
  if (constructed) constructed_.insert(word(*key + 1));
  return {constructed && word(*key) != "union" ? Home::kConstructed : Home::kOtherMember, is_plain};
}

std::optional<std::size_t> CppOutline::after_template_arguments(std::size_t at) const {
  int depth = 0;
  for (const std::size_t last = at + kLookAhead; at < last && !is_among(word(at), " ; { } ) = ? "); ++at) {
    if (word(at) == "(") at = partner(at).value_or(last);
    depth += word(at) == "<" ? 1 : word(at) == ">" ? -1 : 0;
    if (depth == 0) return at + 1;
  }
  return std::nullopt;
}

// Two names in a row start a declaration. But "a * b" is one only if a is known for a type.
void CppOutline::read_statement(std::size_t at, const Scope& scope) {
  const Home home = scope.home;
  CppVariable variable{.home = home, .scope = scope.brace, .statement = at};
  bool has_type = false;
  bool surely_a_type = false;
  for (;; ++at) {
    if (is_among(word(at), kWordsBeforeAType)) {
      if (is_among(word(at), " static thread_local ")) variable.storage = at;
      variable.is_constexpr = variable.is_constexpr || word(at) == "constexpr";
      variable.is_const = variable.is_const || variable.is_constexpr || word(at) == "const";
    } else if (is_among(word(at), kBasicTypes)) {
      has_type = surely_a_type = true;
    } else if (!has_type && is_name(at)) {
      while (word(at + 1) == ":" && word(at + 2) == ":" && is_name(at + 3)) at += 3;
      has_type = true;
      surely_a_type = is_type(at);
      variable.constructs_itself = constructed_.contains(word(at));
      // A member of a struct's type may have no constructor to call.
      if (home == Home::kConstructed && !word(at).ends_with("_t")) variable.home = Home::kOtherMember;
      if (surely_a_type && word(at + 1) == "<") at = after_template_arguments(at + 1).value_or(at + 1) - 1;
    } else if (has_type || !is_among(word(at), " struct enum ") || !is_name(at + 2) || word(at + 2) == "final") {
      break;
    }
  }
  if (has_type) read_declarators(at, variable, surely_a_type);
}

void CppOutline::read_declarators(std::size_t at, CppVariable variable, bool surely_a_type) {
  const Home home = variable.home;
  for (;; at = variable.end + 1) {
    variable.home = home;
    for (; surely_a_type && is_among(word(at), " * & const "); ++at) {
      if (word(at) == "&" && home == Home::kConstructed) variable.home = Home::kOtherMember;
    }
    if (!is_name(at)) return;
    variable.name = at++;
    while (word(at) == "[" && partner(at)) at = *partner(at) + 1;
    const bool in_function = home == Home::kFunction || home == Home::kSwitch;
    // Outside a function, "n(0)" can be told from a function's declaration only by its number.
    const bool has_arguments =
        word(at) == "(" && (in_function || is_among(word(at + 1), " - true false ") ||
                            (at + 1 < tokens_.size() && tokens_[at + 1].kind == CppToken::kNumber));
    if (!is_among(word(at), " = { , ; ") && !has_arguments) return;
    variable.initialiser = at;
    variable.end = end_of_initialiser(at);
    // A macro may leave the semicolon to its user.
    if (!is_among(word(variable.end), " , ; ") && variable.end != tokens_.size()) return;
    variables_.push_back(variable);
    if (word(variable.end) != ",") return;
  }
}

std::size_t CppOutline::end_of_initialiser(std::size_t at) const {
  for (; at < tokens_.size() && !is_among(word(at), " , ; ) ] } "); ++at) {
    if (word(at - 1) == "}" && is_name(at)) break;
    if (word(at) == "<") {
      const std::optional<std::size_t> after = after_template_arguments(at);
      if (after && is_among(word(*after), " ( { : ")) at = *after - 1;
    }
    at = partner(at).value_or(at);
  }
  return at;
}

}  // namespace halocell::rules
