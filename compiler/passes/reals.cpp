// Takes real numbers and draws out of a finite rule. A real that depends on cells has only so many values, so it
// becomes a list of those and a whole number that picks one. A probability is such a list, and each entry gets a mask.
#include <algorithm>
#include <bit>
#include <cmath>

#include "compiler/ir/chance.hpp"
#include "compiler/ir/evaluate.hpp"
#include "compiler/passes/passes.hpp"
#include "compiler/passes/values.hpp"

namespace halocell::ir {
namespace {

constexpr double kMaxListed = 4096;
constexpr std::size_t kMaxMasks = 96;
/// As in the template.
constexpr Int kMaxCalls = 64;
constexpr Int kMaxWordBound = 256;
constexpr int kRandomSteps = 1 << 24;
constexpr double kGreatestRandom = 1 - 0x1p-24;

class Enumerator {
 public:
  Enumerator(Graph& graph, std::vector<Mask>& masks, int phase) : graph_(graph), masks_(masks), phase_(phase) {}

  Id image_of(Id id) {
    const Node node = graph_[id];
    line_ = graph_.facts(id).line;
    if (graph_.is_uniform(id)) return id;
    if (node.op == Op::kRandomBits)
      give_up("calls random_bits(), which is drawn for one cell at a time: use random_below()");
    if (node.op == Op::kChance || node.op == Op::kRandomBelow) return drawn(node);
    if (node.type != Type::kWhole) {
      lists_[id] =
          combined(node.operands, [&](const std::vector<Id>& operands) { return graph_.rebuilt(id, operands); });
      return id;
    }
    if (node.op < Op::kAdd || graph_[node.operands.front()].type == Type::kWhole) return id;
    return picked(combined(node.operands,
                           [&](const std::vector<Id>& operands) { return settled(graph_.rebuilt(id, operands)); }));
  }

 private:
  /// An entry is -1 where the index never has that value. The others depend only on parameters, and on one random().
  struct List {
    Id index;
    std::vector<Id> entries;
  };
  using Operation = std::function<Id(const std::vector<Id>&)>;

  [[noreturn]] void give_up(const char* cause) const { throw Obstacle{line_, cause}; }

  List list_of(Id id, bool lists_parameters) {
    if (graph_.is_constant(id) || (graph_.is_uniform(id) && !lists_parameters)) return {graph_.whole(0), {id}};
    if (graph_[id].type != Type::kWhole) return lists_.at(id);
    const Range range = graph_.range(id);
    if (range.count() > kMaxListed) give_up("has a real number or a draw with too many possible values");
    List list{graph_.binary(Op::kSubtract, id, graph_.whole(range.low)),
              std::vector(static_cast<std::size_t>(range.count()), -1)};
    for (const Int value : *values_.of(id))
      list.entries[static_cast<std::size_t>(value - range.low)] = graph_.whole(value);
    return list;
  }

  /// Only for the cases in which `reached` can hold.
  List combined(const std::vector<Id>& operands, const Operation& operation, Id reached = -1,
                bool lists_parameters = false) {
    std::vector<List> lists(operands.size());
    std::ranges::transform(operands, lists.begin(), [&](Id id) { return list_of(id, lists_parameters); });
    std::map<Id, std::size_t> strides;
    Id index = graph_.whole(0);
    std::size_t size = 1;
    for (const List& list : lists) {
      if (!strides.emplace(list.index, size).second) continue;
      index = graph_.binary(Op::kAdd, index, graph_.binary(Op::kMultiply, list.index, graph_.whole(size)));
      size *= static_cast<std::size_t>(graph_.range(list.index).high) + 1;
      if (static_cast<double>(size) > kMaxListed) give_up("has a real number or a draw with too many possible values");
    }
    List result{index, std::vector(size, -1)};
    const std::vector<Int>* places =
        reached < 0 ? nullptr : values_.of(graph_.select(reached, index, graph_.whole(-1)));
    for (const Int place : places != nullptr ? *places : *values_.of(index)) {
      std::vector<Id> chosen;
      for (const List& list : place < 0 ? std::span<List>() : lists) {
        const auto entry = static_cast<std::size_t>(place / strides[list.index] % (graph_.range(list.index).high + 1));
        chosen.push_back(entry < list.entries.size() ? list.entries[entry] : -1);
      }
      if (place >= 0 && std::ranges::min(chosen) >= 0)
        result.entries[static_cast<std::size_t>(place)] = operation(chosen);
    }
    const bool is_mixed = !strides.contains(index);
    return is_mixed ? without_repeats(result) : result;
  }

  List without_repeats(const List& list) {
    std::vector<Id> distinct;
    std::vector<Id> places;
    for (const Id entry : list.entries) {
      const auto place = entry < 0 ? 0 : std::ranges::find(distinct, entry) - distinct.begin();
      if (entry >= 0 && place == std::ssize(distinct)) distinct.push_back(entry);
      places.push_back(graph_.whole(place));
    }
    return {graph_.table(list.index, std::move(places)), std::move(distinct)};
  }

  /// Of a list of whole numbers.
  Id picked(List list) {
    const auto first = std::ranges::find_if(list.entries, [](Id entry) { return entry >= 0; });
    Id filler = first != list.entries.end() ? *first : graph_.whole(0);
    for (Id& entry : list.entries) filler = entry = entry < 0 ? filler : entry;
    return list.entries.empty() ? filler : graph_.table(list.index, std::move(list.entries));
  }

  Id mask(const Node& draw, Id count, Mask::Way way, int part, Id given) {
    if (graph_[count].value >= kMaxCalls) give_up("draws more than 64 times for one cell");
    const Mask wanted{{phase_, static_cast<int>(draw.value), static_cast<int>(graph_[count].value), way, part}, given};
    const Int number = std::ranges::find(masks_, wanted) - masks_.begin();
    if (number == std::ssize(masks_)) masks_.push_back(wanted);
    if (masks_.size() > kMaxMasks) give_up("draws with more than 96 different probabilities");
    return graph_.input({Op::kMask, Type::kWhole, number}, {0, 1});
  }

  Id chance(const Node& draw, Id count, int part, Id probability) {
    if (!graph_.is_uniform(probability)) give_up("has a probability that is itself random");
    if (!graph_.is_constant(probability)) return mask(draw, count, Mask::kChance, part, probability);
    const std::uint64_t threshold = threshold_for(graph_, {{.way = Mask::kChance}, probability}, {});
    if (threshold % (std::uint64_t{1} << 32) == 0) return graph_.whole(threshold >> 32);
    return mask(draw, count, Mask::kChance, part, graph_.real(Type::kDouble, std::ldexp(threshold, -32)));
  }

  /// The greatest power of 2 within the bound takes fair bits, and a chance chooses between it and the rest.
  Id below(const Node& draw, Id count, int part, Int bound) {
    if (bound > kMaxWordBound) give_up("calls random_below() with a bound over 256");
    const auto power = static_cast<int>(std::bit_floor(static_cast<unsigned>(std::max<Int>(bound, 1))));
    Id fair = graph_.whole(0);
    for (int bit = 0; 1 << bit < power; ++bit) {
      const Id plane = mask(draw, count, Mask::kPlane, bit, 0);
      fair = graph_.binary(Op::kAdd, fair, graph_.binary(Op::kMultiply, plane, graph_.whole(1 << bit)));
    }
    if (bound <= power) return fair;
    const Id share = graph_.real(Type::kDouble, static_cast<double>(bound - power) / static_cast<double>(bound));
    const Id is_beyond = chance(draw, count, part, share);
    return graph_.select(
        is_beyond, graph_.binary(Op::kAdd, below(draw, count, part + 1, bound - power), graph_.whole(power)), fair);
  }

  Id drawn(const Node& draw) {
    const bool is_chance = draw.op == Op::kChance;
    const Operation one = [&](const std::vector<Id>& in) {
      if (!graph_.is_constant(in[0])) give_up("draws as often as a parameter says");
      return is_chance ? chance(draw, in[0], 0, in[1]) : below(draw, in[0], 0, graph_[in[1]].value);
    };
    return picked(combined({draw.operands[0], draw.operands[1]}, one, draw.operands[2], !is_chance));
  }

  /// The random() that a number only rises or only falls with.
  Id random_within(Id id) const {
    const Node& node = graph_[id];
    if (node.op == Op::kRandom && graph_.is_constant(node.operands[0])) return id;
    const auto is_random = [&](Id operand) { return !graph_.is_uniform(operand); };
    const bool rounds =
        node.op == Op::kConvert || (node.op == Op::kCall && node.value == math_function("floor")->number);
    const bool is_linear =
        (node.op >= Op::kAdd && node.op <= Op::kMultiply) || node.op == Op::kLess || node.op == Op::kAtMost;
    if (std::ranges::count_if(node.operands, is_random) != 1 ||
        !(rounds || is_linear || (node.op == Op::kDivide && is_random(node.operands[0])))) {
      give_up("does more with random() than scale it and compare it");
    }
    return random_within(*std::ranges::find_if(node.operands, is_random));
  }

  /// In masks, a whole number that comes straight from reals.
  Id settled(Id id) {
    if (graph_.is_uniform(id)) return id;
    const Id random = random_within(id);
    const Node draw = graph_[random];
    const auto at = [&](double value) {
      return rewritten(graph_, std::array{id},
                       [&](Id each) { return each == random ? graph_.real(Type::kFloat, value) : each; })[0];
    };
    const Id first = at(0);
    const Id last = at(kGreatestRandom);
    if (first == last) return first;
    const auto stays = [&](Id truth) { return mask(draw, draw.operands[0], Mask::kBelow, 0, truth); };
    if (graph_.is_boolean(id)) return graph_.binary(Op::kXor, stays(id), graph_.negation(first));
    if (!graph_.is_constant(first) || !graph_.is_constant(last)) give_up("scales random() by a parameter that varies");
    const Int from = graph_[first].value;
    const Int to = graph_[last].value;
    Id value = last;
    for (Int step = std::min(from, to) + 1; step <= std::max(from, to); ++step)
      value = graph_.binary(from < to ? Op::kSubtract : Op::kAdd, value,
                            stays(graph_.binary(Op::kLess, id, graph_.whole(step))));
    return value;
  }

  Graph& graph_;
  std::vector<Mask>& masks_;
  int phase_;
  Values values_{graph_, kMaxListed};
  std::unordered_map<Id, List> lists_;
  int line_ = 0;
};

}  // namespace

std::vector<Mask> enumerate_reals(Formulas& formulas) {
  std::vector<Mask> masks;
  for (int index = 0; index < std::ssize(formulas.phases); ++index) {
    Phase& phase = formulas.phases[index];
    Enumerator enumerator(formulas.graph, masks, index);
    phase.set_roots(rewritten(formulas.graph, phase.roots(), [&](Id id) { return enumerator.image_of(id); }));
  }
  return masks;
}

Int value_for(const Graph& graph, Id id, std::span<const double> parameters, double random) {
  Cut inputs;
  std::vector<Int> values;
  for (const Id each : graph.needed(std::array{id})) {
    const Node& node = graph[each];
    if (node.op != Op::kParameter && node.op != Op::kRandom) continue;
    const double value = node.op == Op::kRandom ? random : parameters[static_cast<std::size_t>(node.value)];
    inputs.push_back(each);
    values.push_back(node.type == Type::kWhole
                         ? static_cast<Int>(value)
                         : from_real(node.type == Type::kFloat ? static_cast<float>(value) : value));
  }
  return Evaluator(graph, std::array{id}, inputs)(values)[0];
}

std::uint64_t threshold_for(const Graph& graph, const Mask& mask, std::span<const double> parameters) {
  if (mask.source.way == Mask::kPlane) return 0;
  const Int first = value_for(graph, mask.given, parameters);
  if (mask.source.way == Mask::kChance) return to_real(first) > 0 ? threshold_of(std::min(to_real(first), 1.0)) : 0;
  int same = 0;
  for (int other = kRandomSteps; other - same > 1;) {
    const int middle = (same + other) / 2;
    (value_for(graph, mask.given, parameters, std::ldexp(middle, -24)) == first ? same : other) = middle;
  }
  return same + 1;
}

}  // namespace halocell::ir
