#include "rules/circuit.hpp"

#include <numeric>

namespace halocell {
namespace {

std::vector<bool> needed_signals(const Circuit& circuit) {
  std::vector<bool> needed(circuit.inputs + circuit.gates.size());
  for (const int output : circuit.outputs) needed[output] = true;
  for (std::size_t g = circuit.gates.size(); g-- > 0;) {
    const Gate& gate = circuit.gates[g];
    for (int k = 0; k < 3; ++k) {
      if (needed[circuit.inputs + g] && gate.depends_on(k)) needed[gate.operands[k]] = true;
    }
  }
  return needed;
}

Circuit pruned(const Circuit& circuit) {
  const std::vector<bool> needed = needed_signals(circuit);
  std::vector<int> renamed(needed.size());  // A dropped gate that is named but ignored becomes input 0.
  std::iota(renamed.begin(), renamed.begin() + circuit.inputs, 0);
  Circuit result{circuit.inputs, {}, {}};
  for (std::size_t g = 0; g < circuit.gates.size(); ++g) {
    if (!needed[circuit.inputs + g]) continue;
    const auto& [table, in] = circuit.gates[g];
    renamed[circuit.inputs + g] = result.add(table, renamed[in[0]], renamed[in[1]], renamed[in[2]]);
  }
  for (const int output : circuit.outputs) result.outputs.push_back(renamed[output]);
  return result;
}

}  // namespace

std::uint64_t Gate::apply(std::uint64_t a, std::uint64_t b, std::uint64_t c) const {
  std::uint64_t result = 0;
  for (int m = 0; m < 8; ++m) {
    if (table >> m & 1) result |= (m & 4 ? a : ~a) & (m & 2 ? b : ~b) & (m & 1 ? c : ~c);
  }
  return result;
}

bool Gate::depends_on(int operand) const {
  constexpr std::array kWhereZero{0x0F, 0x33, 0x55};
  return ((table ^ table >> (4 >> operand)) & kWhereZero[operand]) != 0;
}

int Circuit::add(std::uint8_t table, int a, int b, int c) {
  gates.push_back({table, {a, b, c}});
  return inputs + static_cast<int>(gates.size()) - 1;
}

std::vector<std::uint64_t> Circuit::evaluate(std::vector<std::uint64_t> signals) const {
  for (const Gate& gate : gates) {
    const auto& [a, b, c] = gate.operands;
    signals.push_back(gate.apply(signals[a], signals[b], signals[c]));
  }
  std::vector<std::uint64_t> values;
  values.reserve(outputs.size());
  for (const int output : outputs) values.push_back(signals[output]);
  return values;
}

std::vector<std::uint64_t> StencilCircuit::evaluate(const std::vector<std::uint64_t>& cells) const {
  std::vector<std::uint64_t> carried_signals;
  for (int y = 0; y < 3; ++y) {
    std::vector<std::uint64_t> taps(row.inputs);
    for (int tap = 0; tap < row.inputs; ++tap) taps[tap] = cells[9 * (tap / 3) + 3 * y + tap % 3];
    for (const std::uint64_t value : row.evaluate(taps)) carried_signals.push_back(value);
  }
  return column.evaluate(carried_signals);
}

StencilCircuit pruned(StencilCircuit circuit) {
  circuit.column = pruned(circuit.column);
  const std::vector<bool> needed = needed_signals(circuit.column);
  for (int signal = 0; signal < circuit.carried(); ++signal) {
    const auto needed_in = [&](StencilCircuit::Row row) { return needed[circuit.column_input(row, signal)]; };
    if (!needed_in(StencilCircuit::kAbove) && !needed_in(StencilCircuit::kMiddle) &&
        !needed_in(StencilCircuit::kBelow)) {
      circuit.row.outputs[signal] = StencilCircuit::kCentre;
    }
  }
  circuit.row = pruned(circuit.row);
  return circuit;
}

}  // namespace halocell
