// Turns a rule of radius 1 into a small circuit, knowing only its reference semantics and what it can see of its
// neighbours.
#pragma once

#include <optional>

#include "compiler/ir/dependence.hpp"
#include "compiler/ir/rule.hpp"
#include "compiler/logic/circuit.hpp"

namespace halocell {

/// Without a search, a circuit is the first that synthesis gives. That shows what the search is worth.
enum class CircuitSearch { kOn, kOff };

/// A circuit that has been verified against Rule::next, and the same one on every machine. Nothing if the rule is too
/// large for one, which no Hensel, MAP or Generations rule is.
std::optional<StencilCircuit> compile_circuit(const Rule& rule, const Dependence& dependence,
                                              CircuitSearch search = CircuitSearch::kOn);

}  // namespace halocell
