// The part of Interpreter that evaluates expressions.
#include <charconv>

#include "base/text.hpp"
#include "rules/cpp/interpreter/interpreter.hpp"

namespace halocell::rules::cpp {

Value Interpreter::literal(const std::string& text) {
  if (text == "true" || text == "false") return machine_.number(bool_type(), text == "true" ? 1 : 0);
  if (text.size() == 3 && text.front() == '\'' && text[1] >= ' ' && text[1] <= '~')
    return machine_.number(scalar_type(FieldType::kSigned, 1), text[1]);
  const std::string digits = lower_case(replaced(text, "'", ""));
  const int base = digits.starts_with("0x") ? 16 : digits.starts_with("0b") ? 2 : digits.starts_with('0') ? 8 : 10;
  if (base != 16 && digits.find_first_of(".e") != std::string::npos) {
    const bool is_float = digits.ends_with('f');
    const std::optional<double> value =
        is_float ? std::optional<double>(parse_number<float>(digits.substr(0, digits.size() - 1)))
                 : parse_number<double>(digits);
    const TypePointer type = scalar_type(FieldType::kReal, is_float ? 4 : 8);
    if (value) return frozen(type, {graph_.real(type->in_graph(), *value)});
  }
  std::uint64_t value = 0;
  const auto [end, error] =
      std::from_chars(digits.data() + (base == 16 || base == 2 ? 2 : 0), digits.data() + digits.size(), value, base);
  const std::string_view suffix(end);
  if (error != std::errc{} || text.front() == '\'' || suffix.find_first_not_of("ul") != std::string_view::npos)
    machine_.give_up("has the literal " + in_quotes(text));
  const bool is_unsigned = suffix.find('u') != std::string_view::npos;
  for (const int bytes : {4, 8}) {
    if (bytes == 4 && suffix.find('l') != std::string_view::npos) continue;
    if (!is_unsigned && value >> (8 * bytes - 1) == 0)
      return machine_.number(scalar_type(FieldType::kSigned, bytes), value);
    if ((is_unsigned || base != 10) && value >> (8 * bytes - 1) <= 1)
      return machine_.number(scalar_type(FieldType::kUnsigned, bytes), value);
  }
  machine_.give_up("has the literal " + in_quotes(text));
}

Value Interpreter::assignment(const Syntax& expression) {
  const bool steps = expression.kind != Syntax::kAssignment;
  const bool is_list = !steps && expression[1].kind == Syntax::kList;
  Value given = steps ? machine_.number(int_type(), 1) : is_list ? Value{} : machine_.copy(evaluate(expression[1]));
  const Value target = evaluate(expression[0]);
  if (is_list) given = made_from(target.type, expression[1]);
  graph_.set_line(expression.line);
  const Value before = expression.text.empty() ? Value{} : machine_.copy(target);
  if (!expression.text.empty())
    given = machine_.infix(steps ? expression.text.substr(1) : expression.text, before, given);
  machine_.store(target, machine_.load(machine_.converted(given, target.type)));
  return expression.kind == Syntax::kPostfix ? before : target;
}

Value Interpreter::unevaluated(const std::function<Value()>& expression) {
  machine_.spend(machine_.branch->slots.size());
  const Branch before = *machine_.branch;
  const Machine::Mark mark = machine_.mark();
  const bool was_unevaluated = std::exchange(is_unevaluated_, true);
  machine_.branch->path.push_back(graph_.whole(0));
  const TypePointer type = expression().type;
  machine_.branch = before;
  machine_.forget_since(mark);
  is_unevaluated_ = was_unevaluated;
  return frozen(type, machine_.zeros(*type));
}

Value Interpreter::either(Id condition, const std::function<Value()>& if_true, const std::function<Value()>& if_false) {
  const auto taken = [&](const std::function<Value()>& way) {
    const Value value = way();
    return value.type->kind == Type::kArray && graph_.is_constant(condition) ? value : machine_.copy(value);
  };
  Value first;
  Value second;
  if (graph_.is_constant(condition)) {
    first = graph_.is(condition, 1) ? taken(if_true) : unevaluated(if_true);
    second = graph_.is(condition, 0) ? taken(if_false) : unevaluated(if_false);
  } else {
    std::optional<Branch> other = machine_.split(condition);
    first = taken(if_true);
    std::swap(machine_.branch, other);
    second = taken(if_false);
    machine_.join(std::move(other));
  }
  if (first.type->kind == Type::kScalar && first.type->scalar != second.type->scalar) {
    const TypePointer type = machine_.common_type(first.type, second.type);
    std::tie(first, second) = std::pair(machine_.converted(first, type), machine_.converted(second, type));
  }
  if (graph_.is_constant(condition)) return graph_.is(condition, 1) ? first : second;
  if (first.type->kind != second.type->kind || first.type->slots != second.type->slots ||
      first.type->kind >= Type::kFunction) {
    machine_.give_up("chooses between things that are not alike");
  }
  std::vector<Id> scalars = machine_.load(first);
  const std::vector<Id> others = machine_.load(second);
  for (std::size_t i = 0; i < scalars.size(); ++i) {
    if (graph_[scalars[i]].type != graph_[others[i]].type)
      machine_.give_up("chooses between things that are not alike");
    scalars[i] = graph_.select(condition, scalars[i], others[i]);
  }
  return frozen(first.type, std::move(scalars));
}

Value Interpreter::binary(const Syntax& expression) {
  const std::string& sign = expression.text;
  if (!is_among(sign, " , && || ")) {
    const Values both = operands(expression, expression.parts);
    graph_.set_line(expression.line);
    return machine_.infix(sign, both[0], both[1]);
  }
  const Value left = machine_.copy(evaluate(expression[0]));
  if (sign == ",") return evaluate(expression[1]);
  const Id first = machine_.truth(left);
  const bool needs_both = sign == "&&";
  if (graph_.is(first, needs_both ? 0 : 1)) return frozen(bool_type(), {first});
  std::optional<Branch> settled = machine_.split(needs_both ? first : graph_.negation(first));
  const Id second = machine_.truth(evaluate(expression[1]));
  machine_.join(std::move(settled));
  return frozen(bool_type(), {graph_.binary(needs_both ? ir::Op::kAnd : ir::Op::kOr, first, second)});
}

Value Interpreter::lambda(const Syntax& expression) {
  const Scope outer = scope_;
  std::vector<std::pair<std::string, Value>> copies;
  std::set<std::string> seen;
  for (const Syntax& capture : std::span(expression.parts).subspan(1)) {
    seen.insert(capture.text);
    if (capture.kind == Syntax::kVariable) copies.emplace_back(capture.text, machine_.copy(evaluate(capture[2])));
  }
  for (const Binding* each = outer.get(); each != nullptr && expression.text == "="; each = each->outer.get()) {
    if (seen.insert(each->name).second && each->name != "this" && !each->value.frozen && each->value.type->slots > 0)
      copies.emplace_back(each->name, machine_.copy(each->value));
  }
  for (const auto& [name, value] : copies) bind(name, value);
  return {shared({.kind = Type::kFunction, .functions = {&expression[0]}, .scope = std::exchange(scope_, outer)})};
}

Value Interpreter::size_of(const Syntax& operand) {
  TypePointer type =
      operand.kind == Syntax::kType ? type_of(operand) : unevaluated([&] { return evaluate(operand); }).type;
  // An array that was passed is a pointer, and a struct has padding.
  const bool may_be_pointer = operand.kind == Syntax::kName && find_in(scope_, "*" + operand.text);
  const int count = type ? type->slots : 0;
  while (type && type->kind == Type::kArray) type = type->inner;
  if (!type || type->kind != Type::kScalar || may_be_pointer)
    machine_.give_up("takes the size of a struct or a pointer");
  return machine_.number(scalar_type(FieldType::kUnsigned, 8), ir::Int{count} * type->scalar.bytes);
}

Value Interpreter::evaluate(const Syntax& expression) {
  machine_.spend(50);
  const Local local(*this);
  graph_.set_line(expression.line);
  switch (expression.kind) {
    case Syntax::kNumber:
      return literal(expression.text);
    case Syntax::kString:
      return {shared({.kind = Type::kText, .text = expression.text.substr(1, expression.text.size() - 2)})};
    case Syntax::kName:
      return look_up(expression.text);
    case Syntax::kPrefix:
      if (expression.text.size() == 1) return machine_.prefix(expression.text, evaluate(expression[0]));
      [[fallthrough]];
    case Syntax::kPostfix:
    case Syntax::kAssignment:
      return assignment(expression);
    case Syntax::kBinary:
      return binary(expression);
    case Syntax::kConditional:
      return either(
          machine_.truth(evaluate(expression[0])), [&] { return evaluate(expression[1]); },
          [&] { return evaluate(expression[2]); });
    case Syntax::kCall:
      return call(expression);
    case Syntax::kIndex: {
      const Value array = evaluate(expression[0]);
      return machine_.element(array, machine_.scalar(evaluate(expression[1])));
    }
    case Syntax::kMember: {
      const Value object = evaluate(expression[0]);
      if (const std::optional<Value> member = find_member(object, expression.text)) return *member;
      break;
    }
    case Syntax::kCast:
      if (const TypePointer type = type_of(expression[0])) return made_from(type, expression[1]);
      break;
    case Syntax::kSizeOf:
      return size_of(expression[0]);
    case Syntax::kLambda:
      return lambda(expression);
    default:
      break;
  }
  machine_.give_up("has an expression that halocell does not follow");
}

}  // namespace halocell::rules::cpp
