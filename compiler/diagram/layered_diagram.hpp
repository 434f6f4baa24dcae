// A decision diagram while it is worked on: a layer of nodes for each cell, so that layers can be dropped or swapped.
#pragma once

#include <cstdint>
#include <vector>

#include "compiler/diagram/decision_diagram.hpp"

namespace halocell {

struct Layer {
  Offset cell;
  /// A node is one entry for each state. An entry is a node's number in the next layer, or in the last layer a state.
  std::vector<std::uint32_t> entries;
};

/// The first layer has one node. All nodes can be reached, and no two in a layer are equal.
struct LayeredDiagram {
  std::size_t states = 0;
  std::vector<Layer> layers;

  std::size_t entries() const;
};

/// Without the cells that never change the result. If none does, one stays.
LayeredDiagram without_idle_cells(LayeredDiagram diagram);

/// The same function, with the cells in an order that needs no more entries, and often far fewer. The search's budget
/// is a count, so all machines find the same.
LayeredDiagram sifted(LayeredDiagram diagram);

/// For each state, a number that it shares with just the states that have the same effect in every cell but the centre.
/// They count up from 0.
std::vector<int> classes_as_neighbours(const LayeredDiagram& diagram);

DecisionDiagram flattened(const LayeredDiagram& diagram);

}  // namespace halocell
