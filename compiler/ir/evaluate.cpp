#include "compiler/ir/evaluate.hpp"

#include <algorithm>
#include <cmath>
#include <unordered_map>

namespace halocell::ir {
namespace {

struct MathRow {
  std::string_view name;
  int operands;
  float (*of_floats)(float, float);
  double (*of_doubles)(double, double);
};

constexpr MathRow math_row(std::string_view name, int operands, auto function) {
  return {name, operands, function, function};
}

#define HALOCELL_UNARY(name) math_row(#name, 1, [](auto a, auto /*unused*/) { return std::name(a); })
#define HALOCELL_BINARY(name) math_row(#name, 2, [](auto a, auto b) { return std::name(a, b); })
constexpr int kPlainFunctions = 10;
constexpr MathRow kScaling = math_row(
    "times_two_to", 2, [](auto a, auto b) { return std::ldexp(a, std::abs(b) < 4096 ? static_cast<int>(b) : 0); });
constexpr std::array kMathFunctions{HALOCELL_UNARY(fabs),   HALOCELL_UNARY(floor),
                                    HALOCELL_UNARY(ceil),   HALOCELL_UNARY(round),
                                    HALOCELL_UNARY(trunc),  HALOCELL_BINARY(fmin),
                                    HALOCELL_BINARY(fmax),  HALOCELL_BINARY(copysign),
                                    HALOCELL_UNARY(sqrt),   kScaling,
                                    HALOCELL_BINARY(fmod),  HALOCELL_UNARY(cbrt),
                                    HALOCELL_BINARY(hypot), HALOCELL_UNARY(exp),
                                    HALOCELL_UNARY(exp2),   HALOCELL_UNARY(expm1),
                                    HALOCELL_UNARY(log),    HALOCELL_UNARY(log2),
                                    HALOCELL_UNARY(log10),  HALOCELL_UNARY(log1p),
                                    HALOCELL_BINARY(pow),   HALOCELL_UNARY(erf),
                                    HALOCELL_UNARY(sin),    HALOCELL_UNARY(cos),
                                    HALOCELL_UNARY(tan),    HALOCELL_UNARY(asin),
                                    HALOCELL_UNARY(acos),   HALOCELL_UNARY(atan),
                                    HALOCELL_BINARY(atan2), HALOCELL_UNARY(sinh),
                                    HALOCELL_UNARY(cosh),   HALOCELL_UNARY(tanh)};
#undef HALOCELL_UNARY
#undef HALOCELL_BINARY

template <class Real>
Int on_reals(const Node& node, Real a, Real b) {
  switch (node.op) {
    case Op::kAdd:
      return from_real(a + b);
    case Op::kSubtract:
      return from_real(a - b);
    case Op::kMultiply:
      return from_real(a * b);
    case Op::kDivide:
      return from_real(a / b);
    case Op::kLess:
      return a < b ? 1 : 0;
    case Op::kAtMost:
      return a <= b ? 1 : 0;
    case Op::kEqual:
      return a == b ? 1 : 0;
    default: {
      const MathRow& row = kMathFunctions.at(static_cast<std::size_t>(node.value));
      if constexpr (std::is_same_v<Real, float>) return from_real(row.of_floats(a, b));
      return from_real(row.of_doubles(a, b));
    }
  }
}

/// Modulo 2^128, since a kWrap follows any that could overflow.
Int wrapping_product(Int a, Int b) {
  Int low = 0;
  __builtin_mul_overflow(a, b, &low);
  return low;
}

Int on_wholes(Op op, Int a, Int b) {
  const auto count = static_cast<int>(std::clamp<Int>(b, 0, 63));
  switch (op) {
    case Op::kAdd:
      return a + b;
    case Op::kSubtract:
      return a - b;
    case Op::kMultiply:
      return wrapping_product(a, b);
    case Op::kDivide:
      return b == 0 ? 0 : a / b;
    case Op::kRemainder:
      return b == 0 ? 0 : a % b;
    case Op::kAnd:
      return a & b;
    case Op::kOr:
      return a | b;
    case Op::kXor:
      return a ^ b;
    case Op::kShiftLeft:
      return wrapping_product(a, Int{1} << count);
    case Op::kShiftRight:
      return a >> count;
    case Op::kLess:
      return a < b ? 1 : 0;
    default:
      return a == b ? 1 : 0;
  }
}

Int converted(Int value, Type from, Type to) {
  if (from == Type::kWhole)
    return from_real(to == Type::kFloat ? static_cast<float>(value) : static_cast<double>(value));
  const double real = to_real(value);
  if (to != Type::kWhole) return from_real(to == Type::kFloat ? static_cast<float>(real) : real);
  return std::isnan(real) ? 0 : static_cast<Int>(std::clamp(real, -0x1p64, 0x1p64));
}

}  // namespace

std::optional<MathFunction> math_function(std::string_view name) {
  const auto* found = std::ranges::find(kMathFunctions, name, &MathRow::name);
  if (found == kMathFunctions.end()) return std::nullopt;
  return MathFunction{static_cast<int>(found - kMathFunctions.begin()), found->operands};
}

bool is_transcendental(const Node& call) { return call.value >= kPlainFunctions; }

Int apply(const Graph& graph, const Node& node, std::span<const Int> operands) {
  const Type given = graph[node.operands.front()].type;
  switch (node.op) {
    case Op::kSelect:
      return operands[operands[0] != 0 ? 1 : 2];
    case Op::kTable:
      return operands[static_cast<std::size_t>(std::clamp<Int>(operands[0], 0, std::ssize(operands) - 2)) + 1];
    case Op::kWrap: {
      const Range range = range_of_bits(static_cast<int>(node.value));
      const Int bits = operands[0] & (range.high - range.low);
      return bits > range.high ? bits + 2 * range.low : bits;
    }
    case Op::kConvert:
      return given == node.type ? operands[0] : converted(operands[0], given, node.type);
    case Op::kLinear: {
      Int sum = node.value;
      for (std::size_t i = 0; i < operands.size(); i += 2) sum += operands[i] * operands[i + 1];
      return sum;
    }
    default:
      if (given == Type::kWhole) return on_wholes(node.op, operands[0], operands[1]);
      if (given == Type::kDouble) return on_reals(node, to_real(operands[0]), to_real(operands.back()));
      return on_reals(node, static_cast<float>(to_real(operands[0])), static_cast<float>(to_real(operands.back())));
  }
}

Evaluator::Evaluator(const Graph& graph, std::span<const Id> roots, std::span<const Id> leaves)
    : graph_(graph), values_(leaves.size()) {
  std::unordered_map<Id, std::size_t> places;
  for (std::size_t i = 0; i < leaves.size(); ++i) places[leaves[i]] = i;
  for (const Id id : graph.needed(roots, leaves)) {
    if (!places.emplace(id, values_.size()).second) continue;
    values_.push_back(graph[id].value);
    if (graph.is_constant(id)) continue;
    Step& step = steps_.emplace_back(Step{id, places[id], {}});
    for (const Id operand : graph[id].operands) step.operands.push_back(places[operand]);
  }
  for (const Id root : roots) roots_.push_back(places[root]);
  nodes_ = values_.size();
  std::size_t room = roots_.size();
  for (const Step& step : steps_) room = std::max(room, graph[step.id].op == Op::kTable ? 0 : step.operands.size());
  values_.resize(nodes_ + room);
}

std::span<const Int> Evaluator::operator()(std::span<const Int> leaves) {
  std::ranges::copy(leaves, values_.begin());
  return run(values_);
}

std::span<const Int> Evaluator::in_place(std::vector<Int>& values) const {
  values.insert(values.end(), values_.begin() + std::ssize(values), values_.end());
  return run(values);
}

std::span<const Int> Evaluator::run(std::span<Int> values) const {
  const auto gather = [&](const std::vector<std::size_t>& places) {
    const std::span<Int> room = values.subspan(nodes_, places.size());
    std::ranges::transform(places, room.begin(), [&](std::size_t place) { return values[place]; });
    return room;
  };
  for (const auto& [id, result, operands] : steps_) {
    if (graph_[id].op == Op::kTable) {  // It may be long.
      const Int entry = std::clamp<Int>(values[operands[0]], 0, std::ssize(operands) - 2);
      values[result] = values[operands[static_cast<std::size_t>(entry) + 1]];
    } else {
      values[result] = apply(graph_, graph_[id], gather(operands));
    }
  }
  return gather(roots_);
}

std::vector<Id> rewritten(Graph& graph, std::span<const Id> roots, const std::function<Id(Id)>& instead) {
  std::unordered_map<Id, Id> images;
  const auto images_of = [&](std::span<const Id> ids) {
    std::vector<Id> all(ids.size());
    std::ranges::transform(ids, all.begin(), [&](Id id) { return images.at(id); });
    return all;
  };
  for (const Id id : graph.needed(roots)) {
    graph.set_line(graph.facts(id).line);
    images[id] = instead(graph.rebuilt(id, images_of(graph[id].operands)));
  }
  return images_of(roots);
}

}  // namespace halocell::ir
