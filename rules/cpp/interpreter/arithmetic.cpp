// The part of Machine that has C++'s conversions and operators.
#include <fmt/format.h>

#include <array>
#include <map>

#include "rules/cpp/interpreter/machine.hpp"

namespace halocell::rules::cpp {

using ir::Op;

TypePointer scalar_type(FieldType::Kind kind, int bytes) {
  static const auto all = [] {
    std::map<std::pair<FieldType::Kind, int>, TypePointer> types;
    for (const FieldType& type : field_types()) types[{type.kind, type.bytes}] = shared({Type::kScalar, type, 1});
    return types;
  }();
  return all.at({kind, bytes});
}

ir::Int Machine::constant(const Value& value, std::string_view what) {
  const Id id = scalar(value);
  if (value.type->is_real() || !graph_.is_constant(id)) give_up(fmt::format("has {} that is not a constant", what));
  return graph_[id].value;
}

Id Machine::truth(const Value& value) {
  const Id id = scalar(value);
  return graph_.negation(graph_.binary(Op::kEqual, id, zeros(*value.type).front()));
}

Value Machine::wrapped(const TypePointer& type, Id exact) {
  const int bits = 8 * type->scalar.bytes;
  return frozen(type,
                {type->is_real() ? exact : graph_.wrap(exact, type->scalar.kind == FieldType::kSigned ? -bits : bits)});
}

Value Machine::converted(const Value& value, const TypePointer& type) {
  if (type->kind == Type::kVoid) return {};
  if (type->kind != Type::kScalar) {
    if (value.type != type) give_up("converts between types that are not numbers");
    return copy(value);
  }
  if (type->scalar.kind == FieldType::kBool) return frozen(type, {truth(value)});
  return wrapped(type, graph_.convert(scalar(value), type->in_graph()));
}

TypePointer Machine::common_type(const TypePointer& a, const TypePointer& b) const {
  if (a->kind != Type::kScalar || b->kind != Type::kScalar) give_up("does arithmetic on what is no number");
  const auto rank = [](const TypePointer& type) {
    return std::tuple(type->is_real(), type->scalar.bytes, type->scalar.kind == FieldType::kUnsigned);
  };
  const FieldType& wider = (rank(a) < rank(b) ? b : a)->scalar;
  return wider.bytes < 4 ? int_type() : scalar_type(wider.kind, wider.bytes);
}

Value Machine::prefix(std::string_view sign, const Value& operand) {
  if (sign == "!") return frozen(bool_type(), {graph_.negation(truth(operand))});
  Value promoted = converted(operand, common_type(operand.type, operand.type));
  if (sign == "+") return promoted;
  const Value minus_one = number(int_type(), -1);
  return sign == "-" ? infix("*", promoted, minus_one) : infix("-", minus_one, promoted);
}

Value Machine::shifted(Op op, const Value& left, const Value& right) {
  const TypePointer type = common_type(left.type, left.type);
  if (type->is_real() || right.type->is_real()) give_up("shifts what is no whole number");
  const Id count = scalar(right);
  const int bits = 8 * type->scalar.bytes;
  // Processors differ in what that gives.
  fault_if(graph_.binary(Op::kOr, graph_.binary(Op::kLess, count, graph_.whole(0)),
                         graph_.binary(Op::kLess, graph_.whole(bits - 1), count)),
           fmt::format("a number of {} bits is shifted by less than 0 or more than {}", bits, bits - 1));
  return wrapped(type, graph_.binary(op, scalar(left), count));
}

Value Machine::infix(std::string_view sign, const Value& left, const Value& right) {
  static const std::map<std::string_view, Op> operations{
      {"+", Op::kAdd},       {"-", Op::kSubtract}, {"*", Op::kMultiply}, {"/", Op::kDivide},
      {"%", Op::kRemainder}, {"&", Op::kAnd},      {"|", Op::kOr},       {"^", Op::kXor},
      {"<", Op::kLess},      {"<=", Op::kAtMost},  {"==", Op::kEqual}};
  if (sign == "<<" || sign == ">>") return shifted(sign == "<<" ? Op::kShiftLeft : Op::kShiftRight, left, right);
  if (sign == ">" || sign == ">=") return infix(sign == ">" ? "<" : "<=", right, left);
  if (sign == "!=") return prefix("!", infix("==", left, right));

  const Op op = operations.at(sign);
  const TypePointer type = common_type(left.type, right.type);
  if (type->is_real() && op >= Op::kRemainder && op <= Op::kXor) give_up("takes bits or a remainder of a real number");
  const Id a = scalar(converted(left, type));
  const Id b = scalar(converted(right, type));
  if (!type->is_real() && (op == Op::kDivide || op == Op::kRemainder))
    fault_if(graph_.binary(Op::kEqual, b, graph_.whole(0)), "a whole number is divided by 0");
  const Id exact = graph_.binary(op, a, b);
  return op >= Op::kLess ? frozen(bool_type(), {exact}) : wrapped(type, exact);
}

}  // namespace halocell::rules::cpp
