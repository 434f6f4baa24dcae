// A rule of radius 1 as a look-up: one step through a table for each cell of the neighbourhood.
#pragma once

#include <cstdint>
#include <vector>

#include "compiler/ir/neighbourhood.hpp"

namespace halocell {

/// A node is `states` entries in a row, and goes by the place of its first. The root is at 0. Every path asks for all
/// the cells, in order. An entry is the next node, or at the last cell the next state.
struct DecisionDiagram {
  int states = 0;
  std::vector<Offset> cells;
  std::vector<std::uint32_t> entries;
};

}  // namespace halocell
