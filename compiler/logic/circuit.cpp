#include "compiler/logic/circuit.hpp"

#include <algorithm>
#include <iterator>
#include <numeric>

namespace halocell {
namespace {

/// `renamed` gives the new number of each input that is needed.
Circuit pruned(const Circuit& circuit, std::vector<int> renamed, int inputs) {
  const std::vector<bool> needed = needed_signals(circuit);
  renamed.resize(needed.size());
  Circuit result{inputs, {}, {}};
  for (std::size_t g = 0; g < circuit.gates.size(); ++g) {
    if (!needed[circuit.inputs + g]) continue;
    const Gate& gate = circuit.gates[g];
    // An operand that is ignored would still hold a register, so it becomes one that is at hand anyway.
    int at_hand = inputs - 1;
    for (int k = 0; k < 3; ++k) at_hand = gate.depends_on(k) ? renamed[gate.operands[k]] : at_hand;
    const auto operand = [&](int k) { return gate.depends_on(k) ? renamed[gate.operands[k]] : at_hand; };
    renamed[circuit.inputs + g] = result.add(gate.table, operand(0), operand(1), operand(2));
  }
  for (const int output : circuit.outputs) result.outputs.push_back(renamed[output]);
  return result;
}

/// A stage reads each signal of the one before in three places, and `input(place, signal, signals)` says where. Drops
/// the signals that it reads in none, but for the first `fixed`, and returns the others.
template <class Input>
std::vector<int> prune_stage(Circuit& stage, int fixed, Input input) {
  const std::vector<bool> needed = needed_signals(stage);
  const int signals = stage.inputs / 3;
  std::vector<int> kept;
  for (int s = 0; s < signals; ++s) {
    const auto read = [&](int place) { return needed[input(place, s, signals)]; };
    if (s < fixed || read(0) || read(1) || read(2)) kept.push_back(s);
  }
  if (kept.empty()) kept.push_back(0);  // Even a constant gate needs an operand.
  const int count = static_cast<int>(kept.size());
  std::vector<int> renamed(stage.inputs);
  for (int i = 0; i < 3 * count; ++i) renamed[input(i % 3, kept[i / 3], signals)] = input(i % 3, i / 3, count);
  stage = pruned(stage, renamed, 3 * count);
  return {kept.begin() + fixed, kept.end()};
}

void keep_outputs(Circuit& stage, std::vector<int> signals, int first_signal) {
  for (int& signal : signals) signal = stage.outputs[signal - first_signal];
  stage.outputs = std::move(signals);
}

}  // namespace

bool Gate::depends_on(int operand) const {
  constexpr std::array kWhereZero{0x0F, 0x33, 0x55};
  return ((table ^ table >> (4 >> operand)) & kWhereZero[operand]) != 0;
}

std::vector<int> Circuit::add(const Circuit& other, std::vector<int> signals) {
  for (const auto& [table, in] : other.gates)
    signals.push_back(add(table, signals[in[0]], signals[in[1]], signals[in[2]]));
  std::vector<int> added = other.outputs;
  for (int& output : added) output = signals[output];
  return added;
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

unsigned StencilCircuit::signals_read(Column which) const {
  const std::vector<bool> needed = needed_signals(row);
  unsigned read = 0;
  for (int s = 0; s < cell_signals(); ++s) read |= (needed[row_input(which, s)] ? 1U : 0U) << s;
  return read;
}

std::vector<std::uint64_t> StencilCircuit::evaluate(const std::vector<std::uint64_t>& cells) const {
  std::vector<std::uint64_t> carried_signals;
  std::vector<std::uint64_t> taps(row.inputs);
  for (int y = 0; y < 3; ++y) {
    for (const Column x : {kWest, kCentre, kEast}) {
      std::vector<std::uint64_t> signals(planes());
      for (int p = 0; p < planes(); ++p) signals[p] = cells[9 * p + 3 * y + x];
      std::ranges::copy(cell.evaluate(signals), std::back_inserter(signals));
      for (int s = 0; s < cell_signals(); ++s) taps[row_input(x, s)] = signals[s];
    }
    std::ranges::copy(row.evaluate(taps), std::back_inserter(carried_signals));
  }
  return column.evaluate(carried_signals);
}

StencilCircuit pruned(StencilCircuit circuit) {
  const int planes = circuit.planes();
  const auto by_row = [](int row, int signal, int signals) { return row * signals + signal; };
  const auto by_signal = [](int column, int signal, int /*signals*/) { return 3 * signal + column; };
  keep_outputs(circuit.row, prune_stage(circuit.column, 0, by_row), 0);
  keep_outputs(circuit.cell, prune_stage(circuit.row, planes, by_signal), planes);
  std::vector<int> same(circuit.cell.inputs);
  std::iota(same.begin(), same.end(), 0);
  circuit.cell = pruned(circuit.cell, same, circuit.cell.inputs);
  return circuit;
}

}  // namespace halocell
