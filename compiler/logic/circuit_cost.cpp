#include "compiler/logic/circuit_cost.hpp"

#include <algorithm>
#include <bit>
#include <iterator>

namespace halocell {
namespace {

/// Expands a truth table of `cases` rows on its first operand, as kernels do where they have only two-input gates.
int operations(unsigned table, unsigned cases) {
  if (cases == 2) return 0;
  const unsigned half = cases / 2;
  const unsigned always = (1U << half) - 1;
  const unsigned if_clear = table & always;
  const unsigned if_set = table >> half;
  const auto constant = [&](unsigned part) { return part == 0 || part == always; };
  if (if_set == if_clear) return operations(if_set, half);
  if (constant(if_set) && constant(if_clear)) return 0;
  if (constant(if_set) || constant(if_clear)) return 1 + operations(constant(if_set) ? if_clear : if_set, half);
  const unsigned difference = if_set ^ if_clear;
  return operations(if_clear, half) + 1 + (difference == always ? 0 : 1 + operations(difference, half));
}

/// The most gates between an input and each output, given those before each input.
std::vector<int> path_lengths(const Circuit& circuit, std::vector<int> lengths) {
  for (const Gate& gate : circuit.gates) {
    int longest = 0;
    for (int k = 0; k < 3; ++k) longest = std::max(longest, gate.depends_on(k) ? lengths[gate.operands[k]] : 0);
    lengths.push_back(longest + 1);
  }
  std::vector<int> outputs(circuit.outputs.size());
  std::ranges::transform(circuit.outputs, outputs.begin(), [&](int signal) { return lengths[signal]; });
  return outputs;
}

int depth_of(const StencilCircuit& circuit) {
  const std::vector<int> planes(circuit.planes());
  std::vector<int> taps(3 * planes.size());
  for (const int length : path_lengths(circuit.cell, planes)) taps.insert(taps.end(), 3, length);
  std::vector<int> carried(circuit.column_input(StencilCircuit::kBelow, 0));
  std::ranges::copy(path_lengths(circuit.row, taps), std::back_inserter(carried));
  return std::ranges::max(path_lengths(circuit.column, carried));
}

}  // namespace

RuleCost cost_of(const StencilCircuit& circuit) {
  RuleCost cost{.gates = circuit.gates(), .depth = depth_of(circuit)};
  for (const Circuit* stage : {&circuit.cell, &circuit.row, &circuit.column}) {
    for (const Gate& gate : stage->gates) cost.two_input_operations += operations(gate.table, 8);
  }
  const std::vector<bool> needed = needed_signals(circuit.column);
  const auto reads = [&](StencilCircuit::Row row, int signal) { return needed[circuit.column_input(row, signal)]; };
  for (int signal = 0; signal < circuit.carried(); ++signal) {
    cost.remembered_words += reads(StencilCircuit::kAbove, signal) ? 2 : reads(StencilCircuit::kMiddle, signal) ? 1 : 0;
  }
  const auto west = circuit.signals_read(StencilCircuit::kWest);
  const auto east = circuit.signals_read(StencilCircuit::kEast);
  cost.shifted_signals = std::popcount(west | east);
  cost.shift_pairs = (std::popcount(west) + std::popcount(east)) / 2.0;
  return cost;
}

}  // namespace halocell
