// What a circuit asks of a processor, for choosing a kernel's config and for estimating it.
#pragma once

#include "compiler/logic/circuit.hpp"

namespace halocell {

/// What a rule's circuit costs for each word of cells and generation.
struct RuleCost {
  int gates = 0;
  /// On processors that have no three-input gate.
  int two_input_operations = 0;
  /// Words that a generation must remember of the last two rows.
  int remembered_words = 0;
  /// Gates on the longest path from a new row to the result.
  int depth = 0;
  /// A cell's signals that are read from the west or the east, and so are shifted sideways.
  int shifted_signals = 0;
  /// The same, but one that goes only one way counts as a half.
  double shift_pairs = 0;
  /// Those of its gates that a kernel saves by working out two rows at once.
  double shared_gates = 0;
};

RuleCost cost_of(const StencilCircuit& circuit);

}  // namespace halocell
