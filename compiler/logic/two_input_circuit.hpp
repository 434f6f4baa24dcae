// A rule's circuit for processors that have no three-input gate. The fewest three-input gates, each written out on its
// own, are seldom the fewest instructions there.
#pragma once

#include "compiler/logic/circuit.hpp"

namespace halocell {

/// The same function, in gates that are each one instruction of any vector unit: and, or, xor, and-not, and at an
/// output not. Null if the search saves little. It is the same on every machine, and is searched once in a process.
const StencilCircuit* two_input_circuit(const StencilCircuit& circuit);

}  // namespace halocell
