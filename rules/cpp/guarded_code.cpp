// Rewrites a rule's C++ so that its commonest mistakes cannot give a wrong result in silence, whatever the compiler.
#include <algorithm>

#include "rules/cpp/guard.hpp"
#include "rules/cpp/program_reader.hpp"

namespace halocell::rules {
namespace {

struct Macro {
  std::string_view name;
  std::vector<CppToken> body;
  bool is_opaque = false;
};

/// It has no body for any other directive, nor if it quotes or pastes.
Macro macro_of(std::string_view directive) {
  std::vector<CppToken> tokens = cpp_tokens(directive.substr(1));
  std::erase_if(tokens, [](const CppToken& token) { return token.text == "\\"; });
  if (tokens.size() < 3 || tokens[0].text != "define") return {};
  if (std::ranges::count(tokens, CppToken::kDirective, &CppToken::kind) > 0) return {tokens[1].text, {}, true};
  const bool has_parameters = tokens[2].text == "(" && tokens[1].text.end() == tokens[2].text.begin();
  const auto last = has_parameters ? std::ranges::find(tokens, ")", &CppToken::text) : tokens.begin() + 1;
  Macro macro{tokens[1].text, {last == tokens.end() ? last : last + 1, tokens.end()}};
  std::set<std::string_view> parameters;
  for (auto token = tokens.begin() + 2; token < last; ++token) {
    if (token->kind == CppToken::kName) parameters.insert(token->text);
  }
  for (std::size_t at = 1; at < macro.body.size(); ++at) {
    const CppToken& before = macro.body[at - 1];
    const bool after_a_name = before.kind == CppToken::kName && !is_among(before.text, " return else do ");
    macro.is_opaque |= parameters.contains(macro.body[at].text) && (before.text == "." || after_a_name);
  }
  return macro;
}

}  // namespace

std::string guarded_code(std::string_view code) {
  std::vector<CppToken> tokens = cpp_tokens(code);
  CppContext context{type_names(tokens)};
  std::vector<Macro> macros;
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    context.has_goto |= tokens[at].text == "goto";
    context.leaves_division |= at > 0 && tokens[at - 1].text == "operator" && is_among(tokens[at].text, " / % ");
    if (tokens[at].kind != CppToken::kDirective) continue;
    if (macros.emplace_back(macro_of(tokens[at].text)).is_opaque) context.opaque_macros.insert(macros.back().name);
  }
  std::erase_if(tokens, [](const CppToken& token) { return token.kind == CppToken::kDirective; });

  CppEdits edits;
  const CppOutline whole(tokens, context.types, CppVariable::Home::kNamespace);
  guard_variables(whole, context, edits);
  guard_expressions(whole, context, edits);
  // A macro that an #if uses must stay plain arithmetic.
  context.leaves_division |= code.find("#if ") != std::string_view::npos;
  for (const Macro& macro : macros) {
    const CppOutline body(macro.body, context.types, CppVariable::Home::kFunction);
    guard_variables(body, context, edits);
    guard_expressions(body, context, edits);
  }
  return edits.applied_to(code);
}

}  // namespace halocell::rules
