#include "compiler/compile.hpp"

#include "compiler/bitblast/streamed_program.hpp"
#include "compiler/ir/rule.hpp"
#include "compiler/ir/transition.hpp"
#include "compiler/logic/rule_compiler.hpp"
#include "compiler/logic/truth_table.hpp"

namespace halocell {
namespace {

/// One synchronous phase on 3 x 3 cells of up to 8 planes, as a rule of states that the circuit search can tabulate.
class TabulatedRule final : public Rule {
 public:
  explicit TabulatedRule(const ir::Formulas& formulas) : transition_(formulas) {}

  std::string name() const override { return "a rule in formulas"; }
  int states() const override { return transition_.states(); }
  int dimensions() const override { return 2; }
  int reach() const override { return 1; }
  State next(const Neighbourhood& cells) const override { return transition_.next(cells); }

  Lowering lower() const override {
    Dependence dependence{transition_.neighbours(), {}};
    std::map<std::vector<ir::Int>, int> classes;
    for (int state = 0; state < states(); ++state)
      dependence.class_of_state.push_back(classes.emplace(transition_.seen_as(state), classes.size()).first->second);
    // A larger table takes longer to search than it gains.
    constexpr double kMaxTabulated = 1 << 16;
    std::optional<StencilCircuit> circuit =
        count_transitions(dependence) <= kMaxTabulated ? compile_circuit(*this, dependence) : std::nullopt;
    return circuit ? Lowering{std::move(*circuit), Lowering::kTabulated} : Lowering{ir::Obstacle{}};
  }

 private:
  ir::Transition transition_;
};

/// Users are told of running sums, since their cost hardly grows with the radius.
Lowering as_streamed(RowProgram rows, const ir::Formulas& formulas) {
  const bool has_running_sums = formulas.dimensions == 2 &&
                                formulas.phases.front().scheme.kind == Scheme::kSynchronous &&
                                rows.count(Operation::kRemembered) > 0;
  return {std::move(rows), has_running_sums ? "running sums" : "streamed"};
}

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
    return as_streamed(streamed_program(formulas, 0, reach), formulas);
  return {std::move(staged)};
}

Lowering compile_states(ir::Formulas formulas, int chances, int reach) {
  ir::gather_sums(formulas);
  if (formulas.dimensions != 2 || reach > 1 || chances > 0 || sources_of_plain_rule(formulas) != ir::kOnCells) {
    // A compiler takes minutes over so many.
    constexpr int kMaxStreamedGates = 12'000;
    RowProgram rows = streamed_program(formulas, chances, reach);
    if (rows.count(Operation::kGate) > kMaxStreamedGates) throw ir::Obstacle{0, "needs too many gates"};
    return as_streamed(std::move(rows), formulas);
  }
  Lowering searched = TabulatedRule(formulas).lower();
  if (std::holds_alternative<StencilCircuit>(searched.form)) return searched;
  return {stencil_of(streamed_program(formulas, chances, reach))};
}

}  // namespace halocell
