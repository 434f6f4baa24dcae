#include "compiler/compile.hpp"

#include "compiler/ir/evaluate.hpp"
#include "compiler/ir/rule.hpp"
#include "compiler/logic/rule_compiler.hpp"
#include "compiler/logic/truth_table.hpp"

namespace halocell {
namespace {

/// One synchronous phase on 3 x 3 cells of up to 8 planes, as a rule of states that the circuit search can tabulate.
class TabulatedRule final : public Rule {
 public:
  explicit TabulatedRule(const ir::Formulas& formulas)
      : formulas_(formulas), graph_(formulas.graph), roots_(formulas.roots()) {
    for (const ir::Id id : graph_.needed(roots_)) {
      if (graph_[id].op == ir::Op::kRead) leaves_.push_back(id);
      if (graph_[id].op == ir::Op::kSum) sums_.push_back(id);
    }
    int planes = 0;
    for (const ir::Range& range : formulas.values) planes += ir::planes_of(range);
    const bool is_dense = formulas.values.size() == 1 && formulas.values[0].low == 0 && planes > 1;
    states_ = is_dense ? static_cast<int>(formulas.values[0].high) + 1 : 1 << planes;

    std::vector<ir::Id> shown(sums_.size());
    std::ranges::transform(sums_, shown.begin(), [&](ir::Id sum) { return graph_[sum].operands.front(); });
    ir::Evaluator show(graph_, shown, leaves_);
    for (int state = 0; state < states_; ++state) {
      const std::span<const ir::Int> values = show(own_.emplace_back(reads_in(state)));
      shown_.emplace_back(values.begin(), values.end());
    }
    leaves_.insert(leaves_.end(), sums_.begin(), sums_.end());
    evaluate_.emplace(graph_, roots_, leaves_);
  }

  std::string name() const override { return "a rule in C++"; }
  int states() const override { return states_; }
  int dimensions() const override { return 2; }
  int reach() const override { return 1; }

  State next(const Neighbourhood& cells) const override {
    std::vector<ir::Int> leaves = own_[cells(0, 0)];
    for (std::size_t i = 0; i < sums_.size(); ++i) {
      ir::Int& sum = leaves.emplace_back();
      for (const Offset& offset : graph_.shape(graph_[sums_[i]])) sum += shown_[cells(offset)][i];
    }
    const std::span<const ir::Int> values = (*evaluate_)(leaves);
    ir::Int state = 0;
    for (std::size_t i = values.size(); i-- > 0;) {
      const int planes = ir::planes_of(formulas_.values[i]);
      state = state << planes | (values[i] & ((1 << planes) - 1));
    }
    return static_cast<State>(state);
  }

  Lowering lower() const override {
    Dependence dependence;
    for (const ir::Id sum : sums_)
      std::ranges::copy(graph_.shape(graph_[sum]), std::back_inserter(dependence.neighbours));
    std::ranges::sort(dependence.neighbours);
    dependence.neighbours.erase(std::ranges::unique(dependence.neighbours).begin(), dependence.neighbours.end());
    std::erase(dependence.neighbours, Offset{});
    std::map<std::vector<ir::Int>, int> classes;
    for (const std::vector<ir::Int>& values : shown_)
      dependence.class_of_state.push_back(classes.emplace(values, classes.size()).first->second);
    // A larger table takes longer to search than it gains.
    constexpr double kMaxTabulated = 1 << 16;
    std::optional<StencilCircuit> circuit =
        count_transitions(dependence) <= kMaxTabulated ? compile_circuit(*this, dependence) : std::nullopt;
    return circuit ? Lowering{std::move(*circuit)} : Lowering{ir::Obstacle{}};
  }

 private:
  /// Planes that spell no value count as 0.
  std::vector<ir::Int> reads_in(int state) const {
    std::vector<ir::Int> values;
    for (const ir::Range& range : formulas_.values) {
      const ir::Int value = ir::value_of_planes(range, state);
      values.push_back(value <= range.high ? value : 0);
      state >>= ir::planes_of(range);
    }
    std::vector<ir::Int> reads(leaves_.size());
    std::ranges::transform(leaves_, reads.begin(),
                           [&](ir::Id read) { return values[static_cast<std::size_t>(graph_[read].value)]; });
    return reads;
  }

  const ir::Formulas& formulas_;
  const ir::Graph& graph_;
  std::vector<ir::Id> roots_;
  std::vector<ir::Id> leaves_;
  std::vector<ir::Id> sums_;
  int states_ = 2;
  /// For each state: the cell's own reads, and what it adds to each sum.
  std::vector<std::vector<ir::Int>> own_;
  std::vector<std::vector<ir::Int>> shown_;
  mutable std::optional<ir::Evaluator> evaluate_;
};

/// What the formulas of a rule with one synchronous phase and no fault depend on. For any other, everything.
unsigned sources_of_plain_rule(const ir::Formulas& formulas) {
  const ir::Phase& phase = formulas.phases.front();
  if (formulas.phases.size() > 1 || phase.scheme.kind != Scheme::kSynchronous || !phase.faults.empty()) return ~0U;
  unsigned sources = ir::kOnCells;
  for (const ir::Id value : phase.next) sources |= formulas.graph.facts(value).sources;
  return sources;
}

/// Sums make fewer cases to try, but hide that counts of the same neighbours exclude each other.
std::vector<ir::Mask> gather_and_enumerate(ir::Formulas& formulas) {
  ir::Formulas ungathered = formulas;
  try {
    ir::gather_sums(formulas);
    return ir::enumerate_reals(formulas);
  } catch (const ir::Obstacle&) {
    formulas = std::move(ungathered);
  }
  std::vector<ir::Mask> masks = ir::enumerate_reals(formulas);
  ir::gather_sums(formulas);
  return masks;
}

}  // namespace

Lowering compile_formulas(ir::Formulas formulas, std::span<const int> radii, int reach) {
  ir::drop_impossible_faults(formulas);
  std::vector<ir::Mask> masks = gather_and_enumerate(formulas);
  ir::drop_impossible_faults(formulas);
  const unsigned sources = sources_of_plain_rule(formulas);
  StagedProgram staged = staged_program(formulas, std::move(masks), radii, reach);

  if (sources == ir::kOnCells && formulas.dimensions == 2 && staged.planes <= 8) {
    Lowering searched = TabulatedRule(formulas).lower();
    // That kernel does more with a gate.
    const auto* circuit = std::get_if<StencilCircuit>(&searched.form);
    if (circuit != nullptr && circuit->gates() <= staged.gates * 5 / 4 + 2) return searched;
  }
  const RowProgram& rows = staged.stages.front().rows;
  if ((sources & ~ir::kOnEdges) == ir::kOnCells && rows.count(Operation::kRemembered) > 0)
    return {rows, formulas.dimensions == 2 ? "running sums" : "streamed"};
  return {std::move(staged)};
}

}  // namespace halocell
