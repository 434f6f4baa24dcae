#include "compiler/logic/two_input_circuit.hpp"

#include <algorithm>
#include <bit>
#include <map>
#include <optional>
#include <utility>

#include "base/error.hpp"
#include "compiler/logic/candidate.hpp"
#include "compiler/logic/circuit_cost.hpp"
#include "compiler/logic/searched_once.hpp"
#include "compiler/logic/stage_cases.hpp"
#include "compiler/logic/stages.hpp"

namespace halocell {
namespace {

constexpr std::uint8_t kXor = 0x3C;

/// A signal of a circuit, or its negation.
struct Literal {
  int signal = 0;
  bool negated = false;
};

/// Writes gates out as kernels do, by expanding each on its first operand, and makes each distinct term once.
class Splitter {
 public:
  explicit Splitter(const Circuit& circuit) : to_{circuit.inputs, {}, {}}, literals_(circuit.inputs) {
    for (int s = 0; s < circuit.inputs; ++s) literals_[s].signal = s;
    for (const Gate& gate : circuit.gates) literals_.push_back(expanded(gate.table, gate.operands));
    for (const int output : circuit.outputs) {
      const Literal literal = literals_[output];
      to_.outputs.push_back(literal.negated ? add(Gate::kFirst, literal, literal).signal : literal.signal);
    }
  }

  Circuit take() { return std::move(to_); }

 private:
  Literal expanded(unsigned table, std::span<const int> operands) {
    const unsigned half = 1U << (operands.size() - 1);
    const unsigned always = (1U << half) - 1;
    const unsigned if_clear = table & always;
    const unsigned if_set = table >> half;
    const Literal first = literals_[operands.front()];
    const auto rest = [&](unsigned part) { return expanded(part, operands.subspan(1)); };
    const auto is_constant = [&](unsigned part) { return part == 0 || part == always; };
    if (is_constant(if_set) && is_constant(if_clear)) {
      if (if_set == if_clear) return add(if_set != 0 ? 0xFF : 0, first, first);
      return {first.signal, first.negated != (if_set == 0)};
    }
    if (if_set == if_clear) return rest(if_set);
    if (is_constant(if_set)) return add(if_set != 0 ? 0xFC : 0x0C, first, rest(if_clear));
    if (is_constant(if_clear)) return add(if_clear != 0 ? 0xCF : 0xC0, first, rest(if_set));
    const Literal clear = rest(if_clear);
    return add(kXor, clear, (if_set ^ if_clear) == always ? first : add(0xC0, first, rest(if_set ^ if_clear)));
  }

  Literal add(std::uint8_t table, Literal a, Literal b) {
    const auto value = [](int k, Literal literal) { return Gate::kOperands[k] ^ (literal.negated ? 0xFFU : 0U); };
    table = static_cast<std::uint8_t>(Gate{table, {}}.apply(value(0, a), value(1, b), 0));
    const auto [entry, is_new] = known_.try_emplace({table, a.signal, b.signal});
    if (is_new) entry->second = to_.add(table, a.signal, b.signal, a.signal);
    return {entry->second};
  }

  Circuit to_;
  std::vector<Literal> literals_;
  std::map<std::array<int, 3>, int> known_;
};

/// `stage` has two-input gates. The walk sees only the `usable` inputs. A second one minds the estimate, if there is
/// one.
Circuit shrunk(const Circuit& stage, const std::vector<bool>& usable, InputCases cases, Effort& effort,
               const Estimate& estimate = {}) {
  // A walk takes up to about a fiftieth of a second.
  constexpr std::size_t kStepsBySquaredGate = 20'000;
  constexpr std::size_t kMaxStageSteps = 20'000'000;
  if (cases.empty() || stage.gates.size() < 2) return stage;
  shuffle(cases, effort);
  const InputCases outputs = outputs_in(stage, cases);
  const std::vector<unsigned> wanted(outputs.begin(), outputs.end());
  Circuit read{stage.inputs, {}, {}};
  std::vector<int> renamed(stage.inputs);
  for (int s = 0; s < stage.inputs; ++s) {
    if (!usable[s]) continue;
    renamed[s] = static_cast<int>(read.outputs.size());
    read.outputs.push_back(s);
  }
  const auto inputs = static_cast<int>(read.outputs.size());
  if (inputs == 0) return stage;
  const Specification specification =
      specify(outputs_in(read, cases), inputs, wanted, static_cast<int>(stage.outputs.size()));
  const std::size_t steps = std::min(kStepsBySquaredGate * stage.gates.size() * stage.gates.size(), kMaxStageSteps);
  const auto as_stage = [&](const Circuit& circuit) { return rewired(circuit, read.outputs, stage.inputs); };
  Circuit found = resubstituted_in_pairs(rewired(stage, renamed, inputs), specification, steps, effort);
  if (found.gates.size() == stage.gates.size()) found = rewired(stage, renamed, inputs);
  if (estimate) {
    found = resubstituted_in_pairs(found, specification, steps, effort,
                                   [&](const Circuit& circuit) { return estimate(as_stage(circuit)); });
  }
  found = as_stage(found);
  if (outputs_in(found, cases) != outputs) throw Failure("a circuit of two-input gates does not match its rule");
  return found;
}

/// The column may also read what the middle row has worked out on its way, such as the sum of a cell's two sides.
StencilCircuit with_shrunk_column(const StencilCircuit& circuit, Effort& effort) {
  StencilCircuit wider = circuit;
  for (int s = circuit.row.inputs; s < circuit.row.inputs + std::ssize(circuit.row.gates); ++s) {
    if (std::ranges::count(circuit.row.outputs, s) == 0 && 3 * (wider.carried() + 1) <= kMaxStageInputs)
      wider.row.outputs.push_back(s);
  }
  std::vector<int> inputs(circuit.column.inputs);
  for (int s = 0; s < circuit.column.inputs; ++s)
    inputs[s] = s / circuit.carried() * wider.carried() + s % circuit.carried();
  wider.column = rewired(circuit.column, inputs, 3 * wider.carried());
  std::vector<bool> usable = needed_signals(wider.column);
  for (int s = circuit.carried(); s < wider.carried(); ++s)
    usable[wider.column_input(StencilCircuit::kMiddle, s)] = true;
  if (column_cases(wider, usable).empty()) usable = needed_signals(wider.column);
  // A core holds only so many instructions that wait for others, so a long path leaves its units idle.
  StencilCircuit trial = wider;
  const auto estimate = [&](const Circuit& column) {
    trial.column = column;
    const RuleCost cost = cost_of(trial);
    return 3 * cost.gates + cost.depth + cost.remembered_words;
  };
  wider.column = shrunk(wider.column, usable, column_cases(wider, usable), effort, estimate);
  return pruned(wider);
}

/// The terms of an expansion are then those of the two sides.
Circuit with_centres_first(Circuit row) {
  for (Gate& gate : row.gates) {
    if (gate.operands[1] >= row.inputs || gate.operands[1] % 3 != StencilCircuit::kCentre) continue;
    gate.table = static_cast<std::uint8_t>(gate.apply(Gate::kOperands[1], Gate::kOperands[0], Gate::kOperands[2]));
    std::swap(gate.operands[0], gate.operands[1]);
  }
  return row;
}

/// Negates each signal that is 1 where all cells are 0. No gate then gives 1 for two zeros, which leaves just those
/// that are one instruction. `negated` tells that of each input, and the result of each output.
std::vector<bool> normalise(Circuit& stage, std::vector<bool> negated) {
  for (Gate& gate : stage.gates) {
    const auto value = [&](int k) { return Gate::kOperands[k] ^ (negated[gate.operands[k]] ? 0xFFU : 0U); };
    const auto table = static_cast<std::uint8_t>(gate.apply(value(0), value(1), value(2)));
    negated.push_back((table & 1) != 0);
    gate.table = negated.back() ? ~table : table;
  }
  std::vector<bool> outputs(stage.outputs.size());
  for (std::size_t i = 0; i < outputs.size(); ++i) outputs[i] = negated[stage.outputs[i]];
  return outputs;
}

StencilCircuit normalised(StencilCircuit circuit) {
  std::vector<bool> signals(circuit.planes());
  for (const bool negated : normalise(circuit.cell, signals)) signals.push_back(negated);
  std::vector<bool> taps;
  for (const bool negated : signals) taps.insert(taps.end(), 3, negated);
  const std::vector<bool> carried = normalise(circuit.row, taps);
  std::vector<bool> rows;
  for (int row = 0; row < 3; ++row) rows.insert(rows.end(), carried.begin(), carried.end());
  const std::vector<bool> planes = normalise(circuit.column, rows);
  for (std::size_t p = 0; p < planes.size(); ++p) {
    int& output = circuit.column.outputs[p];
    if (planes[p]) output = circuit.column.add(Gate::kNotFirst, output, output, output);
  }
  return circuit;
}

std::optional<StencilCircuit> searched(const StencilCircuit& circuit) {
  // Another order of gates can spill more registers, which outweighs a smaller saving.
  constexpr double kWorthwhile = 0.92;
  if (circuit.planes() > std::countr_zero(kMaxStageCases)) return std::nullopt;
  StencilCircuit found{Splitter(with_centres_first(circuit.row)).take(), Splitter(circuit.column).take(),
                       Splitter(circuit.cell).take()};
  found.cell.inputs = circuit.planes();
  const int plain_gates = found.gates();
  Effort effort;
  found = with_shrunk_column(pruned(found), effort);
  found.row = shrunk(found.row, needed_signals(found.row), row_cases(found), effort);
  found.cell = shrunk(found.cell, std::vector(found.planes(), true), cell_cases(found), effort);
  if (found.gates() > kWorthwhile * plain_gates) return std::nullopt;
  return pruned(normalised(found));
}

}  // namespace

const StencilCircuit* two_input_circuit(const StencilCircuit& circuit) { return searched_once<searched>(circuit); }

}  // namespace halocell
