// The part of Interpreter that makes types and variables.
#include "rules/cpp/interpreter/interpreter.hpp"

namespace halocell::rules::cpp {

TypePointer Interpreter::type_of(const Syntax& type) {
  const std::string words = " " + type.text + " ";
  if (type.text == "auto") return nullptr;
  if (type.text == "void") return shared({});
  if (type.text == "size_t") return scalar_type(FieldType::kUnsigned, 8);
  if (const std::optional<FieldType> named = field_type_named(type.text)) return scalar_type(named->kind, named->bytes);
  // Those two differ between processors.
  if (type.text == "char" || is_among("double", words)) machine_.give_up("uses the type " + type.text);
  const int bytes = is_among("char", words) ? 1 : is_among("short", words) ? 2 : is_among("long", words) ? 8 : 4;
  if (is_among("unsigned", words)) return scalar_type(FieldType::kUnsigned, bytes);
  if (bytes != 4 || is_among("signed", words)) return scalar_type(FieldType::kSigned, bytes);
  const TypePointer named = look_up(type.text).type;
  if (named->kind != Type::kTypeName) machine_.give_up("uses " + type.text + " as a type and as a name");
  return named->inner;
}

TypePointer Interpreter::type_of_variable(const Syntax& variable) {
  constexpr ir::Int kLongestArray = 1 << 17;
  TypePointer type = type_of(variable[0]);
  for (std::size_t i = variable[1].parts.size(); i-- > 0;) {
    const Syntax& bound = variable[1][i];
    if (!type || type->slots == 0) machine_.give_up("has an array that holds no numbers");
    ir::Int length = bound ? machine_.constant(evaluate(bound), "an array's length") : 0;
    // The list gives the length, which its items may take several to an element.
    for (std::span<const Syntax> items(variable[2].parts); !bound && !items.empty(); ++length) {
      unevaluated([&] {
        std::vector<Id> ignored;
        fill(type, items, ignored);
        return Value{};
      });
    }
    if (length < 1 || length > kLongestArray / type->slots) machine_.give_up("has an array that is empty or too long");
    type = array_type(type, static_cast<int>(length));
  }
  return type;
}

void Interpreter::fill_parts(const TypePointer& type, std::span<const Syntax>& items, std::vector<Id>& scalars) {
  for (int i = 0; i < type->length; ++i) fill(type->inner, items, scalars);
  for (const Type::Member& member : type->members) {
    const bool is_named = !items.empty() && items.front().kind == Syntax::kDesignated;
    if (!items.empty() && !is_named) {
      fill(member.type, items, scalars);
      continue;
    }
    const Local local(*this);
    std::span<const Syntax> own;
    if (is_named && items.front().text == member.name) {
      own = items.front().parts;
      items = items.subspan(1);
    } else if (member.initialiser != nullptr) {
      own = {member.initialiser, 1};
      scope_ = type->scope;
      auto earlier = scalars.end() - member.first_slot;
      for (const Type::Member* other = type->members.data(); other != &member; earlier += (other++)->type->slots)
        bind(other->name, frozen(other->type, {earlier, earlier + other->type->slots}));
    }
    fill(member.type, own, scalars);
  }
}

void Interpreter::fill(const TypePointer& type, std::span<const Syntax>& items, std::vector<Id>& scalars) {
  machine_.spend(10);
  const Syntax* item = items.empty() ? nullptr : &items.front();
  const auto is_whole_object = [&] {
    return type->kind == Type::kScalar || item->kind == Syntax::kList ||
           (type->kind == Type::kStruct && unevaluated([&] { return evaluate(*item); }).type == type);
  };
  if (item != nullptr && is_whole_object()) {
    items = items.subspan(1);
    std::ranges::copy(machine_.load(made_from(type, *item)), std::back_inserter(scalars));
  } else if (type->kind == Type::kScalar) {
    scalars.push_back(machine_.zeros(*type).front());
  } else {
    fill_parts(type, items, scalars);
  }
}

Value Interpreter::made_from(const TypePointer& type, const Syntax& initialiser) {
  if (initialiser && initialiser.kind != Syntax::kList) return machine_.converted(evaluate(initialiser), type);
  std::span<const Syntax> items(initialiser.parts);
  if (type->kind == Type::kVoid && items.size() == 1) return machine_.converted(evaluate(items.front()), type);
  const bool is_copy =
      items.size() == 1 && items.front().kind != Syntax::kList && items.front().kind != Syntax::kDesignated;
  std::vector<Id> scalars;
  type->kind == Type::kScalar || is_copy ? fill(type, items, scalars) : fill_parts(type, items, scalars);
  if (!items.empty()) machine_.give_up("has a list that does not fit its type");
  return frozen(type, std::move(scalars));
}

Value Interpreter::initial_value(const Syntax& variable) {
  const Syntax& initialiser = variable[2];
  const TypePointer type = type_of_variable(variable);
  const bool is_list = initialiser.kind == Syntax::kList;
  if (type && (is_list || !variable[0].is_reference)) return made_from(type, initialiser);
  return evaluate(is_list && initialiser.parts.size() == 1 ? initialiser[0] : initialiser);
}

Value Interpreter::object_for(const Syntax& variable, const Value& first) {
  const Syntax& declared = variable[0];
  if (first.type->kind >= Type::kFunction) return first;
  // An array that is passed or pointed at stays itself.
  if (first.type->kind == Type::kArray) return first;
  if (declared.is_pointer) machine_.give_up("uses a pointer");
  TypePointer type = type_of(declared);
  if (!type) type = first.type;
  const bool is_alike = type->kind != Type::kScalar || type->scalar == first.type->scalar;
  if (declared.is_reference && is_alike && (!first.frozen || declared.is_const)) return first;
  const Value copied = machine_.converted(first, type);
  return declared.is_const || declared.is_static ? copied : machine_.variable(type, *copied.frozen);
}

void Interpreter::declare_variable(const Syntax& declaration, const Value& first) {
  if (declaration.kind == Syntax::kVariable) {
    const Syntax& type = declaration[0];
    if (first.type->kind == Type::kArray && (type.is_pointer || !type.is_reference)) bind("*" + declaration.text, {});
    return bind(declaration.text, object_for(declaration, first));
  }
  const bool copies = !declaration[0][0].is_reference;
  const Value whole = copies ? machine_.variable(first.type, machine_.load(first)) : first;
  const Type& type = *whole.type;
  if (std::ssize(declaration.parts) != 1 + type.length + std::ssize(type.members))
    machine_.give_up("has not one name for each part");
  for (int i = 0; i + 1 < std::ssize(declaration.parts); ++i) {
    bind(declaration[i + 1].text, type.kind == Type::kArray
                                      ? Machine::part(whole, i * type.inner->slots, type.inner)
                                      : Machine::part(whole, type.members[i].first_slot, type.members[i].type));
  }
}

void Interpreter::declare_struct(const Syntax& declaration) {
  constexpr int kLargestStruct = 1 << 17;
  Type type{Type::kStruct};
  {
    const Local local(*this);
    for (const Syntax& part : declaration.parts) {
      if (part.kind == Syntax::kFunction && !part[0].is_static) {
        type.functions.push_back(&part);
      } else if (part.kind == Syntax::kVariable && !part[0].is_static) {
        const TypePointer member = part[0].is_reference ? nullptr : type_of_variable(part);
        if (!member || member->slots == 0 || type.slots > kLargestStruct)
          machine_.give_up("has a member that is no plain value");
        type.members.push_back({part.text, member, type.slots, part[2] ? &part[2] : nullptr});
        type.slots += member->slots;
      } else {
        declare(part);
      }
    }
    type.scope = scope_;
  }
  bind(declaration.text, {shared({.kind = Type::kTypeName, .inner = shared(std::move(type))})});
}

void Interpreter::declare_enum(const Syntax& declaration) {
  const TypePointer underlying = type_of(declaration[0]);
  if (!underlying || underlying->kind != Type::kScalar || underlying->is_real()) machine_.give_up("has no such enum");
  const Scope outer = scope_;
  ir::Int next = 0;
  for (const Syntax& each : std::span(declaration.parts).subspan(1)) {
    if (each[0]) next = machine_.constant(evaluate(each[0]), "an enumerator");
    const Value value = machine_.converted(machine_.number(underlying, next), underlying);
    if (machine_.constant(value, "") != next++) machine_.give_up("has an enumerator beyond its type");
    bind(each.text, value);
  }
  Type type = *underlying;
  type.scope = scope_;
  if (declaration.is_scoped) scope_ = outer;
  bind(declaration.text, {shared({.kind = Type::kTypeName, .inner = shared(std::move(type))})});
}

void Interpreter::declare(const Syntax& declaration) {
  graph_.set_line(declaration.line);
  switch (declaration.kind) {
    case Syntax::kVariable: {
      const Value first = initial_value(declaration);
      const bool is_new_array = !declaration[1].parts.empty() && !declaration[0].is_reference;
      if (!is_new_array) return declare_variable(declaration, first);
      return bind(declaration.text, declaration[0].is_const ? first : machine_.variable(first.type, *first.frozen));
    }
    case Syntax::kBindings:
      return declare_variable(declaration, initial_value(declaration[0]));
    case Syntax::kStruct:
      return declare_struct(declaration);
    case Syntax::kEnum:
      return declare_enum(declaration);
    case Syntax::kAlias: {
      const TypePointer meant = type_of(declaration[0]);
      if (!meant) machine_.give_up("has an alias of auto");
      return bind(declaration.text, {shared({.kind = Type::kTypeName, .inner = meant})});
    }
    default:
      if (find_in(scope_, declaration.text)) machine_.give_up("overloads " + declaration.text + " in a struct");
      bind(declaration.text, {shared({.kind = Type::kFunction, .functions = {&declaration}, .scope = scope_})});
  }
}

}  // namespace halocell::rules::cpp
