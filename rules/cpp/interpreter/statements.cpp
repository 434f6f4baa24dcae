// The part of Interpreter that executes statements.
#include "rules/cpp/interpreter/interpreter.hpp"

namespace halocell::rules::cpp {

void Interpreter::jump(Exits* exits) {
  if (exits == nullptr) machine_.give_up("jumps out of no loop");
  exits->push_back(*std::exchange(machine_.branch, std::nullopt));
  ++jumps_;
}

// The last first, since its path differs from the present one by a single condition.
void Interpreter::land(Exits& exits) {
  for (; !exits.empty(); exits.pop_back(), --jumps_) machine_.join(std::move(exits.back()));
}

void Interpreter::breakable(const std::function<void()>& run) {
  const std::vector<Id> path = machine_.branch->path;
  const std::size_t jumps = jumps_;
  Exits breaks;
  Exits* const outer = std::exchange(frame_->breaks, &breaks);
  run();
  frame_->breaks = outer;
  land(breaks);
  if (machine_.branch && jumps_ == jumps) machine_.branch->path = path;
}

void Interpreter::execute_if(const Syntax& statement) {
  execute(statement[0]);
  std::optional<Branch> other = machine_.split(machine_.truth(evaluate(statement[1])));
  for (const std::size_t way : {2, 3}) {
    if (machine_.branch) {
      const Local local(*this);
      execute(statement[way]);
    }
    std::swap(machine_.branch, other);
  }
  machine_.join(std::move(other));
}

void Interpreter::execute_switch(const Syntax& statement) {
  execute(statement[0]);
  const Value subject = machine_.copy(evaluate(statement[1]));
  const std::vector<Syntax>& body = statement[2].parts;
  std::map<const Syntax*, Id> matches;
  Id matches_any = graph_.whole(0);
  const Syntax* last_label = nullptr;
  bool has_default = false;
  for (const Syntax& each : body) {
    if (each.kind != Syntax::kCase) continue;
    last_label = &each;
    has_default |= !each[0];
    if (!each[0]) continue;
    matches[&each] = machine_.truth(machine_.infix("==", subject, evaluate(each[0])));
    matches_any = graph_.binary(ir::Op::kOr, matches_any, matches[&each]);
  }
  breakable([&] {
    std::optional<Branch> waiting = std::exchange(machine_.branch, std::nullopt);
    for (const Syntax& each : body) {
      if (each.kind == Syntax::kSequence && &each < last_label) machine_.give_up("declares a variable between cases");
      if (each.kind != Syntax::kCase) {
        execute(each);
        continue;
      }
      std::optional<Branch> fallen = std::exchange(machine_.branch, std::move(waiting));
      const bool takes_all = has_default && &each == last_label;
      waiting = machine_.split(takes_all ? graph_.whole(1) : each[0] ? matches[&each] : graph_.negation(matches_any));
      machine_.join(std::move(fallen));
    }
    machine_.join(std::move(waiting));
  });
}

void Interpreter::execute_turn(const Syntax& body) {
  if (!machine_.branch) return;
  const Local local(*this);
  Exits continues;
  Exits* const outer = std::exchange(frame_->continues, &continues);
  execute(body);
  frame_->continues = outer;
  land(continues);
}

void Interpreter::execute_loop(const Syntax& statement) {
  constexpr std::size_t kMaxOpenExits = 1024;
  execute(statement[0]);
  breakable([&] {
    for (bool tests = statement.text == "for"; machine_.branch; tests = true) {
      machine_.spend(50);
      const Id goes_on = tests && statement[1] ? machine_.truth(evaluate(statement[1])) : graph_.whole(1);
      if (std::optional<Branch> done = machine_.split(goes_on)) {
        frame_->breaks->push_back(std::move(*done));
        ++jumps_;
      }
      execute_turn(statement[3]);
      execute(statement[2]);
      if (jumps_ > kMaxOpenExits) throw ir::Obstacle{statement.line, "has a loop with no fixed end"};
    }
  });
}

void Interpreter::execute_range_for(const Syntax& statement) {
  Value range;
  if (statement[1].kind == Syntax::kList && !statement[1].parts.empty()) {
    const TypePointer element = unevaluated([&] { return evaluate(statement[1][0]); }).type;
    range = made_from(array_type(element, static_cast<int>(statement[1].parts.size())), statement[1]);
  } else {
    range = evaluate(statement[1]);
  }
  if (range.type->kind != Type::kArray) machine_.give_up("loops over what is no array");
  breakable([&] {
    for (int i = 0; i < range.type->length && machine_.branch; ++i) {
      const Local local(*this);
      declare_variable(statement[0], machine_.element(range, graph_.whole(i)));
      execute_turn(statement[2]);
    }
  });
}

void Interpreter::execute_return(const Syntax& statement) {
  TypePointer& type = frame_->result;
  Value result = !statement[0] ? Value{} : type ? made_from(type, statement[0]) : evaluate(statement[0]);
  if (!type) type = result.type;
  if (type->kind == Type::kArray || type->kind >= Type::kFunction) machine_.give_up("returns an array or a function");
  const std::vector<Id> scalars = machine_.load(machine_.converted(result, type));
  machine_.branch->slots.resize(frame_->slots);
  machine_.variable(type, scalars);
  jump(&frame_->returns);
}

void Interpreter::execute(const Syntax& statement) {
  if (!machine_.branch || !statement) return;
  machine_.spend(20);
  graph_.set_line(statement.line);
  if (statement.kind == Syntax::kSequence) {
    for (const Syntax& declaration : statement.parts) declare(declaration);
    return;
  }
  const Local local(*this);
  switch (statement.kind) {
    case Syntax::kUnknown:
      machine_.give_up(statement.text);
    case Syntax::kBlock:
      for (const Syntax& each : statement.parts) execute(each);
      return;
    case Syntax::kIf:
      return execute_if(statement);
    case Syntax::kSwitch:
      return execute_switch(statement);
    case Syntax::kLoop:
      return execute_loop(statement);
    case Syntax::kRangeFor:
      return execute_range_for(statement);
    case Syntax::kBreak:
      return jump(frame_->breaks);
    case Syntax::kContinue:
      return jump(frame_->continues);
    case Syntax::kReturn:
      return execute_return(statement);
    default:
      evaluate(statement);
  }
}

}  // namespace halocell::rules::cpp
