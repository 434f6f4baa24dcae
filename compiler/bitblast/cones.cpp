// The part of Blaster that tabulates a cone, the nodes between one node and a cut, and searches for its circuit.
#include <algorithm>
#include <set>

#include "base/error.hpp"
#include "compiler/bitblast/blaster.hpp"
#include "compiler/bitblast/plain_circuit.hpp"
#include "compiler/ir/evaluate.hpp"
#include "compiler/logic/candidate.hpp"
#include "compiler/logic/gate_search.hpp"
#include "compiler/logic/stages.hpp"

namespace halocell {
namespace {

constexpr double kMaxConeCases = 512;
constexpr std::size_t kMaxConeNodes = 256;
/// In steps of roughly a nanosecond: for one cone, and for all of a phase.
constexpr std::size_t kMaxConeSteps = 16'000'000;
constexpr std::size_t kMaxPhaseSteps = 150'000'000;

/// The fewest bits that tell the values apart, and plain binary where that is no more.
Number code_for(const std::vector<ir::Int>& values, RowBuilder& builder) {
  const auto [low, high] = std::ranges::minmax(values);
  Number number = constant_number(builder, low);
  if (low == high) return number;
  number.scale = high - low;
  for (const ir::Int value : values) {
    for (ir::Int other = value - low; other != 0;) {
      const ir::Int rest = number.scale % other;
      number.scale = other;
      other = rest;
    }
  }
  number.code.most = static_cast<int>((high - low) / number.scale);
  const int width = width_of({0, (high - low) / number.scale});
  if (low >= 0 && high >> width == 0) number = {{{}, static_cast<int>(high)}};
  number.code.bits.assign(width, builder.constant(false));
  return number;
}

bool meets(const Circuit& circuit, const Specification& specification) {
  for (std::size_t word = 0; word < specification.inputs.words(); ++word) {
    std::vector<std::uint64_t> inputs(circuit.inputs);
    for (int i = 0; i < circuit.inputs; ++i) inputs[i] = specification.inputs[i][word];
    const std::vector<std::uint64_t> outputs = circuit.evaluate(inputs);
    for (std::size_t i = 0; i < outputs.size(); ++i) {
      const Target& target = specification.outputs[i];
      if (((target.ones[word] & ~outputs[i]) | (target.zeros[word] & outputs[i])) != 0) return false;
    }
  }
  return true;
}

Circuit smallest_circuit(const Specification& specification, std::optional<Circuit> plain, Effort& effort) {
  constexpr std::size_t kMaxConeGates = 2000;
  const bool has_time = effort.spent() < kMaxPhaseSteps;
  std::vector<Circuit> candidates;
  if (plain) candidates.push_back(std::move(*plain));
  for (int tries = 0; tries < 3 && (candidates.empty() || (has_time && candidates.front().gates.size() > 1)); ++tries) {
    const std::size_t most = candidates.empty() ? kMaxConeGates : candidates.front().gates.size() + 4;
    if (std::optional<Circuit> circuit = synthesise(specification, most, effort))
      candidates.push_back(std::move(*circuit));
  }
  if (candidates.empty()) throw ir::Obstacle{0, "needs too many gates"};
  for (Circuit& each : candidates) {
    const std::size_t gates = each.gates.size();
    const std::size_t steps = std::min(gates * gates * 200'000, kMaxConeSteps) / candidates.size();
    if (has_time && gates > 1) each = resubstituted(each, specification, steps, effort);
  }
  Circuit best = std::ranges::min(candidates, {}, [](const Circuit& each) { return each.gates.size(); });
  if (!meets(best, specification)) throw Failure("a circuit does not match its truth table");
  return best;
}

}  // namespace

ir::Cut Blaster::cut_of(ir::Id id) const {
  std::map<ir::Id, int> uses_within{{id, uses_.at(id)}};
  std::map<ir::Id, ir::Cut> cuts;
  while (!uses_within.empty() && cuts.size() < kMaxConeNodes) {
    const auto [each, uses] = *uses_within.rbegin();
    uses_within.erase(each);
    const ir::Op op = graph_[each].op;
    if (uses < uses_.at(each) || graph_.is_uniform(each) || op < ir::Op::kAdd || op == ir::Op::kSum) continue;
    cuts[each];
    for (const ir::Id operand : graph_[each].operands) ++uses_within[operand];
  }
  for (auto& [each, cut] : cuts) {
    cut = ir::joined_cut(graph_, each, kMaxConeCases,
                         [&](ir::Id operand) { return cuts.contains(operand) ? cuts.at(operand) : ir::Cut{operand}; });
  }
  // A sum of many terms is best left to adders.
  const bool adds_up = graph_[id].op == ir::Op::kLinear && cuts[id].size() > 4;
  return adds_up || cuts[id] == ir::Cut{id} ? ir::Cut{} : cuts[id];
}

std::optional<Circuit> Blaster::plain_circuit(ir::Id id, const ir::Cut& cut, const Number& like) const {
  RowBuilder scratch;
  Numbers numbers;
  int inputs = 0;
  for (const ir::Id leaf : cut) {
    for (Signal& bit : (numbers[leaf] = numbers_.at(leaf)).code.bits) bit = scratch.add({Operation::kPlane, inputs++});
  }
  try {
    for (const ir::Id each : graph_.needed(std::array{id}, cut)) {
      if (numbers.contains(each)) continue;
      numbers[each] =
          graph_.is_constant(each) ? constant_number(scratch, graph_[each].value) : operation(each, numbers, scratch);
    }
  } catch (const ir::Obstacle&) {
    return std::nullopt;
  }
  const Number& made = numbers.at(id);
  if (made.scale % like.scale != 0 || (made.base - like.base) % like.scale != 0) return std::nullopt;
  const Number code{made.code, (made.base - like.base) / like.scale, made.scale / like.scale};
  return circuit_of(scratch.finish(in_binary(code, static_cast<int>(like.code.bits.size())), 0), inputs);
}

Number Blaster::searched(ir::Id id, const ir::Cut& cut) {
  Signals signals;
  for (const ir::Id leaf : cut) std::ranges::copy(numbers_.at(leaf).code.bits, std::back_inserter(signals));
  if (signals.size() > kMaxCandidates / 2) throw ir::Obstacle{0, "needs too many gates"};
  std::vector<std::uint64_t> inputs;
  std::vector<ir::Int> results;
  ir::Evaluator evaluate(graph_, std::array{id}, cut);
  values_.for_each_case(cut, [&](std::span<const ir::Int> leaves) {
    std::uint64_t bits = 0;
    for (std::size_t i = cut.size(); i-- > 0;) {
      const Number& leaf = numbers_.at(cut[i]);
      const ir::Int code = (leaves[i] - leaf.base) / leaf.scale;
      if (code < 0 || code > leaf.code.most || leaf.value_of(static_cast<int>(code)) != leaves[i]) return;
      bits = bits << leaf.code.bits.size() | static_cast<std::uint64_t>(code);
    }
    inputs.push_back(bits);
    results.push_back(evaluate(leaves)[0]);
  });
  Number number = code_for(results, builder_);
  if (number.code.most == 0) return number;
  std::vector<unsigned> outputs(results.size());
  std::ranges::transform(results, outputs.begin(),
                         [&](ir::Int value) { return static_cast<unsigned>((value - number.base) / number.scale); });

  const auto count = static_cast<int>(signals.size());
  Circuit& circuit = found_[{inputs, outputs}];
  if (circuit.inputs != count || circuit.outputs.size() != number.code.bits.size()) {
    circuit = smallest_circuit(specify(inputs, count, outputs, static_cast<int>(number.code.bits.size())),
                               plain_circuit(id, cut, number), effort_);
  }
  for (const auto& [table, in] : circuit.gates)
    signals.push_back(gate(table, signals[in[0]], signals[in[1]], signals[in[2]]));
  std::ranges::transform(circuit.outputs, number.code.bits.begin(), [&](int output) { return signals[output]; });
  return number;
}

}  // namespace halocell
