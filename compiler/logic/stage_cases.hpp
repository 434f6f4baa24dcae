// The values that can reach each stage of a StencilCircuit, for searches that rebuild one stage.
#pragma once

#include "compiler/bitblast/signals.hpp"
#include "compiler/logic/circuit.hpp"

namespace halocell {

/// A stage's inputs in each case that can occur, as the bits of a number.
using InputCases = std::vector<std::uint64_t>;

inline constexpr std::size_t kMaxStageCases = 4096;
inline constexpr int kMaxStageInputs = 64;

InputCases outputs_in(const Circuit& stage, const InputCases& cases);

/// Any value of the planes counts, so that even a state that the rule lacks does the same everywhere.
InputCases cell_cases(const StencilCircuit& circuit);

/// These two are empty if there are too many cases.
InputCases row_cases(const StencilCircuit& circuit);
/// Of the signals that each row carries, those that are not `usable` are 0.
InputCases column_cases(const StencilCircuit& circuit, const std::vector<bool>& usable, int rows = 3);

/// Any few cases then rule out most wrong gates.
void shuffle(InputCases& cases, Effort& effort);

/// With other numbers for its inputs.
Circuit rewired(Circuit stage, std::vector<int> signal, int inputs);

}  // namespace halocell
