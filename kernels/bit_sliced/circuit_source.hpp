// Writes a rule's circuit as C++.
#pragma once

#include <string>
#include <string_view>

#include "compiler/logic/circuit.hpp"

namespace halocell::kernels {

/// `struct Rule`, as the bit-sliced templates take it. `gate` names the function template that it calls for each gate.
/// `two_rows` is a further column stage, as two_row_column() gives.
std::string circuit_source(const StencilCircuit& circuit, std::string_view gate, const Circuit* two_rows = nullptr);

}  // namespace halocell::kernels
