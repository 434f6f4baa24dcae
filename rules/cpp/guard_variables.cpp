#include <algorithm>

#include "rules/cpp/guard.hpp"

namespace halocell::rules {
namespace {

void guard_shared(const CppOutline& code, const CppVariable& variable, bool starts_statement, CppEdits& edits) {
  if (variable.is_constexpr) return;
  const bool is_pointer = code.word(variable.name - 1) == "*";
  if (is_pointer) edits.insert_before(code.word(variable.name), " const ");
  if (!is_pointer && !variable.is_const && starts_statement)
    edits.insert_before(code.word(variable.statement), "const ");
  if (variable.initialiser == variable.end && !variable.constructs_itself && (is_pointer || !variable.is_const))
    edits.insert_before(code.word(variable.end), "{}");
  if (variable.home != CppVariable::Home::kFunction) return;
  // As a static it would keep what the first cell of the first replica made of these names.
  for (std::size_t at = variable.initialiser; at < variable.end; ++at) {
    if (code.is_name(at)) edits.remove(code.word(*variable.storage));
  }
}

/// A label may jump past a declaration but not past a value, so the statement moves to before its switch.
void hoist(const CppOutline& code, std::span<const CppVariable> statement, CppEdits& edits) {
  const std::size_t brace = statement.front().scope;
  std::string text = "{ ";
  std::size_t at = statement.front().statement;
  for (const CppVariable& variable : statement) {
    text += code.spelling(at, variable.end) + "{}";
    at = variable.end;
  }
  for (at = statement.front().statement; at < statement.back().end; ++at) {
    if (code.word(at).find('\n') == std::string_view::npos) edits.remove(code.word(at));
  }
  edits.insert_before(code.word(*code.partner(brace - 1) - 1), text + "; ");
  edits.insert_before(code.word(*code.partner(brace)), "}");
}

void zero(const CppOutline& code, std::span<const CppVariable> statement, const CppContext& context, CppEdits& edits) {
  using enum CppVariable::Home;
  const auto lacks_value = [](const CppVariable& each) {
    return each.initialiser == each.end && each.home != kOtherMember && !each.constructs_itself;
  };
  const CppVariable& first = statement.front();
  const bool is_whole = code.word(statement.back().end) == ";" && code.word(first.statement - 1) != "(";
  if (first.home == kSwitch && is_whole && code.partner(first.scope) && std::ranges::all_of(statement, lacks_value)) {
    return hoist(code, statement, edits);
  }
  for (const CppVariable& variable : statement) {
    if (!lacks_value(variable) || code.word(variable.end).empty()) continue;
    if (context.has_goto && variable.home == kFunction && is_whole) {
      edits.insert_before(code.word(statement.back().end),
                          "; ::halocell::kernel::set_to_zero(" + std::string(code.word(variable.name)) + ")");
    } else {
      edits.insert_before(code.word(variable.end), "{}");
    }
  }
}

}  // namespace

void guard_variables(const CppOutline& code, const CppContext& context, CppEdits& edits) {
  for (std::span<const CppVariable> rest = code.variables(); !rest.empty();) {
    const auto end =
        std::ranges::find_if(rest, [&](const CppVariable& each) { return each.statement != rest.front().statement; });
    const std::span<const CppVariable> statement(rest.begin(), end);
    rest = rest.subspan(statement.size());
    if (!statement.front().storage && statement.front().home != CppVariable::Home::kNamespace) {
      zero(code, statement, context, edits);
      continue;
    }
    for (const CppVariable& variable : statement) guard_shared(code, variable, &variable == &statement.front(), edits);
  }
}

}  // namespace halocell::rules
