// Writes circuits as C++ for the templates. The text belongs in halocell::kernel, after templates/gate.hpp.
#pragma once

#include <string>
#include <string_view>

#include "compiler/logic/circuit.hpp"

namespace halocell {

/// A static member template: `void name(const Word* in, Word* out)`.
std::string function_source(std::string_view name, const Circuit& circuit);

/// `struct Rule`, as the bit-sliced templates take it.
std::string circuit_source(const StencilCircuit& circuit);

}  // namespace halocell
