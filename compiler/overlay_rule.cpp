#include "compiler/overlay_rule.hpp"

#include <random>

#include "base/error.hpp"
#include "compiler/bitblast/blaster.hpp"
#include "compiler/bitblast/plain_circuit.hpp"
#include "compiler/ir/evaluate.hpp"
#include "compiler/ir/lowering.hpp"
#include "compiler/logic/truth_table.hpp"

namespace halocell {

ir::Expression OverlayInputs::value(std::size_t number) {
  return {&formulas_.graph, formulas_.graph.input({ir::Op::kRead, ir::Type::kWhole, number}, formulas_.values[number])};
}

ir::Expression OverlayInputs::answer(const OverlayQuery& query) {
  const auto number = static_cast<std::size_t>(std::ranges::find(queries_, query) - queries_.begin());
  if (number == queries_.size()) {
    queries_.push_back(query);
    formulas_.values.push_back({0, 1});
  }
  return value(1 + number);
}

std::vector<ir::Id> OverlayInputs::leaves() {
  std::vector<ir::Id> ids(formulas_.values.size());
  for (std::size_t i = 0; i < ids.size(); ++i) ids[i] = value(i).id;
  return ids;
}

struct OverlayRule::Decision {
  explicit Decision(const Kind& kind)
      : inputs(kind.states), root{kind.update(inputs).id}, evaluate(inputs.formulas().graph, root, inputs.leaves()) {}

  OverlayInputs inputs;
  std::array<ir::Id, 1> root;
  ir::Evaluator evaluate;
};

OverlayRule::OverlayRule(std::string name, Kind kind, RulePointer plain, std::vector<Offset> neighbours)
    : name_(std::move(name)),
      kind_(std::move(kind)),
      plain_(std::move(plain)),
      neighbours_(std::move(neighbours)),
      decision_(std::make_shared<const Decision>(kind_)) {}

State OverlayRule::next(const Neighbourhood& cells) const {
  StateMask seen = 1U << cells(0, 0);
  for (const Offset& cell : neighbours_) seen |= 1U << cells(cell);
  thread_local std::vector<ir::Int> values;
  values.assign(1, cells(0, 0));
  for (const auto& [kind, states] : decision_->inputs.queries()) {
    if (kind == OverlayQuery::kSees) {
      values.push_back((seen & states) != 0 ? 1 : 0);
      continue;
    }
    std::array<State, 9> alive{};
    for (int i = 0; i < 9; ++i) alive[i] = states >> cells(i % 3 - 1, i / 3 - 1) & 1;
    values.push_back(plain_->next(Neighbourhood(&alive[4], 3)));
  }
  return static_cast<State>(decision_->evaluate.in_place(values).front());
}

Lowering OverlayRule::lower() const {
  const std::vector<OverlayQuery>& queries = decision_->inputs.queries();
  RowBuilder builder;
  Streaming streaming;
  std::vector<UniformBit> uniforms;
  Blaster blaster(decision_->inputs.formulas(), decision_->root, builder, streaming, uniforms);
  const Circuit decision = circuit_of(builder.finish(blaster.bits_of(decision_->root.front(), planes()), 0),
                                      planes() + static_cast<int>(queries.size()));
  StencilCircuit circuit = overlay_circuit(plain_->lowering().circuit(), neighbours_, states(), queries, decision);
  check(circuit);
  return {std::move(circuit)};
}

/// The whole table is far too long, and each part has been verified on its own. A sample checks how they are joined.
void OverlayRule::check(const StencilCircuit& circuit) const {
  constexpr std::size_t kSampledCases = 1 << 14;
  std::mt19937 random;  // NOLINT(*-random-generator-seed, cert-msc*)
  const auto any_state = [&] { return static_cast<State>(random() % states()); };
  TruthTable table(kSampledCases);
  for (Transition& transition : table) {
    // Among many states, some query or other would nearly always overrule the rest.
    const std::array<State, 4> few{0, any_state(), any_state(), any_state()};
    for (State& cell : transition.cells) cell = few[random() % few.size()];
    transition.next = next(Neighbourhood(&transition.cells[4], 3));
  }
  if (!std::ranges::equal(outputs_on(circuit, table), table, {}, {}, &Transition::next))
    throw Failure("the circuit made for {} does not match its definition", name());
}

}  // namespace halocell
