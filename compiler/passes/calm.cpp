#include "compiler/passes/calm.hpp"

#include <set>
#include <unordered_map>

#include "compiler/ir/evaluate.hpp"

namespace halocell::ir {
namespace {

/// Folds a phase, for a cell with one of some values whose neighbours may each have any of them.
class CalmFolder {
 public:
  CalmFolder(Graph graph, std::span<const Int> values, Int own, std::span<const std::optional<double>> masks)
      : graph_(std::move(graph)), values_(values), own_(own), masks_(masks) {}

  bool keeps_cell(const Phase& phase) {
    const std::vector<Id> roots = rewritten(graph_, phase.roots(), [&](Id id) { return folded(id); });
    for (std::size_t i = 1; i < roots.size(); ++i) {
      const Node& node = graph_[roots[i]];
      const bool is_own = node.op == Op::kRead && node.value == Int{1} * i && node.offset == Offset{};
      if (!(i < phase.next.size() ? is_own : graph_.is(roots[i], 0))) return false;
    }
    return graph_.is(roots.front(), own_);
  }

 private:
  static constexpr std::size_t kMaxCases = 512;

  /// All that a node can be. If one neighbour settles it, they stand in the order of that one's values.
  struct Cases {
    std::vector<Int> values;
    std::optional<Offset> neighbour = {};
  };

  std::optional<Cases> cases_of(Id id) const {
    constexpr int kMaxListedRange = 16;
    if (graph_.is_constant(id)) return Cases{{graph_[id].value}};
    if (const auto found = known_.find(id); found != known_.end()) return found->second;
    if (graph_[id].type != Type::kWhole || graph_.range(id).count() > kMaxListedRange) return std::nullopt;
    Cases all;
    for (Int value = graph_.range(id).low; value <= graph_.range(id).high; ++value) all.values.push_back(value);
    return all;
  }

  std::optional<Cases> of_chance(const std::optional<Cases>& probability) const {
    const auto is_always = [&](auto holds) { return probability && std::ranges::all_of(probability->values, holds); };
    if (is_always([](Int bits) { return to_real(bits) <= 0; })) return Cases{{0}};
    return is_always([](Int bits) { return to_real(bits) >= 1; }) ? std::optional(Cases{{1}}) : std::nullopt;
  }

  std::optional<Cases> of_operation(const Node& node) const {
    std::vector<Cases> operands;
    std::set<std::optional<Offset>> settlers;
    std::size_t count = 1;
    for (const Id id : node.operands) {
      std::optional<Cases> each = cases_of(id);
      if (!each) return std::nullopt;
      if (each->values.size() > 1) settlers.insert(each->neighbour);
      count = std::min(count * each->values.size(), kMaxCases + 1);
      operands.push_back(std::move(*each));
    }
    Cases result{{}, settlers.size() == 1 ? *settlers.begin() : std::nullopt};
    if (result.neighbour) count = values_.size();
    if (count > kMaxCases) return std::nullopt;
    std::vector<Int> chosen(operands.size());
    for (std::size_t each = 0; each < count; ++each) {
      for (std::size_t i = 0, rest = each; i < operands.size(); ++i) {
        chosen[i] = operands[i].values[rest % operands[i].values.size()];
        if (!result.neighbour) rest /= operands[i].values.size();
      }
      const Int value = apply(graph_, node, chosen);
      if (result.neighbour || std::ranges::count(result.values, value) == 0) result.values.push_back(value);
    }
    return result;
  }

  std::optional<Cases> worked_out(const Node& node) const {
    if (node.op == Op::kRead && node.value == 0)
      return node.offset == Offset{} ? Cases{{own_}} : Cases{{values_.begin(), values_.end()}, node.offset};
    if (node.op == Op::kChance) return of_chance(cases_of(node.operands[1]));
    if (node.op == Op::kMask && node.value < std::ssize(masks_)) {
      const std::optional<double> probability = masks_[static_cast<std::size_t>(node.value)];
      return probability ? of_chance(Cases{{from_real(*probability)}}) : std::nullopt;
    }
    if (node.op == Op::kLess) {
      const Node& left = graph_[node.operands[0]];
      const Node& drawn = left.op == Op::kConvert && left.type != Type::kWhole ? graph_[left.operands[0]] : left;
      if (drawn.op == Op::kRandom) return of_chance(cases_of(node.operands[1]));
    }
    return node.op >= Op::kAdd ? of_operation(node) : std::nullopt;
  }

  Id folded(Id id) {
    const Node node = graph_[id];
    std::optional<Cases> cases = worked_out(node);
    if (!cases) return id;
    const Int first = cases->values.front();
    if (std::ranges::count(cases->values, first) == std::ssize(cases->values))
      return node.type == Type::kWhole ? graph_.whole(first) : graph_.real(node.type, to_real(first));
    known_[id] = std::move(*cases);
    return id;
  }

  Graph graph_;
  std::span<const Int> values_;
  Int own_;
  std::span<const std::optional<double>> masks_;
  std::unordered_map<Id, Cases> known_;
};

}  // namespace

std::vector<Int> calm_values(const Formulas& formulas, const Range& range, std::size_t most,
                             std::span<const std::optional<double>> masks) {
  constexpr Int kTried = 16;
  constexpr int kMaxCalmNodes = 20'000;
  const auto is_sum = [&](Id id) { return formulas.graph[id].op == Op::kSum; };
  const auto is_of_blocks = [](const Phase& phase) { return phase.scheme.kind == Scheme::kMargolus; };
  if (formulas.graph.size() > kMaxCalmNodes || std::ranges::any_of(formulas.phases, is_of_blocks) ||
      std::ranges::any_of(formulas.graph.needed(formulas.roots()), is_sum)) {
    return {};
  }
  std::vector<Int> values;
  const auto stays = [&](Int own) {
    return std::ranges::all_of(formulas.phases, [&](const Phase& phase) {
      return CalmFolder(formulas.graph, values, own, masks).keeps_cell(phase);
    });
  };
  // The highest often stands for "done".
  for (Int value = 0; value <= range.high && values.size() < most;
       value = value < kTried ? value + 1 : std::max(value + 1, range.high)) {
    values.insert(values.begin(), value);
    if (!std::ranges::all_of(values, stays)) values.erase(values.begin());
  }
  return values;
}

std::optional<int> period_in_time(const Formulas& formulas) {
  int period = 1;
  for (const Phase& phase : formulas.phases) period = phase.scheme.kind == Scheme::kMargolus ? 2 : period;
  for (const Id id : formulas.graph.needed(formulas.roots())) {
    const Node& node = formulas.graph[id];
    const bool is_of_time = (node.op == Op::kPlace || node.op == Op::kResidue) && node.value == kGeneration;
    if ((formulas.graph.facts(id).sources & kOnChance) != 0) return std::nullopt;
    if (is_of_time && (node.op == Op::kPlace || formulas.graph.range(id).high > 1)) return std::nullopt;
    period = is_of_time ? 2 : period;
  }
  return period;
}

}  // namespace halocell::ir
