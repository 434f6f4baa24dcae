// C++'s types and objects while a rule is interpreted. A scalar is a node of a graph, so it may stand for any cell's.
#pragma once

#include <memory>

#include "compiler/ir/field.hpp"
#include "rules/cpp/syntax/syntax.hpp"

namespace halocell::rules::cpp {

using ir::Id;

struct Binding;
/// The innermost name first.
using Scope = std::shared_ptr<const Binding>;

struct Type;
using TypePointer = std::shared_ptr<const Type>;

struct Type {
  /// From kFunction on, the type is all that there is to the value.
  enum Kind { kVoid, kScalar, kArray, kStruct, kFunction, kBuiltIn, kTypeName, kText, kShape };
  struct Member {
    std::string name;
    TypePointer type;
    int first_slot = 0;
    const Syntax* initialiser = nullptr;
  };

  Kind kind = kVoid;
  FieldType scalar = {};
  /// The scalars in one object.
  int slots = 0;
  /// An array's elements, or the type that a name stands for.
  TypePointer inner = {};
  int length = 0;
  std::vector<Member> members = {};
  /// The overloads of a function, or the functions of a struct.
  std::vector<const Syntax*> functions = {};
  /// What those see, and what T::name finds.
  Scope scope = {};
  /// A built-in's name, or the text itself.
  std::string text = {};
  ir::Shape shape = {};

  bool is_real() const { return kind == kScalar && scalar.kind == FieldType::kReal; }
  ir::Type in_graph() const {
    return !is_real() ? ir::Type::kWhole : scalar.bytes == 4 ? ir::Type::kFloat : ir::Type::kDouble;
  }
};

inline TypePointer shared(Type type) { return std::make_shared<const Type>(std::move(type)); }
TypePointer scalar_type(FieldType::Kind kind, int bytes);
inline TypePointer bool_type() { return scalar_type(FieldType::kBool, 1); }
inline TypePointer int_type() { return scalar_type(FieldType::kSigned, 4); }
inline TypePointer double_type() { return scalar_type(FieldType::kReal, 8); }
inline TypePointer array_type(const TypePointer& element, int length) {
  return shared({.kind = Type::kArray, .slots = length * element->slots, .inner = element, .length = length});
}

/// An object: where its scalars lie, side by side.
struct Value {
  TypePointer type = shared({});
  /// They lie here if they cannot change, and else among the machine's slots.
  std::shared_ptr<const std::vector<Id>> frozen = {};
  /// If it was found by an index that differs between cells, `choice` picks its first slot from these.
  std::vector<int> starts = {0};
  Id choice = -1;
};

inline Value frozen(TypePointer type, std::vector<Id> scalars) {
  return {std::move(type), std::make_shared<const std::vector<Id>>(std::move(scalars))};
}

struct Binding {
  std::string name;
  Value value;
  Scope outer;
  int depth = 0;
};

}  // namespace halocell::rules::cpp
