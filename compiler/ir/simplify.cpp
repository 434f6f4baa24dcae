// The identities that a Graph applies to each new node. They bring the usual ways to spell one thing to one form.
#include <algorithm>
#include <cmath>

#include "compiler/ir/graph.hpp"

namespace halocell::ir {
namespace {

constexpr Int kMaxModulus = 256;
/// A float has every whole number up to this.
constexpr Range kExactInFloats{-(1 << 24), 1 << 24};

bool is_power_of_two(Int value) { return value > 0 && (value & (value - 1)) == 0; }

bool negates(const Graph& graph, Id a, Id b) {
  return graph[a].op == Op::kXor && graph[a].operands[0] == b && graph.is(graph[a].operands[1], 1) &&
         graph.is_boolean(b);
}

}  // namespace

Id Graph::residue(Id id, Int modulus, int depth) {
  const Id rest = reduced(id, modulus, depth);
  if ((facts(rest).sources & kOnPlace) != 0) return -1;
  const Int turns = (std::max<Int>(-range(rest).low, 0) + modulus - 1) / modulus;
  return binary(Op::kRemainder, binary(Op::kAdd, rest, whole(turns * modulus)), whole(modulus));
}

Id Graph::reduced(Id id, Int modulus, int depth) {
  constexpr int kDeepest = 12;
  const Node node = nodes_[id];
  if ((facts(id).sources & kOnPlace) == 0 || modulus > kMaxModulus || depth > kDeepest) return id;
  const auto operand = [&](int i) { return reduced(node.operands[i], modulus, depth + 1); };
  switch (node.op) {
    case Op::kPlace:
      if (node.value >= kFirstSide) return id;
      return input({Op::kResidue, Type::kWhole, node.value, {whole(modulus)}}, {0, modulus - 1});
    case Op::kWrap:
      return is_power_of_two(modulus) ? operand(0) : id;
    case Op::kAnd:
    case Op::kOr:
    case Op::kXor:
      if (!is_power_of_two(modulus)) return id;
      [[fallthrough]];
    case Op::kAdd:
    case Op::kSubtract:
    case Op::kMultiply: {
      const Id first = operand(0);
      return binary(node.op, first, operand(1));
    }
    case Op::kDivide:
    case Op::kShiftRight: {
      const Range by = range(node.operands[1]);
      if (by.low != by.high || !Range{1, 64}.contains(by) || range(node.operands[0]).low < 0) return id;
      const Id rest =
          residue(node.operands[0], modulus * (node.op == Op::kDivide ? by.low : Int{1} << by.low), depth + 1);
      return rest < 0 ? id : binary(node.op, rest, node.operands[1]);
    }
    default:
      return id;
  }
}

std::optional<Id> Graph::simplified_whole(Op op, Id a, Id b) {
  if (a == b && (op == Op::kAnd || op == Op::kOr)) return a;
  if (a == b && (op == Op::kSubtract || op == Op::kXor || op == Op::kLess || op == Op::kEqual))
    return whole(op == Op::kEqual ? 1 : 0);
  if ((op == Op::kAnd || op == Op::kOr) && negates(*this, b, a)) return whole(op == Op::kOr ? 1 : 0);
  if (!is_constant(b)) return std::nullopt;
  const Int k = nodes_[b].value;
  const bool on_place = (facts(a).sources & kOnPlace) != 0;
  const bool adds = op == Op::kAdd || op == Op::kOr || op == Op::kXor || op == Op::kShiftRight;
  if ((k == 0 && adds) || (k == 1 && (op == Op::kMultiply || op == Op::kDivide))) return a;
  if (op == Op::kSubtract) return binary(Op::kAdd, a, whole(-k));
  if (op == Op::kShiftLeft && k >= 0 && k < 64) return binary(Op::kMultiply, a, whole(Int{1} << k));
  if (is_boolean(a) && k == 1) {
    if (op == Op::kAnd || op == Op::kEqual) return a;
    if (op == Op::kOr) return b;
    if (op == Op::kXor && nodes_[a].op == Op::kXor && is(nodes_[a].operands[1], 1)) return nodes_[a].operands[0];
  }
  if (is_boolean(a) && ((k == 0 && op == Op::kEqual) || (k == 1 && op == Op::kLess))) return negation(a);
  if (op == Op::kRemainder && k > 0 && Range{0, k - 1}.contains(range(a))) return a;
  if (on_place && k > 0 && op == Op::kRemainder && range(a).low >= 0) {
    if (const Id rest = residue(a, k, 0); rest >= 0) return rest;
  }
  if (on_place && k > 0 && k < kMaxModulus && op == Op::kAnd) {
    Int modulus = 2;
    while (modulus <= k) modulus *= 2;
    if (const Id rest = reduced(a, modulus); (facts(rest).sources & kOnPlace) == 0) return binary(op, rest, b);
  }
  return std::nullopt;
}

std::optional<Id> Graph::as_whole(Id real) {
  const Node& node = nodes_[real];
  if (node.op == Op::kConvert && nodes_[node.operands[0]].type == Type::kWhole &&
      kExactInFloats.contains(range(node.operands[0]))) {
    return node.operands[0];
  }
  const double value = to_real(node.value);
  if (node.op != Op::kConstant || !(std::abs(value) <= kExactInFloats.high)) return std::nullopt;
  // That leaves out -0.
  const auto number = static_cast<int>(value);
  return from_real(number) == node.value ? std::optional(whole(number)) : std::nullopt;
}

/// Counting in floats is counting.
std::optional<Id> Graph::simplified_real(const Node& node) {
  const bool selects = node.op == Op::kSelect;
  const Id a = node.operands[selects ? 1 : 0];
  const Id b = node.operands.back();
  if (node.op == Op::kMultiply && is(b, from_real(1))) return a;
  if (node.op == Op::kMultiply || node.op == Op::kDivide) return std::nullopt;
  const std::optional<Id> first = as_whole(a);
  const std::optional<Id> second = first ? as_whole(b) : std::nullopt;
  if (!second) return std::nullopt;
  const Id exact = selects ? select(node.operands[0], *first, *second) : binary(node.op, *first, *second);
  return kExactInFloats.contains(range(exact)) ? std::optional(convert(exact, node.type)) : std::nullopt;
}

std::optional<Id> Graph::simplified_select(Id condition, Id if_true, Id if_false) {
  if (is_constant(condition) || if_true == if_false) return is(condition, 0) ? if_false : if_true;
  if (const Node& test = nodes_[condition]; test.op == Op::kXor && is(test.operands[1], 1))
    return select(test.operands[0], if_false, if_true);
  if (nodes_[if_true].type != Type::kWhole) return std::nullopt;
  if (is_boolean(if_true) && is(if_false, 0)) return binary(Op::kAnd, condition, if_true);
  if (is_boolean(if_false) && is(if_true, 0)) return binary(Op::kAnd, negation(condition), if_false);

  // "if (c) ++n" is "n += c".
  const auto as_sums = [&](Id id) {
    std::vector<std::pair<Id, Id>> ways{{id, whole(0)}};
    if (const Node& node = nodes_[id]; node.op == Op::kAdd)
      ways.insert(ways.end(), {{node.operands[0], node.operands[1]}, {node.operands[1], node.operands[0]}});
    return ways;
  };
  for (const auto& [common, more] : as_sums(if_true)) {
    for (const auto& [other, less] : as_sums(if_false)) {
      if (common == other && !is_constant(common)) return binary(Op::kAdd, common, select(condition, more, less));
    }
  }
  return std::nullopt;
}

std::optional<Id> Graph::simplified(const Node& node) {
  const Id first = node.operands.front();
  switch (node.op) {
    case Op::kSelect:
      if (const auto simpler = simplified_select(first, node.operands[1], node.operands[2])) return simpler;
      return node.type == Type::kWhole ? std::nullopt : simplified_real(node);
    case Op::kTable: {
      const Int picked = std::clamp<Int>(range(first).low, 0, std::ssize(node.operands) - 2);
      const Id entry = node.operands[static_cast<std::size_t>(picked) + 1];
      const bool all_equal =
          std::ranges::count(std::span(node.operands).subspan(1), entry) + 1 == std::ssize(node.operands);
      return is_constant(first) || all_equal ? std::optional(entry) : std::nullopt;
    }
    case Op::kWrap:
      return range_of_bits(static_cast<int>(node.value)).contains(range(first)) ? std::optional(first) : std::nullopt;
    case Op::kConvert:
      if (nodes_[first].type == node.type) return first;
      if (const auto exact = nodes_[first].type != Type::kWhole ? as_whole(first) : std::nullopt)
        return convert(*exact, node.type);
      return std::nullopt;
    default:
      if (node.op > Op::kEqual) return std::nullopt;
      return nodes_[first].type == Type::kWhole ? simplified_whole(node.op, first, node.operands[1])
                                                : simplified_real(node);
  }
}

}  // namespace halocell::ir
