#include "compiler/bitblast/blaster.hpp"

#include <algorithm>

#include "compiler/ir/evaluate.hpp"
#include "compiler/ir/expression.hpp"

namespace halocell {

using ir::Id;
using ir::Op;

Blaster::Blaster(const ir::Formulas& formulas, std::span<const Id> roots, RowBuilder& builder, Streaming& streaming,
                 std::vector<UniformBit>& uniforms)
    : formulas_(formulas),
      graph_(formulas.graph),
      builder_(builder),
      streaming_(streaming),
      uniforms_(uniforms),
      values_(graph_, 4096) {
  constexpr std::size_t kMaxOperations = 60'000;
  const std::vector<Id> order = graph_.needed(roots);
  for (const Id root : roots) uses_[root] += 2;
  for (const Id id : order) {
    for (const Id operand : graph_[id].operands) ++uses_[operand];
  }
  // From the top, since a cone swallows the nodes within it.
  std::map<Id, ir::Cut> cuts;
  for (const Id root : roots) cuts[root];
  for (auto each = cuts.rbegin(); each != cuts.rend(); ++each) {
    auto& [id, cut] = *each;
    if (graph_.is_uniform(id) || graph_[id].op < Op::kAdd) continue;
    cut = cut_of(id);
    const Id own = id;
    for (const Id beneath : cut.empty() ? graph_[id].operands : cut) cuts[beneath];
    each = std::make_reverse_iterator(std::next(cuts.find(own)));
  }
  for (const auto& [id, cut] : cuts) {
    try {
      numbers_[id] = graph_.is_uniform(id) || graph_[id].op < Op::kAdd ? input(id)
                     : graph_[id].op == Op::kSum                       ? sum(graph_[id])
                     : cut.empty()                                     ? operation(id, numbers_, builder_)
                                                                       : searched(id, cut);
      if (builder_.so_far().operations.size() > kMaxOperations) throw ir::Obstacle{0, "needs too many gates"};
    } catch (const ir::Obstacle& obstacle) {
      throw ir::Obstacle{graph_.facts(id).line, obstacle.cause};
    }
  }
}

Signals Blaster::bits_of(Id id, int width) { return in_binary(numbers_.at(id), width); }

Number Blaster::input(Id id) {
  const ir::Node& node = graph_[id];
  const ir::Range& range = graph_.range(id);
  const auto value = static_cast<int>(node.value);
  if (node.op == Op::kConstant) return constant_number(builder_, node.value);
  if (node.op == Op::kInside) return {count_of(builder_.inside())};
  if (node.op == Op::kResidue && value == ir::kCoordinateSum) return {count_of(builder_.odd())};
  if (node.op == Op::kMask) return {count_of(builder_.add({Operation::kMask, value}).at(streaming_.drawing_cell))};
  Signals bits(node.op == Op::kRead ? ir::planes_of(range) : width_of(range));
  int first_plane = 0;
  for (int i = 0; node.op == Op::kRead && i < value; ++i) first_plane += ir::planes_of(formulas_.values[i]);
  for (int bit = 0; bit < std::ssize(bits); ++bit) {
    if (node.op == Op::kRead) {
      bits[bit] = builder_.add({Operation::kPlane, first_plane + bit});
    } else if (node.op == Op::kResidue) {
      bits[bit] = builder_.add({Operation::kResidue, bit, {value, static_cast<int>(range.high) + 1}});
    } else {
      const auto number = std::ranges::find(uniforms_, UniformBit{id, bit}) - uniforms_.begin();
      if (number == std::ssize(uniforms_)) uniforms_.push_back({id, bit});
      bits[bit] = builder_.add({Operation::kUniform, static_cast<int>(number)});
    }
  }
  if (width_of(range) == std::ssize(bits)) return from_binary(bits, range);
  const auto most = static_cast<int>(range.high - range.low);
  return {{sum_modulo({{bits}}, static_cast<int>(-range.low), static_cast<int>(bits.size())), most}, range.low};
}

Number Blaster::sum(const ir::Node& node) {
  const Id formula = node.operands.front();
  const Number& each = numbers_.at(formula);
  Summand summand{each.code};
  if (graph_.facts(formula).sources == ir::kOnCells) {
    ir::Cut reads = graph_.needed(node.operands);
    std::erase_if(reads, [&](Id id) { return graph_[id].op != Op::kRead; });
    ir::Evaluator evaluate(graph_, node.operands, reads);
    const auto code_at = [&](ir::Int value) {
      return static_cast<int>((evaluate(std::vector(reads.size(), value))[0] - each.base) / each.scale);
    };
    summand.when_empty = code_at(0);
    const ir::Range& states = formulas_.values.front();
    bool counts_ones = formulas_.values.size() == 1 && states.low == 0 && states.high < 256;
    for (int state = 0; counts_ones && state <= states.high; ++state)
      counts_ones = code_at(state) == (state == 1 ? 1 : 0);
    if (counts_ones && each.code.bits.size() == 1) summand.state_planes = ir::planes_of(states);
  }
  const ir::Shape& shape = graph_.shape(node);
  return {sum_over(summand, shape, streaming_), each.base * std::ssize(shape), each.scale};
}

Number Blaster::operation(Id id, const Numbers& numbers, RowBuilder& builder) const {
  const ir::Node& node = graph_[id];
  const ir::Range& range = graph_.range(id);
  const auto in = [&](std::size_t i) -> const Number& { return numbers.at(node.operands[i]); };
  const auto bitwise = [&](std::uint8_t table) {
    Signals bits = in_binary(in(0), width_of(range));
    const Signals others = in_binary(in(node.operands.size() - 1), width_of(range));
    for (std::size_t i = 0; i < bits.size(); ++i) bits[i] = gate(table, bits[i], others[i], others[i]);
    return from_binary(bits, range);
  };
  switch (node.op) {
    case Op::kAdd:
    case Op::kSubtract:
      return weighted_sum({{in(0)}, {in(1), node.op == Op::kAdd ? 1 : -1}}, 0);
    case Op::kLinear: {
      std::vector<Term> terms;
      for (std::size_t i = 0; i < node.operands.size(); i += 2) terms.push_back({in(i), in(i + 1).base});
      return weighted_sum(terms, node.value);
    }
    case Op::kMultiply:
      return in(1).code.most == 0 ? weighted_sum({{in(0), in(1).base}}, 0) : product(in(0), in(1));
    case Op::kAnd:
    case Op::kWrap:
      return bitwise(Gate::kOperands[0] & Gate::kOperands[1]);
    case Op::kOr:
      return bitwise(Gate::kOperands[0] | Gate::kOperands[1]);
    case Op::kXor:
      return bitwise(Gate::kOperands[0] ^ Gate::kOperands[1]);
    case Op::kLess:
      return {count_of(is_less(in(0), in(1)))};
    case Op::kEqual:
      return {count_of(is_equal(in(0), in(1)))};
    case Op::kSelect:
      return looked_up({{count_of(in(0).truth())}}, range, [&](auto holds) { return in(holds[0] != 0 ? 1 : 2); });
    case Op::kTable:
      return looked_up({in(0)}, range, [&](auto index) {
        return in(static_cast<std::size_t>(std::clamp<ir::Int>(index[0], 0, std::ssize(node.operands) - 2)) + 1);
      });
    default:
      return looked_up({in(0), in(1)}, range, [&](auto values) {
        return constant_number(builder, std::clamp(ir::apply(graph_, node, values), range.low, range.high));
      });
  }
}

}  // namespace halocell
