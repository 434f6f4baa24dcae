// The stages of the rule compiler: adder trees, synthesis of what remains, and resubstitution.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "compiler/bitblast/signals.hpp"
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

/// Nothing if it would take more than `most_gates`. Each call gives another.
std::optional<Circuit> synthesise(const Specification& specification, std::size_t most_gates, Effort& effort);

using Estimate = std::function<int(const Circuit&)>;

/// The smallest circuit that a walk of so many steps of effort came by, and of those the cheapest if there is an
/// estimate. `circuit` must meet the specification.
Circuit resubstituted(const Circuit& circuit, const Specification& specification, std::size_t steps, Effort& effort,
                      const Estimate& estimate = {});

/// The cheapest by the estimate, however many gates it has, on a walk that seldom takes a step to a dearer one.
Circuit annealed(const Circuit& circuit, const Specification& specification, std::size_t steps, Effort& effort,
                 const Estimate& estimate);

/// As resubstituted(), among circuits whose gates all ignore their third operand, as those of `circuit` must.
Circuit resubstituted_in_pairs(const Circuit& circuit, const Specification& specification, std::size_t steps,
                               Effort& effort, const Estimate& estimate = {});

}  // namespace halocell
