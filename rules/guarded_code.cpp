#include "rules/guarded_code.hpp"

#include <algorithm>
#include <map>

#include "rules/cpp_outline.hpp"

namespace halocell {
namespace {

struct Edit {
  std::string text;
  std::size_t removed = 0;
};

/// By their places in the code.
using Edits = std::map<const char*, Edit>;

class Guard {
 public:
  Guard(std::span<const CppToken> tokens, const std::set<std::string_view>& types, CppVariable::Home home, Edits& edits)
      : code_(tokens, types, home), edits_(edits) {
    for (const CppVariable& variable : code_.variables()) {
      declared_.insert(variable.name);
      variable.storage || variable.home == CppVariable::Home::kNamespace ? guard_shared(variable) : zero(variable);
    }
    for (std::size_t at = 0; at < tokens.size(); ++at) {
      if (code_.word(at) == "[") check_index(at);
    }
  }

 private:
  void insert_before(std::size_t at, const std::string& text) { edits_[code_.word(at).data()].text += text; }

  void zero(const CppVariable& variable) {
    using enum CppVariable::Home;
    if (variable.initialiser != variable.end || variable.home == kOtherMember) return;
    if (variable.home != kSwitch) return insert_before(variable.end, "{}");
    std::size_t semicolon = variable.end;
    while (!code_.word(semicolon).empty() && code_.word(semicolon) != ";") ++semicolon;
    if (code_.word(semicolon).empty()) return;
    insert_before(semicolon, "; ::halocell::skeleton::set_to_zero(" + std::string(code_.word(variable.name)) + ")");
  }

  void guard_shared(const CppVariable& variable) {
    if (variable.is_constexpr) return;
    if (!variable.is_const && made_const_.insert(variable.statement).second)
      insert_before(variable.statement, "const ");
    if (variable.initialiser == variable.end && !variable.is_const) insert_before(variable.end, "{}");
    if (variable.home != CppVariable::Home::kFunction) return;
    // As a static it would keep what the first cell of the first replica made of these names.
    for (std::size_t at = variable.initialiser; at < variable.end; ++at) {
      if (code_.is_name(at))
        edits_[code_.word(*variable.storage).data()].removed = code_.word(*variable.storage).size();
    }
  }

  /// The first token of "at(1, 0).f" or "table[i]", given the one after it. Nothing where that is in doubt.
  std::optional<std::size_t> start_of_array(std::size_t at) const {
    constexpr std::size_t kLongest = 128;
    for (const std::size_t end = at; end - at < kLongest;) {
      const std::string_view before = code_.word(at - 1);
      if ((before == "]" || (before == ")" && code_.word(at) != "(")) && code_.partner(at - 1)) {
        at = *code_.partner(at - 1);
      } else if (!code_.is_name(at - 1) && before != "this") {
        const bool is_bracketed = code_.word(at) == "(" && is_among(before, " ( [ { , ; = + - * / ? : < return ");
        return is_bracketed ? std::optional(at) : std::nullopt;
      } else if (code_.word(--at - 1) == ".") {
        at -= 1;
      } else if (is_among(std::string(code_.word(at - 2)).append(code_.word(at - 1)), " -> :: ")) {
        at -= 2;
      } else {
        return at;
      }
    }
    return std::nullopt;
  }

  /// The brackets of "float w[3]" hold a length, and "&w[3]" is a lawful end.
  bool is_read_or_written(std::size_t start) const {
    const std::string_view before = code_.word(start - 1);
    if (declared_.contains(start) || code_.is_name(start - 1) || code_.is_type(start - 1) || before == "const")
      return false;
    if (code_.is_type(start) && code_.word(start + 1) == "[") return false;
    if (before == "}" && is_among(code_.word(code_.partner(start + 1).value_or(start) + 1), " = { ")) {
      // After a struct's definition this is a table with its values, and after a block an assignment.
      return code_.word(code_.partner(start + 1).value_or(start) + 2) != "{";
    }
    if (before == "&" && is_among(code_.word(start - 2), " ( , = < ")) return false;
    return !is_among(before, " * & > ") || !code_.is_type(start - 2);
  }

  void check_index(std::size_t open) {
    const std::optional<std::size_t> close = code_.partner(open);
    if (!close || is_among(code_.word(open + 1), " ] [ { ") || code_.word(open - 1) == ")") return;
    const std::optional<std::size_t> start = start_of_array(open);
    if (!start || !is_read_or_written(*start)) return;
    std::string array;
    for (std::size_t at = *start; at < open; ++at) {
      if (at > *start && code_.word(at - 1).end() != code_.word(at).begin()) array += ' ';
      array += code_.word(at);
    }
    if (array.find('\n') != std::string::npos) return;
    insert_before(open + 1, "::halocell::skeleton::Bounds<decltype(" + array + ")>::checked((");
    insert_before(*close, "), __LINE__)");
  }

  CppOutline code_;
  Edits& edits_;
  std::set<std::size_t> declared_;
  std::set<std::size_t> made_const_;
};

/// None for any other directive.
std::vector<CppToken> macro_body(std::string_view directive) {
  std::vector<CppToken> tokens = cpp_tokens(directive.substr(1));
  std::erase_if(tokens, [](const CppToken& token) { return token.text == "\\"; });
  const bool pastes = std::ranges::count(tokens, CppToken::kDirective, &CppToken::kind) > 0;
  if (tokens.size() < 3 || tokens[0].text != "define" || pastes) return {};
  const bool has_parameters = tokens[2].text == "(" && tokens[1].text.end() == tokens[2].text.begin();
  const auto last = has_parameters ? std::ranges::find(tokens, ")", &CppToken::text) : tokens.begin() + 1;
  return {last == tokens.end() ? last : last + 1, tokens.end()};
}

}  // namespace

std::string guarded_code(std::string_view code) {
  std::vector<CppToken> tokens = cpp_tokens(code);
  const std::set<std::string_view> types = type_names(tokens);
  Edits edits;
  for (const CppToken& token : tokens) {
    if (token.kind != CppToken::kDirective) continue;
    const std::vector<CppToken> body = macro_body(token.text);
    const Guard macro(body, types, CppVariable::Home::kFunction, edits);
  }
  std::erase_if(tokens, [](const CppToken& token) { return token.kind == CppToken::kDirective; });
  const Guard whole(tokens, types, CppVariable::Home::kNamespace, edits);

  std::string guarded;
  const char* copied = code.data();
  for (const auto& [place, edit] : edits) {
    guarded.append(copied, place).append(edit.text);
    copied = place + edit.removed;
  }
  return guarded.append(copied, code.data() + code.size());
}

}  // namespace halocell
