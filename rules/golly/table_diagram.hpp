// Turns a table into a decision diagram, without listing its neighbourhoods.
#pragma once

#include "compiler/diagram/layered_diagram.hpp"
#include "rules/golly/transition_table.hpp"

namespace halocell::rules {

/// With the cells in the table's order. Throws InputError as soon as the work or the memory passes a fixed limit.
LayeredDiagram diagram_of(const TransitionTable& table);

}  // namespace halocell::rules
