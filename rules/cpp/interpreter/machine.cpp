#include "rules/cpp/interpreter/machine.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <utility>

namespace halocell::rules::cpp {

using ir::Op;

void Machine::spend(std::size_t steps) {
  // About a second.
  constexpr std::size_t kMaxSteps = 200'000'000;
  spent_ += steps;
  if (spent_ > kMaxSteps) give_up("takes too many steps to write out");
}

std::optional<Branch> Machine::split(Id condition) {
  if (!branch || graph_.is(condition, 1)) return std::nullopt;
  if (graph_.is(condition, 0)) return std::exchange(branch, std::nullopt);
  spend(branch->slots.size() + branch->path.size());
  Branch others = *branch;
  branch->path.push_back(condition);
  others.path.push_back(graph_.negation(condition));
  return others;
}

Id Machine::all_of(std::span<const Id> conditions) {
  spend(20 * conditions.size());
  Id all = graph_.whole(1);
  for (const Id condition : conditions) all = graph_.binary(Op::kAnd, all, condition);
  return all;
}

void Machine::join(std::optional<Branch> other) {
  if (!other) return;
  if (!branch) {
    branch = std::move(other);
    return;
  }
  std::vector<Id>& path = branch->path;
  const std::size_t shared = std::ranges::mismatch(path, other->path).in1 - path.begin();
  const Id mine = all_of(std::span(path).subspan(shared));
  const Id theirs = all_of(std::span(other->path).subspan(shared));
  std::vector<Id>& slots = branch->slots;
  slots.resize(std::min(slots.size(), other->slots.size()));
  const bool mine_is_simpler = path.size() <= other->path.size();
  for (std::size_t i = 0; i < slots.size(); ++i) {
    if (slots[i] == other->slots[i]) continue;
    slots[i] = mine_is_simpler ? graph_.select(mine, slots[i], other->slots[i])
                               : graph_.select(theirs, other->slots[i], slots[i]);
  }
  path.resize(shared);
  if (const Id either = graph_.binary(Op::kOr, mine, theirs); !graph_.is(either, 1)) path.push_back(either);
}

Id Machine::reached() { return all_of(branch->path); }

void Machine::fault_if(Id condition, std::string message) {
  if (graph_.is(condition, 0)) return;
  const Id happens = graph_.binary(Op::kAnd, reached(), condition);
  if (graph_.is(happens, 0)) return;
  for (ir::Fault& fault : faults) {
    if (fault.line != graph_.line() || fault.message != message) continue;
    fault.condition = graph_.binary(Op::kOr, fault.condition, happens);
    return;
  }
  spend(faults.size());
  faults.push_back({happens, graph_.line(), std::move(message)});
}

Value Machine::variable(TypePointer type, std::span<const Id> scalars) {
  constexpr std::size_t kMaxSlots = 1 << 18;
  if (branch->slots.size() > kMaxSlots) give_up("has too many variables");
  Value made{std::move(type), nullptr, {static_cast<int>(branch->slots.size())}};
  branch->slots.insert(branch->slots.end(), scalars.begin(), scalars.end());
  return made;
}

std::vector<Id> Machine::zeros(const Type& type) {
  if (type.kind == Type::kScalar) return {type.is_real() ? graph_.real(type.in_graph(), 0) : graph_.whole(0)};
  spend(type.slots);
  std::vector<Id> all;
  const std::vector<Id> each = type.kind == Type::kArray ? zeros(*type.inner) : std::vector<Id>{};
  for (int i = 0; i < type.length; ++i) all.insert(all.end(), each.begin(), each.end());
  for (const Type::Member& member : type.members) std::ranges::copy(zeros(*member.type), std::back_inserter(all));
  return all;
}

Id& Machine::slot(int index) {
  if (index >= std::ssize(branch->slots)) give_up("uses a variable that has ended");
  return branch->slots[index];
}

std::vector<Id> Machine::load(const Value& value) {
  spend(value.type->slots * value.starts.size());
  std::vector<Id> scalars(value.type->slots);
  std::vector<Id> choices(value.starts.size());
  for (int i = 0; i < value.type->slots; ++i) {
    if (watchers_ > 0 && !value.frozen) {
      spend(10 * value.starts.size());
      for (const int start : value.starts) reads_.push_back(start + i);
    }
    std::ranges::transform(value.starts, choices.begin(),
                           [&](int start) { return value.frozen ? value.frozen->at(start + i) : slot(start + i); });
    scalars[i] = value.choice < 0 ? choices.front() : graph_.table(value.choice, choices);
  }
  return scalars;
}

Id Machine::scalar(const Value& value) {
  if (value.type->kind != Type::kScalar) give_up("uses something as a number that is none");
  return load(value).front();
}

void Machine::store(const Value& target, std::span<const Id> scalars) {
  if (target.frozen) give_up("changes a copy or a constant");
  spend(20 * scalars.size() * target.starts.size());
  for (std::size_t way = 0; way < target.starts.size(); ++way) {
    const Id is_taken =
        target.choice < 0 ? graph_.whole(1) : graph_.binary(Op::kEqual, target.choice, graph_.whole(way));
    for (int i = 0; i < std::ssize(scalars); ++i) {
      Id& held = slot(target.starts[way] + i);
      note_write(target.starts[way] + i);
      Id value = scalars[i];
      // In "++count[state]", each element adds to itself.
      const ir::Node sum = graph_[value];
      for (int k = 0; sum.op == Op::kAdd && target.choice >= 0 && k < 2; ++k) {
        const ir::Node& read = graph_[sum.operands[k]];
        const bool is_table = read.op == Op::kTable && way + 1 < read.operands.size();
        if ((is_table || read.op == Op::kSelect) && read.operands[0] == target.choice)
          value = graph_.binary(Op::kAdd, read.operands[is_table ? way + 1 : way == 1 ? 1 : 2], sum.operands[1 - k]);
      }
      held = graph_.select(is_taken, value, held);
    }
  }
}

Machine::Mark Machine::start_watching() {
  ++watchers_;
  return mark();
}

void Machine::stop_watching() {
  if (--watchers_ == 0) forget_since({});
}

void Machine::forget_since(const Mark& mark) {
  reads_.resize(mark.reads);
  writes_.resize(mark.writes);
}

void Machine::note_write(int slot) {
  if (watchers_ > 0) writes_.push_back(slot);
}

std::vector<int> Machine::clashes(const Mark& first, const Mark& second) {
  if (writes_.size() == first.writes) return {};
  spend(10 * (reads_.size() - first.reads + writes_.size() - first.writes));
  const auto among = [](const std::vector<int>& log, std::size_t from, std::size_t to) {
    const std::span<const int> part = std::span(log).subspan(from, to - from);
    return std::set<int>(part.begin(), part.end());
  };
  const std::set<int> written_first = among(writes_, first.writes, second.writes);
  const std::set<int> written_second = among(writes_, second.writes, writes_.size());
  std::vector<int> slots;
  const auto add = std::back_inserter(slots);
  std::ranges::set_intersection(written_first, written_second, add);
  std::ranges::set_intersection(written_first, among(reads_, second.reads, reads_.size()), add);
  std::ranges::set_intersection(written_second, among(reads_, first.reads, second.reads), add);
  return slots;
}

Value Machine::part(Value whole, int first_slot, TypePointer type) {
  for (int& start : whole.starts) start += first_slot;
  whole.type = std::move(type);
  return whole;
}

Value Machine::element(const Value& array, Id index) {
  if (array.type->kind != Type::kArray || graph_[index].type != ir::Type::kWhole)
    give_up("indexes a pointer or a string, and not an array");
  const int length = array.type->length;
  const int stride = array.type->inner->slots;
  const Id is_outside = graph_.binary(Op::kOr, graph_.binary(Op::kLess, index, graph_.whole(0)),
                                      graph_.binary(Op::kLess, graph_.whole(length - 1), index));
  fault_if(is_outside, fmt::format("an index is outside an array of {}", length));
  const auto within = [&](ir::Int place) { return static_cast<int>(std::clamp<ir::Int>(place, 0, length - 1)); };
  const int first = within(graph_.range(index).low);
  const int count = within(graph_.range(index).high) - first + 1;
  if (count == 1) return part(array, first * stride, array.type->inner);

  // Where the index is outside, any element will do.
  Id place = graph_.binary(Op::kSubtract, index, graph_.whole(first));
  if (!graph_.is(is_outside, 0)) place = graph_.binary(Op::kAnd, place, graph_.whole(std::bit_ceil(1U * count) - 1));
  const int ways = static_cast<int>(graph_.range(place).high) + 1;
  Value found{array.type->inner, array.frozen, {}, place};
  spend(ways * array.starts.size());
  for (const int start : array.starts) {
    for (int i = 0; i < ways; ++i) found.starts.push_back(start + (first + std::min(i, count - 1)) * stride);
  }
  if (array.choice >= 0)
    found.choice = graph_.binary(Op::kAdd, graph_.binary(Op::kMultiply, array.choice, graph_.whole(ways)), place);
  return found;
}

}  // namespace halocell::rules::cpp
