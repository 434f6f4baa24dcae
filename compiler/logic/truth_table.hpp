// A rule's reference semantics on a list of 3 x 3 neighbourhoods, and holding a circuit against it.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "compiler/ir/dependence.hpp"
#include "compiler/ir/rule.hpp"
#include "compiler/logic/circuit.hpp"

namespace halocell {

struct Transition {
  /// In reading order.
  std::array<State, 9> cells{};
  State next = 0;

  State centre() const { return cells[4]; }
};

using TruthTable = std::vector<Transition>;

/// The length of what tabulate() gives.
double count_transitions(const Dependence& dependence);

/// Every state of the centre with every choice of class for the neighbours, the first of which changes fastest. A class
/// is stood for by its first state, and other cells are 0.
TruthTable tabulate(const Rule& rule, const Dependence& dependence);

/// For each transition, the circuit's outputs as the bits of a number.
std::vector<std::uint64_t> outputs_on(const StencilCircuit& circuit, std::span<const Transition> table);

/// The circuit, once it has matched the rule's whole truth table. If that is large, it must instead see no more of its
/// neighbours than `dependence` says that the rule does, and match what tabulate() gives. Throws Failure if it does
/// not.
StencilCircuit verified(StencilCircuit circuit, const Rule& rule, const Dependence& dependence);

}  // namespace halocell
