// Holds a decision diagram against a rule's reference semantics.
#pragma once

#include <array>
#include <functional>
#include <random>

#include "compiler/diagram/decision_diagram.hpp"
#include "compiler/ir/rule.hpp"

namespace halocell {

/// A cell and the eight around it.
struct Surroundings {
  std::array<State, 9> states{};

  State& operator[](const Offset& cell) { return states[3 * cell.y + cell.x + 4]; }
  Neighbourhood view() const { return {&states[4], 3}; }
};

State look_up(const DecisionDiagram& diagram, const Neighbourhood& cells);

/// Gives surroundings that are worth a check.
using Draw = std::function<Surroundings(std::mt19937&)>;

/// Tries every state in each of `cells` if that makes at most `cases` cases. Otherwise it tries that many seeded draws,
/// half of them with one cell changed. Throws Failure at the first difference.
void check_diagram(const DecisionDiagram& diagram, const Rule& rule, const std::vector<Offset>& cells,
                   std::size_t cases, const Draw& draw);

}  // namespace halocell
