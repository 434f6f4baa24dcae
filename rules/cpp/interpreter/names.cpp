// The part of Interpreter that finds what a name stands for. What is declared outside the phases is worked out when it
// is first used.
#include "rules/cpp/interpreter/interpreter.hpp"

namespace halocell::rules::cpp {

Interpreter::Local::Local(Interpreter& owner)
    : owner_(owner), scope_(owner.scope_), slots_(owner.machine_.branch->slots.size()) {
  constexpr int kDeepestCall = 600;
  if (++owner.depth_ > kDeepestCall) owner.machine_.give_up("calls or nests too deeply");
}

Interpreter::Local::~Local() {
  --owner_.depth_;
  owner_.scope_ = std::move(scope_);
  std::optional<Branch>& branch = owner_.machine_.branch;
  if (branch && branch->slots.size() > slots_) branch->slots.resize(slots_);
}

void Interpreter::add_global(const Syntax& declaration) {
  const auto add_parts = [&](std::size_t first) {
    for (const Syntax& part : std::span(declaration.parts).subspan(first)) globals_.emplace(part.text, &declaration);
  };
  switch (declaration.kind) {
    case Syntax::kPhase:
      return phases_.push_back(&declaration);
    case Syntax::kWeights:
      return weights_.push_back(&declaration);
    case Syntax::kNamespace:
      namespaces_.insert(declaration.text);
      return;
    case Syntax::kSequence:
      for (const Syntax& part : declaration.parts) add_global(part);
      return;
    case Syntax::kUnknown:
      return add_parts(0);
    case Syntax::kBindings:
      return add_parts(1);
    case Syntax::kEnum:
      if (!declaration.is_scoped) add_parts(1);
      [[fallthrough]];
    default:
      if (declaration.kind != Syntax::kFunction || declaration[3]) globals_.emplace(declaration.text, &declaration);
  }
}

void Interpreter::bind(const std::string& name, Value value) {
  constexpr int kMaxNames = 2048;
  const int depth = scope_ ? scope_->depth + 1 : 0;
  if (depth > kMaxNames) machine_.give_up("has too many names");
  scope_ = std::make_shared<const Binding>(Binding{name, std::move(value), scope_, depth});
}

std::optional<Value> Interpreter::find_member(const Value& object, const std::string& name) {
  const Type& type = *object.type;
  if (type.kind != Type::kStruct) return std::nullopt;
  if (const auto member = std::ranges::find(type.members, name, &Type::Member::name); member != type.members.end())
    return Machine::part(object, member->first_slot, member->type);
  Type method{.kind = Type::kFunction, .scope = std::make_shared<const Binding>(Binding{"this", object, type.scope})};
  std::ranges::copy_if(type.functions, std::back_inserter(method.functions),
                       [&](const Syntax* function) { return function->text == name; });
  return method.functions.empty() ? std::nullopt : std::optional(Value{shared(std::move(method))});
}

std::optional<Value> Interpreter::find_in(const Scope& scope, const std::string& name) {
  for (const Binding* binding = scope.get(); binding != nullptr; binding = binding->outer.get()) {
    machine_.spend(1);
    if (binding->name == name) return binding->value;
    if (auto member = binding->name == "this" ? find_member(binding->value, name) : std::nullopt) return member;
  }
  return std::nullopt;
}

std::optional<Value> Interpreter::find_global(const std::string& name) {
  if (const auto known = known_globals_.find(name); known != known_globals_.end()) {
    if (!known->second) machine_.give_up("defines " + name + " by itself");
    return known->second;
  }
  Type function{Type::kFunction};
  for (auto [each, end] = globals_.equal_range(name); each != end; ++each) {
    const Syntax& declaration = *each->second;
    if (declaration.kind == Syntax::kUnknown) throw ir::Obstacle{declaration.line, declaration.text};
    if (declaration.kind != Syntax::kFunction && globals_.count(name) > 1) machine_.give_up(name + " has two meanings");
    function.functions.push_back(&declaration);
  }
  if (function.functions.empty()) return std::nullopt;
  const Syntax& first = *function.functions.front();
  if (first.kind == Syntax::kFunction) return known_globals_[name] = Value{shared(std::move(function))};

  known_globals_[name] = std::nullopt;
  const Local local(*this);
  const int line = graph_.line();
  const bool was_unevaluated = std::exchange(is_unevaluated_, false);
  scope_ = nullptr;
  declare(first);
  is_unevaluated_ = was_unevaluated;
  graph_.set_line(line);
  const std::optional<Value> found = find_in(scope_, name);
  return known_globals_[name] = found ? std::optional(machine_.copy(*found)) : std::nullopt;
}

Value Interpreter::look_up(const std::string& name) {
  const std::size_t colons = name.find("::");
  const std::string head = name.substr(0, colons);
  const std::string last = colons == std::string::npos ? name : name.substr(colons + 2);
  std::optional<Value> found;
  if (colons == std::string::npos) {
    found = find_in(scope_, name);
    if (!found) found = find_global(name);
  } else if (namespaces_.contains(head)) {
    found = find_global(last);
  } else if (head != "std") {
    const TypePointer owner = look_up(head).type;
    if (owner->kind == Type::kTypeName) found = find_in(owner->inner->scope, last);
  }
  if (found) return *found;
  if (!is_library_function(last)) machine_.give_up("uses " + name + ", which halocell does not follow");
  return {shared({.kind = Type::kBuiltIn, .text = last})};
}

}  // namespace halocell::rules::cpp
