// The part of Interpreter that evaluates what C++ leaves in no order, and gives up where the order would show.
#include "base/text.hpp"
#include "rules/cpp/interpreter/interpreter.hpp"

namespace halocell::rules::cpp {
namespace {

/// Like f(1) + f(2) + 3. Compilers rearrange differences and products, but take these from left to right.
bool is_plain_chain(const Syntax& expression, const std::string& sign) {
  if (expression.kind == Syntax::kBinary && expression.text == sign && is_among(sign, " + | "))
    return is_plain_chain(expression[0], sign) && is_plain_chain(expression[1], sign);
  return expression.kind == Syntax::kCall || expression.kind == Syntax::kNumber || expression.kind == Syntax::kName ||
         expression.kind == Syntax::kMember;
}

}  // namespace

Interpreter::Values Interpreter::operands(const Syntax& expression, std::span<const Syntax> parts) {
  const bool is_call = expression.kind == Syntax::kCall;
  const auto variables = static_cast<int>(machine_.branch->slots.size());
  const Machine::Mark first = machine_.start_watching();
  Values values;
  for (const Syntax& part : parts) {
    const Machine::Mark own = machine_.mark();
    const Value value = evaluate(part);
    const Value read = is_call && value.type->kind != Type::kScalar ? value : machine_.copy(value);
    values.push_back(is_call ? value : read);
    for (const int slot : machine_.clashes(first, own)) {
      const bool is_draw = slot < ir::kSites;
      if (slot >= variables || (is_draw && !is_call && is_plain_chain(expression, expression.text))) continue;
      // A rule without ranges is left to the compiler.
      throw ir::Obstacle{
          expression.line,
          fmt::format("has two {} that {}, and C++ leaves their order open: give each a variable first",
                      is_call ? "arguments of one call" : "operands",
                      is_draw ? "draw through the same function" : "use a variable that one of them changes"),
          is_ranged(program_.fields)};
    }
  }
  machine_.stop_watching();
  return values;
}

}  // namespace halocell::rules::cpp
