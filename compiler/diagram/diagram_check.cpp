#include "compiler/diagram/diagram_check.hpp"

#include <fmt/ranges.h>

#include "base/error.hpp"

namespace halocell {

State look_up(const DecisionDiagram& diagram, const Neighbourhood& cells) {
  std::uint32_t entry = 0;
  for (const Offset& cell : diagram.cells) entry = diagram.entries[entry + cells(cell.x, cell.y)];
  return static_cast<State>(entry);
}

void check_diagram(const DecisionDiagram& diagram, const Rule& rule, const std::vector<Offset>& cells,
                   std::size_t cases, const Draw& draw) {
  const auto check = [&](const Surroundings& around) {
    if (look_up(diagram, around.view()) == rule.next(around.view())) return;
    throw Failure("the look-up of rule {} is wrong for the cells {}", rule.name(), fmt::join(around.states, ","));
  };
  const auto states = static_cast<std::size_t>(rule.states());
  std::size_t all = 1;
  for (std::size_t i = 0; i < cells.size() && all <= cases; ++i) all *= states;
  if (all <= cases) {
    for (std::size_t number = 0; number < all; ++number) {
      Surroundings around;
      for (std::size_t i = 0, rest = number; i < cells.size(); ++i, rest /= states) around[cells[i]] = rest % states;
      check(around);
    }
    return;
  }
  std::mt19937 random;
  for (std::size_t number = 0; number < cases; number += 2) {
    Surroundings around = draw(random);
    check(around);
    const Offset& changed = cells[random() % cells.size()];
    around[changed] = random() % states;
    check(around);
  }
}

}  // namespace halocell
