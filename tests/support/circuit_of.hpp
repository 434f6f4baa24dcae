// For tests of rules that are known to lower to a circuit.
#pragma once

#include "compiler/ir/lowering.hpp"

namespace halocell::test {

inline StencilCircuit circuit_of(const Rule& rule) { return std::get<StencilCircuit>(rule.lowering().form); }

}  // namespace halocell::test
