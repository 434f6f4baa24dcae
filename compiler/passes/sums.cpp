// Finds the sums over neighbourhoods, however they were spelled, and the faults that cannot happen.
#include <algorithm>
#include <bit>
#include <ranges>
#include <set>
#include <utility>

#include "compiler/ir/evaluate.hpp"
#include "compiler/ir/weighted_shapes.hpp"
#include "compiler/passes/passes.hpp"
#include "compiler/passes/values.hpp"

namespace halocell::ir {
namespace {

class SumFinder {
 public:
  SumFinder(Graph& graph, std::span<const Id> roots) : graph_(graph), order_(graph.needed(roots)) {
    for (const Id root : roots) uses_[root] += 2;
    for (const Id id : order_) {
      for (const Id operand : graph[id].operands) ++uses_[operand];
    }
    // From the top, so that only what is still needed is made.
    wanted_.insert(roots.begin(), roots.end());
    for (const Id id : std::views::reverse(order_)) {
      if (!wanted_.contains(id) || is_of_one_cell(id)) continue;
      const std::vector<Id> operands = graph[id].operands;
      if (!terms_of(id)) {
        wanted_.insert(operands.begin(), operands.end());
        continue;
      }
      for (const auto& term : (flat_[id] = flattened(id)).weights) wanted_.insert(term.first);
    }
    for (const Id id : wanted_) images_[id] = image_of(id);
  }

  Id operator()(Id root) const { return images_.at(root); }

 private:
  struct Terms {
    Int constant = 0;
    std::map<Id, Int> weights = {};
  };

  bool is_of_one_cell(Id id) const {
    const Facts& facts = graph_.facts(id);
    return facts.cell && graph_[id].type == Type::kWhole && (facts.sources & (kOnPlace | kOnResidue | kOnChance)) == 0;
  }

  std::optional<Terms> terms_of(Id id) const {
    constexpr Range kModest{-(Int{1} << 40), Int{1} << 40};
    const Node& node = graph_[id];
    if (node.type != Type::kWhole || graph_.is_uniform(id) || !kModest.contains(graph_.range(id))) return std::nullopt;
    const std::vector<Id>& in = node.operands;
    const auto is_constant = [&](std::size_t i) { return graph_.is_constant(in[i]); };
    if (node.op == Op::kAdd || node.op == Op::kSubtract) {
      Terms terms{0, {{in[0], 1}}};
      terms.weights[in[1]] += node.op == Op::kAdd ? 1 : -1;
      return terms;
    }
    if (node.op == Op::kMultiply && is_constant(1)) return Terms{0, {{in[0], graph_[in[1]].value}}};
    if (node.op == Op::kSelect && is_constant(1) && is_constant(2))
      return Terms{graph_[in[2]].value, {{in[0], graph_[in[1]].value - graph_[in[2]].value}}};
    return std::nullopt;
  }

  /// A partial sum that has other uses stays whole.
  Terms flattened(Id root) const {
    Terms all;
    for (std::map<Id, Int> open{{root, 1}}; !open.empty();) {
      const auto [id, weight] = *open.rbegin();
      open.erase(id);
      const bool opens = id == root || uses_.at(id) == 1 || is_of_one_cell(id);
      if (graph_.is_constant(id)) {
        all.constant += weight * graph_[id].value;
      } else if (const std::optional<Terms> terms = opens ? terms_of(id) : std::nullopt) {
        all.constant += weight * terms->constant;
        for (const auto& [inner, times] : terms->weights) open[inner] += weight * times;
      } else if (weight != 0) {
        all.weights[id] = weight;
      }
    }
    return all;
  }

  Id at_origin(Id id) {
    return rewritten(graph_, std::array{id}, [&](Id each) {
      Node node = graph_[each];
      if (std::exchange(node.offset, {}) == Offset{}) return each;
      return graph_.input(node, Range(graph_.range(each)));
    })[0];
  }

  void add_sums(Id of_one_cell, std::map<Offset, Int> weights, Terms& terms) {
    // A row with no gap in its middle can be summed once for all the rows.
    constexpr std::size_t kSmallestFilled = 8;
    if (weights.size() >= kSmallestFilled && weights.contains({1}) && weights[{1}] == weights[{-1}]) {
      terms.weights[of_one_cell] += weights[{}] - weights[{1}];
      weights[{}] = weights[{1}];
    }
    for (const auto& [weight, shape] : shapes_by_weight({weights.begin(), weights.end()}))
      terms.weights[graph_.sum(of_one_cell, shape)] += weight;
  }

  Id linear(const Terms& flat) {
    Terms terms{flat.constant};
    std::map<Id, std::map<Offset, Int>> by_formula;
    for (const auto& [id, weight] : flat.weights) {
      if (is_of_one_cell(id)) {
        by_formula[at_origin(id)][*graph_.facts(id).cell] += weight;
      } else {
        terms.weights[images_.at(id)] += weight;
      }
    }
    for (const auto& [formula, weights] : by_formula) add_sums(formula, weights, terms);
    std::erase_if(terms.weights, [](const auto& term) { return term.second == 0; });
    if (terms.constant == 0 && terms.weights.size() == 1 && terms.weights.begin()->second == 1)
      return terms.weights.begin()->first;
    Node node{Op::kLinear, Type::kWhole, terms.constant};
    for (const auto& [id, weight] : terms.weights)
      node.operands.insert(node.operands.end(), {id, graph_.whole(weight)});
    return node.operands.empty() ? graph_.whole(terms.constant) : graph_.make(std::move(node));
  }

  Id image_of(Id id) {
    graph_.set_line(graph_.facts(id).line);
    if (is_of_one_cell(id)) {
      const Offset cell = *graph_.facts(id).cell;
      const Id formula = at_origin(id);
      return graph_.sum(formula, {cell});
    }
    if (const auto flat = flat_.find(id); flat != flat_.end()) return linear(flat->second);
    std::vector<Id> operands = graph_[id].operands;
    for (Id& operand : operands) operand = images_.at(operand);
    return graph_.rebuilt(id, std::move(operands));
  }

  Graph& graph_;
  std::vector<Id> order_;
  std::unordered_map<Id, int> uses_;
  std::set<Id> wanted_;
  std::unordered_map<Id, Terms> flat_;
  std::unordered_map<Id, Id> images_;
};

}  // namespace

void gather_sums(Formulas& formulas) {
  std::vector<Id> roots = formulas.roots();
  const SumFinder image_of(formulas.graph, roots);
  for (Id& root : roots) root = image_of(root);
  formulas.set_roots(roots);
}

void drop_impossible_faults(Formulas& formulas) {
  // A deeper cut knows more, but may have no room left for what counts.
  for (const double max_cases : {64, 1024, 32768}) {
    Values values(formulas.graph, max_cases);
    for (Phase& phase : formulas.phases)
      std::erase_if(phase.faults, [&](const Fault& fault) { return values.of(fault.condition)->back() == 0; });
  }
}

}  // namespace halocell::ir
