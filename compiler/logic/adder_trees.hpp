// An adder tree is the start of a circuit: its column outputs are the signals that a search may build the rest from.
// What the rest leaves unread costs nothing.
#pragma once

#include <vector>

#include "compiler/ir/neighbourhood.hpp"
#include "compiler/logic/circuit.hpp"

namespace halocell {

/// The outputs of `classes` are what a cell shows its neighbours, from its planes. Every adder tree also offers all
/// that the centre has of that circuit, and does so first.
///
/// These adder trees only count the neighbours that show each output, or tell whether any does. They suit few rules.
std::vector<StencilCircuit> counting_adder_trees(const Circuit& classes, const std::vector<Offset>& neighbours);

/// The first offers each neighbour's signals, and suits any rule. Others may help one that nearly only counts, or that
/// is isotropic.
std::vector<StencilCircuit> general_adder_trees(const Circuit& classes, const std::vector<Offset>& neighbours);

/// The column inputs that are the centre's own signals, in any of these adder trees or a circuit built on one.
std::vector<int> centre_signals(const StencilCircuit& tree);

}  // namespace halocell
