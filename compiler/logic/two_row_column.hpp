// A column stage that gives two rows at once. Their neighbourhoods have two rows in common, so gates can serve both.
#pragma once

#include "compiler/logic/circuit.hpp"

namespace halocell {

/// From the carried signals of four rows to the planes of the second row, and then those of the third. It reads only
/// what two copies of `circuit.column` would, and is null unless it has fewer gates than they. It is the same on every
/// machine, and is searched once in a process.
const Circuit* two_row_column(const StencilCircuit& circuit);

}  // namespace halocell
