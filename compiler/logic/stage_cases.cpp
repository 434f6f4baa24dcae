#include "compiler/logic/stage_cases.hpp"

#include <algorithm>
#include <numeric>
#include <set>
#include <utility>

namespace halocell {
namespace {

/// A stage reads the `signals` of the one before in several places, where they take any of their `values`.
/// `input(place, signal)` says where.
template <class Input>
InputCases cases_of(const Circuit& stage, int places, int signals, const std::vector<bool>& usable,
                    const InputCases& values, const Input& input) {
  if (places * signals > kMaxStageInputs || stage.outputs.size() > 32) return {};
  InputCases cases{0};
  for (int place = 0; place < places; ++place) {
    std::set<std::uint64_t> seen;
    for (const std::uint64_t value : values) {
      std::uint64_t inputs = 0;
      for (int s = 0; s < signals; ++s) inputs |= (usable[input(place, s)] ? value >> s & 1 : 0) << input(place, s);
      seen.insert(inputs);
    }
    if (cases.size() * seen.size() > kMaxStageCases) return {};
    for (const std::uint64_t before : std::exchange(cases, {})) {
      for (const std::uint64_t inputs : seen) cases.push_back(before | inputs);
    }
  }
  return cases;
}

}  // namespace

InputCases outputs_in(const Circuit& stage, const InputCases& cases) {
  InputCases outputs(cases.size());
  for (std::size_t first = 0; first < cases.size(); first += 64) {
    const std::size_t count = std::min<std::size_t>(64, cases.size() - first);
    std::vector<std::uint64_t> signals(stage.inputs);
    for (std::size_t i = 0; i < count; ++i) {
      for (int s = 0; s < stage.inputs; ++s) signals[s] |= (cases[first + i] >> s & 1) << i;
    }
    signals = stage.evaluate(signals);
    for (std::size_t i = 0; i < count; ++i) {
      for (std::size_t s = 0; s < signals.size(); ++s) outputs[first + i] |= (signals[s] >> i & 1) << s;
    }
  }
  return outputs;
}

InputCases cell_cases(const StencilCircuit& circuit) {
  InputCases states(std::size_t{1} << circuit.planes());
  std::iota(states.begin(), states.end(), 0);
  return states;
}

InputCases row_cases(const StencilCircuit& circuit) {
  if (std::size_t{1} << circuit.planes() > kMaxStageCases) return {};
  InputCases signals = outputs_in(circuit.cell, cell_cases(circuit));
  for (std::size_t state = 0; state < signals.size(); ++state)
    signals[state] = signals[state] << circuit.planes() | state;
  return cases_of(circuit.row, 3, circuit.cell_signals(), needed_signals(circuit.row), signals,
                  [](int column, int signal) {
                    return StencilCircuit::row_input(static_cast<StencilCircuit::Column>(column), signal);
                  });
}

InputCases column_cases(const StencilCircuit& circuit, const std::vector<bool>& usable, int rows) {
  const int carried = circuit.carried();
  if (rows * carried > kMaxStageInputs) return {};
  return cases_of(circuit.column, rows, carried, usable, outputs_in(circuit.row, row_cases(circuit)),
                  [&](int row, int signal) { return row * carried + signal; });
}

void shuffle(InputCases& cases, Effort& effort) {
  for (std::size_t left = cases.size(); left > 1; --left) std::swap(cases[left - 1], cases[effort.below(left)]);
}

Circuit rewired(Circuit stage, std::vector<int> signal, int inputs) {
  for (std::size_t g = 0; g < stage.gates.size(); ++g) signal.push_back(inputs + static_cast<int>(g));
  for (Gate& gate : stage.gates) {
    for (int& operand : gate.operands) operand = signal[operand];
  }
  for (int& output : stage.outputs) output = signal[output];
  stage.inputs = inputs;
  return stage;
}

}  // namespace halocell
