// A @TREE section, read: nodes that ask for one cell each, in a fixed order.
#pragma once

#include <cstdint>
#include <vector>

#include "compiler/diagram/layered_diagram.hpp"
#include "compiler/ir/rule.hpp"
#include "rules/golly/rule_text.hpp"

namespace halocell::rules {

struct RuleTree {
  int states = 0;
  std::vector<Offset> cells;
  /// For each node and state, an earlier node, or at the last cell a state. The root comes last.
  std::vector<std::uint32_t> children;

  std::size_t nodes() const { return children.size() / states; }
  State next(const Neighbourhood& around) const;
};

/// Throws InputError, with the line.
RuleTree parse_tree(const RuleSection& section);

/// With the cells in the tree's order. A file may repeat nodes, or have some that are never reached.
LayeredDiagram diagram_of(const RuleTree& tree);

}  // namespace halocell::rules
