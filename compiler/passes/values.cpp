#include "compiler/passes/values.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "compiler/ir/evaluate.hpp"

namespace halocell::ir {
namespace {

double cases_of(const Graph& graph, const Cut& cut) {
  double cases = 1;
  for (const Id leaf : cut) cases *= graph[leaf].type == Type::kWhole ? graph.range(leaf).count() : HUGE_VAL;
  return cases;
}

}  // namespace

Cut joined_cut(const Graph& graph, Id id, double max_cases, const std::function<Cut(Id)>& cut_of) {
  constexpr std::size_t kMaxParts = 24;
  const Node& node = graph[id];
  if (node.op == Op::kConstant) return {};
  if (node.op < Op::kAdd || node.op == Op::kSum) return {id};
  std::map<Id, Cut> parts;
  for (const Id operand : node.operands) {
    if (!graph.is_constant(operand)) parts[operand] = cut_of(operand);
    if (parts.size() > kMaxParts) return {id};
  }
  for (;;) {
    std::set<Id> leaves;
    for (const auto& part : parts) leaves.insert(part.second.begin(), part.second.end());
    if (Cut all(leaves.begin(), leaves.end()); cases_of(graph, all) <= max_cases) return all;
    // The operand that saves the most cases stands for itself.
    const auto saving = [&](const auto& part) {
      return graph[part.first].type != Type::kWhole || part.second == Cut{part.first}
                 ? 0
                 : cases_of(graph, part.second) / graph.range(part.first).count();
    };
    const auto best = std::ranges::max_element(parts, {}, saving);
    if (saving(*best) == 0) return {id};
    best->second = {best->first};
  }
}

void Values::for_each_case(const Cut& cut, const std::function<void(std::span<const Int>)>& visit) {
  std::vector<const std::vector<Int>*> lists(cut.size());
  std::ranges::transform(cut, lists.begin(), [&](Id leaf) { return of(leaf); });
  std::vector<Int> values(cut.size());
  const std::function<void(std::size_t)> choose = [&](std::size_t leaf) {
    if (leaf == cut.size()) return visit(values);
    for (const Int value : *lists[leaf]) {
      values[leaf] = value;
      choose(leaf + 1);
    }
  };
  choose(0);
}

const std::vector<Int>* Values::of(Id id) {
  constexpr std::size_t kMaxKnown = 4096;
  if (const auto known = known_.find(id); known != known_.end()) return &known->second;
  while (std::ssize(cuts_) <= id) {
    cuts_.push_back(
        joined_cut(graph_, static_cast<Id>(cuts_.size()), max_cases_, [&](Id operand) { return cuts_[operand]; }));
  }
  const Cut cut = cuts_[id];
  const Range range = graph_.range(id);
  const bool is_narrow = range.count() <= max_cases_;
  if (cut == Cut{id} && !is_narrow) return nullptr;
  std::vector<Int>& list = known_[id];
  // Past a limit, which bounds the work on a long chain of cuts, the range serves.
  if (cut == Cut{id} || (is_narrow && known_.size() > kMaxKnown)) {
    for (Int value = range.low; value <= range.high; ++value) list.push_back(value);
    return &list;
  }
  std::set<Int> found;
  Evaluator evaluate(graph_, std::array{id}, cut);
  for_each_case(
      cut, [&](std::span<const Int> leaves) { found.insert(std::clamp(evaluate(leaves)[0], range.low, range.high)); });
  list.assign(found.begin(), found.end());
  return &list;
}

}  // namespace halocell::ir
