// The part of Interpreter that calls a rule's own functions and lambdas.
#include "base/text.hpp"
#include "rules/cpp/interpreter/interpreter.hpp"

namespace halocell::rules::cpp {

Value Interpreter::call(const Syntax& expression) {
  const Value function = evaluate(expression[0]);
  Values template_arguments;
  for (const Syntax& each :
       expression[0].kind == Syntax::kName ? std::span(expression[0].parts) : std::span<const Syntax>()) {
    const TypePointer type = each.kind == Syntax::kType ? type_of(each) : nullptr;
    template_arguments.push_back(type ? Value{shared({.kind = Type::kTypeName, .inner = type})} : evaluate(each));
  }
  const std::span<const Syntax> given = std::span(expression.parts).subspan(1);
  if (function.type->kind == Type::kBuiltIn && is_among(function.type->text, " min max ") && given.size() == 1 &&
      given[0].kind == Syntax::kList && !given[0].parts.empty()) {
    Value best = machine_.copy(evaluate(given[0][0]));
    for (const Syntax& each : std::span(given[0].parts).subspan(1)) best = invoke(function, {best, evaluate(each)});
    return best;
  }
  const Values arguments = operands(expression, given);
  graph_.set_line(expression.line);
  const Value result = invoke(function, arguments, template_arguments);
  graph_.set_line(expression.line);
  return result;
}

/// By the count of arguments, or else by their exact types.
const Syntax& Interpreter::overload(const Type& function, const Values& arguments) {
  std::vector<const Syntax*> fitting = function.functions;
  std::erase_if(fitting, [&](const Syntax* each) {
    const std::vector<Syntax>& parameters = (*each)[2].parts;
    return parameters.size() < arguments.size() ||
           (parameters.size() > arguments.size() && !parameters[arguments.size()][2]);
  });
  const auto differs = [&](const Syntax* each) {
    for (std::size_t i = 0; i < arguments.size(); ++i) {
      const TypePointer type = (*each)[1] ? nullptr : type_of((*each)[2][i][0]);
      const Type& given = *arguments[i].type;
      if (!type) machine_.give_up("overloads the template " + each->text);
      if (type->kind == Type::kScalar ? given.kind != Type::kScalar || given.scalar != type->scalar || type->scope
                                      : type.get() != &given) {
        return true;
      }
    }
    return false;
  };
  if (fitting.size() > 1) std::erase_if(fitting, differs);
  if (fitting.size() != 1 || !(*fitting.front())[3])
    machine_.give_up("calls a function that halocell cannot single out");
  return *fitting.front();
}

void Interpreter::deduce(const Syntax& function, const Values& given, const Values& arguments) {
  for (std::size_t k = 0; k < function[1].parts.size(); ++k) {
    const Syntax& wanted = function[1][k];
    std::optional<Value> found = k < given.size() ? std::optional(given[k]) : std::nullopt;
    for (std::size_t i = 0; i < arguments.size() && !found; ++i) {
      const Syntax& parameter = function[2][i];
      TypePointer type = arguments[i].type;
      if (parameter[0].is_pointer && type->inner) type = type->inner;
      for (const Syntax& bound : parameter[1].parts) {
        if (type->kind != Type::kArray) break;
        if (bound.kind == Syntax::kName && bound.text == wanted.text) found = machine_.number(int_type(), type->length);
        type = type->inner;
      }
      if (parameter[0].text == wanted.text) found = Value{shared({.kind = Type::kTypeName, .inner = type})};
    }
    const TypePointer type = wanted.kind == Syntax::kVariable ? type_of(wanted[0]) : nullptr;
    if (!found) machine_.give_up("calls a template whose " + wanted.text + " halocell cannot deduce");
    bind(wanted.text, type ? machine_.converted(*found, type) : *found);
  }
}

Value Interpreter::invoke(const Value& function, const Values& arguments, const Values& template_arguments) {
  if (function.type->kind == Type::kBuiltIn) return call_built_in(function.type->text, arguments, template_arguments);
  if (function.type->kind != Type::kFunction) machine_.give_up("calls what is no function");
  const Local local(*this);
  scope_ = function.type->scope;
  const Syntax& chosen = overload(*function.type, arguments);
  if (chosen[0].is_pointer || (chosen[0].is_reference && !chosen[0].is_const))
    machine_.give_up("calls a function that returns a reference");
  deduce(chosen, template_arguments, arguments);
  Frame frame{.slots = machine_.branch->slots.size(), .result = type_of(chosen[0])};
  if (is_unevaluated_ && frame.result) return frozen(frame.result, machine_.zeros(*frame.result));
  for (std::size_t i = 0; i < chosen[2].parts.size(); ++i)
    declare_variable(chosen[2][i], i < arguments.size() ? arguments[i] : initial_value(chosen[2][i]));

  const std::vector<Id> path = machine_.branch->path;
  Frame* const caller = std::exchange(frame_, &frame);
  execute(chosen[3]);
  frame_ = caller;
  if (!frame.result) frame.result = shared({});
  // The compiler refuses a function that can end without its result, so no cell does.
  if (frame.result->kind != Type::kVoid) machine_.branch.reset();
  land(frame.returns);
  if (!machine_.branch) machine_.give_up("calls a function that gives no result");
  machine_.branch->path = path;
  return machine_.copy({frame.result, nullptr, {static_cast<int>(frame.slots)}});
}

}  // namespace halocell::rules::cpp
